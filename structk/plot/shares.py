"""What a model learned, and what an item's score is made of."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from structk.checks import check_integer
from structk.errors import DataError
from structk.explain import Attribution, attribute
from structk.kernels import Convolution, Field
from structk.kernels.base import Kernel, Normalized, Scaled, Sum
from structk.plot import canvas, graphs, sequences, trees
from structk.plot.canvas import Drawing

MAX_NODES = 100
_MAX_BARS = 50


def attribution(
    source: Any,
    /,
    x: Any = None,
    *,
    target: Any = None,
    span: tuple[int, int] | None = None,
    max_nodes: int = MAX_NODES,
    pos: Mapping[Any, Any] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """An item with each part's share: `attribution(shares)` or `attribution(model, x)`.

    DNA and proteins are drawn as a logo. Other sequences, trees and graphs are coloured, red
    towards the target and blue away from it.

    Parameters
    ----------
    source : the result of `explain.attribute`, or a fitted model
    x, target : after a model, as for `explain.attribute`
    span : (first, last), optional
        The positions of a sequence to show, counting from 1. By default all of a short one, or
        the stretch of a long one with the largest shares, below a profile of the whole.
    max_nodes : int
        Of a larger tree or graph, this many nodes are shown, around the largest shares.
    pos : mapping from node to (x, y), optional
        A graph's layout.
    """
    if isinstance(source, Attribution) != (x is None) or (x is None and target is not None):
        raise ValueError("give the result of explain.attribute alone, or a model and one item")
    shares = source if x is None else attribute(source, x, target=target)
    drawing = draw_shares(shares, span=span, max_nodes=max_nodes, pos=pos)
    drawing.draw(ax := canvas.axes(ax, drawing.size))
    ax.set_title(describe(shares), fontsize="medium")
    return ax


def describe(shares: Attribution) -> str:
    return f"score {shares.score:+z.3g}, of which the intercept is {shares.intercept:+z.3g}"


def draw_shares(
    shares: Attribution, *, span: Any = None, max_nodes: int = MAX_NODES, pos: Any = None
) -> Drawing:
    check_integer("max_nodes", max_nodes, 1)
    values, labels = np.asarray(shares.values, dtype=np.float64), shares.labels
    if values.shape != (len(labels),) or not np.isfinite(values).all():
        raise DataError("an attribution must have one finite value for each of its labels")
    seen = [] if shares.kernel is None else list(_views(shares.kernel, shares.item))
    kernels, item = [kernel for kernel, _ in seen], seen[0][1] if seen else shares.item
    structure = kernels[0]._structure if kernels else "sequence"
    if any(isinstance(kernel, Convolution) for kernel in kernels):
        structure = "convolution"
    for name, value, needs in ("span", span, "sequence"), ("pos", pos, "graph"):
        if value is not None and structure != needs:
            raise ValueError(f"{name} is for a {needs}, but this is a {structure}")
    if len(values) == 0:
        return bars([], canvas.SHARE)
    if structure == "tree":
        return trees.tree(item, values, max_nodes)
    if structure == "graph":
        return graphs.graph(
            item, values, max_nodes, _setting(kernels, "node_label") or "label", pos
        )
    if structure == "sequence":
        alphabet = _setting(kernels, "alphabet") or sequences.guess_alphabet(labels)
        tokens = not isinstance(item, str | bytes | bytearray)
        return sequences.sequence(labels, values, alphabet, tokens, span)
    largest = np.argsort(-np.abs(values), kind="stable")[:20]
    parts = [(labels[i], float(values[i])) for i in largest]
    note = f" (the largest {len(parts)} of {len(values):,})" * (len(parts) < len(values))
    return bars(sorted(parts, key=lambda part: -part[1]), canvas.SHARE + note)


def _views(kernel: Kernel, item: Any) -> Iterator[tuple[Kernel, Any]]:
    """The kernels inside the sums, factors and fields, each with what it sees of the item."""
    if isinstance(kernel, Field):
        yield from _views(kernel.base, item[kernel.name])
    elif isinstance(kernel, Sum | Scaled | Normalized):
        for part in kernel._kernels():
            yield from _views(part, item)
    else:
        yield kernel, item


def _setting(kernels: list[Kernel], name: str) -> Any:
    return next((value for k in kernels if (value := getattr(k, name, None)) is not None), None)


def features(found: Sequence[tuple[Any, float]], /, *, ax: Axes | None = None) -> Axes:
    """The result of `explain.top_features` as bars, up to the first 50."""
    if not (isinstance(found, Sequence) and all(np.shape(f) == (2,) for f in found)):
        raise ValueError("give the (feature, weight) pairs that explain.top_features returns")
    drawing = bars(found, "weight")
    drawing.draw(ax := canvas.axes(ax, drawing.size))
    return ax


def bars(found: Sequence[tuple[Any, float]], measure: str) -> Drawing:
    names = [canvas.literal(name) for name, _ in found[:_MAX_BARS]]
    weights = [weight for _, weight in found[:_MAX_BARS]]
    note = f" (the first {len(names)} of {len(found):,})" * (len(names) < len(found))

    def draw(ax: Axes) -> None:
        colours = [canvas.FOR if weight > 0 else canvas.AGAINST for weight in weights]
        ax.barh(range(len(names)), weights, color=colours)
        ax.set_yticks(range(len(names)), names, family="monospace", fontsize="small")
        ax.set(ylim=(len(names) - 0.4, -0.6), xlabel=measure + note)
        ax.locator_params(axis="x", nbins=5)
        canvas.open_frame(ax)

    return Drawing((4 + 0.07 * max(map(len, names), default=0), 1.2 + 0.19 * len(names)), draw)
