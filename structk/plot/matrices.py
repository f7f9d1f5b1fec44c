"""A Gram matrix as a picture, and as a map of its items."""

from __future__ import annotations

from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from scipy import sparse
from scipy.ndimage import uniform_filter
from scipy.sparse.linalg import eigsh

from structk.arrays import Array, Floats, Integers
from structk.checks import check_integer
from structk.errors import DataError
from structk.items import count_items, numbered_from, take_items
from structk.kernels.base import Kernel
from structk.plot.canvas import FAINT, axes, colour_bar, literal, open_frame
from structk.plot.columns import read_labels

MAX_ITEMS = 2000
_MAX_NUMBERED_CLASSES = 20  # more whole numbers than this are taken for a quantity
_PIXELS = 500  # about as many as a side is drawn with


def _spaced(n: int, limit: int) -> Integers:
    return np.linspace(0, n - 1, min(n, limit)).round().astype(np.intp)


class Side(NamedTuple):
    """The items shown along one side of a matrix: their places among `n`, and their labels.

    With `classes`, a label is a place in that list; without, it is a quantity, or there are none.
    """

    n: int
    places: Integers
    labels: Array | None
    classes: Array | None

    @classmethod
    def of(cls, y: Any, n: int, limit: int) -> Side:
        """At most `limit` items in order of label, evenly spaced, with every class if they fit."""
        check_integer("max_items", limit, 2)
        if n == 0:
            raise DataError("there are no items to plot")
        spaced = _spaced(n, limit)
        if y is None:
            return cls(n, spaced, None, None)
        column, classes, labels = read_labels(y, n)
        quantity = column.dtype.kind in "fiu" and (
            len(classes) > _MAX_NUMBERED_CLASSES or bool((classes % 1).any())
        )
        order = np.argsort(labels, kind="stable")
        if quantity:
            return cls(n, order[spaced], column[order[spaced]], None)
        if n > limit >= 2 * len(classes):
            firsts = np.searchsorted(labels[order], np.arange(len(classes)))
            rest = np.delete(np.arange(n), firsts)
            spaced = np.union1d(firsts, rest[_spaced(len(rest), limit - len(firsts))])
        return cls(n, order[spaced], labels[order[spaced]], classes)

    def caption(self) -> str:
        shown = f"a sample of {len(self.places):,} of " * (len(self.places) < self.n)
        return f"{shown}{self.n:,} item{'s' * (self.n != 1)}"


class Sample(NamedTuple):
    """As much of a matrix as a picture can show. A square one has one Side for both."""

    values: Floats
    rows: Side
    columns: Side


def sample_matrix(
    K: Any, y: Any, column_y: Any = None, *, limit: int = MAX_ITEMS, square: bool | None = None
) -> Sample:
    """Reads only the entries that it keeps, so K may be a memory map or a Zarr array."""
    on_disk = hasattr(K, "oindex")
    try:
        K = K if on_disk else K.tocsr() if sparse.issparse(K) else np.asarray(K)
    except ValueError:
        K = np.empty(0)
    if len(K.shape) != 2 or K.dtype.kind not in "biuf":
        raise DataError("expected a matrix of numbers, or a kernel followed by its items")
    if square is None:
        square = K.shape[0] == K.shape[1] and column_y is None
    rows = Side.of(y, K.shape[0], limit)
    columns = rows if square else Side.of(column_y, K.shape[1], limit)
    places = rows.places, columns.places
    kept = K.oindex[places] if on_disk else K[np.ix_(*places)]
    values = np.array(kept.toarray() if sparse.issparse(kept) else kept, dtype=np.float64)
    if not np.isfinite(values).all():
        i, j = np.argwhere(~np.isfinite(values))[0]
        raise DataError(
            f"the matrix has {values[i, j]} in row {rows.places[i]}, column {columns.places[j]}"
        )
    return Sample(values, rows, columns)


def _sample(source: Any, X: Any, y: Any, column_y: Any, limit: int) -> Sample:
    if not isinstance(source, Kernel):
        if X is not None and y is not None:
            raise ValueError("give a kernel, items and labels, or a matrix and labels")
        return sample_matrix(source, X if y is None else y, column_y, limit=limit)
    if X is None or column_y is not None:
        raise ValueError("after a kernel, give its items, and their labels if you like")
    items = source._items(X)
    side = Side.of(y, count_items(items), limit)
    with numbered_from(side.places):
        return Sample(source(take_items(items, side.places)), side, side)


def gram(
    source: Any,
    /,
    X: Any = None,
    y: Any = None,
    *,
    column_y: Any = None,
    max_items: int = MAX_ITEMS,
    ax: Axes | None = None,
) -> Axes:
    """The Gram matrix, ordered by label: `gram(K, y)` or `gram(kernel, X, y)`.

    `y` is optional, and holds classes or quantities. `column_y` labels the columns of a matrix
    between two collections. Of more than `max_items`, an evenly spaced sample is shown.
    """
    sample = _sample(source, X, y, column_y, max_items)
    return draw_matrix(axes(ax, (7, 5.2)), sample)


def embedding(
    source: Any,
    /,
    X: Any = None,
    y: Any = None,
    *,
    max_items: int = MAX_ITEMS,
    ax: Axes | None = None,
) -> Axes:
    """The items on their first two kernel principal components. Arguments are as for `gram`."""
    sample = _sample(source, X, y, None, max_items)
    if sample.rows is not sample.columns:
        shape = f"{sample.rows.n} by {sample.columns.n}"
        raise DataError(f"a map needs the matrix of items against themselves, but this is {shape}")
    return draw_map(axes(ax, (6.4, 5)), sample)


def draw_matrix(ax: Axes, sample: Sample) -> Axes:
    values, rows, columns = sample
    low, high = _colour_range(values, rows is columns)
    aspect: Any = "equal" if rows is columns else "auto"
    image = ax.imshow(values, cmap="viridis", vmin=low, vmax=high, aspect=aspect)
    image.set_interpolation_stage("data")
    beyond = int(values.min() < low) + 2 * int(values.max() > high)
    colour_bar(ax, image, "kernel value", extend=["neither", "min", "max", "both"][beyond])
    for edge in _mark(ax.yaxis, rows):
        ax.axhline(edge, color="white", linewidth=1.4)
    for edge in _mark(ax.xaxis, columns):
        ax.axvline(edge, color="white", linewidth=1.4)
    if columns.classes is not None and sum(len(t.get_text()) for t in ax.get_xticklabels()) > 30:
        ax.tick_params(axis="x", labelrotation=90)
    ax.set(xlabel=columns.caption(), ylabel="" if rows is columns else rows.caption())
    return ax


def _colour_range(values: Floats, square: bool) -> tuple[float, float]:
    """Where most pixels lie. The diagonal and a few near copies would take up all the colours."""
    pixels = uniform_filter(values, [1 + n // _PIXELS for n in values.shape])
    pixels = pixels[~np.eye(len(values), dtype=bool)] if square else pixels
    low, high = np.quantile(pixels, [0.01, 0.99]) if pixels.size else (0, 0)
    flat = high - low <= 1e-9 * np.abs(values).max()
    return (values.min(), values.max()) if flat else (low, high)


def _mark(axis: Axis, side: Side) -> Floats:
    """Names the items along an axis, and returns where its larger classes meet their neighbours."""
    if side.labels is None or side.classes is None:
        names = side.places if side.labels is None else side.labels
        style = ".3g" if names.dtype.kind == "f" else ""
        axis.set_major_locator(MaxNLocator(6, integer=True))
        axis.set_major_formatter(
            lambda at, _: format(names[int(at)], style) if 0 <= at < len(names) else ""
        )
        return np.empty(0)
    present, starts, sizes = np.unique(side.labels, return_index=True, return_counts=True)
    middles, named = starts + (sizes - 1) / 2, list[int]()
    for c in np.argsort(-sizes, kind="stable"):  # where names would collide, the larger class wins
        if (np.abs(middles[named] - middles[c]) >= len(side.labels) / 32).all():
            named.append(int(c))
    named.sort()
    axis.set_ticks(middles[named], [literal(side.classes[present[c]], 20) for c in named])
    edges = np.union1d(starts[named], (starts + sizes)[named])
    return np.asarray(edges[(edges > 0) & (edges < len(side.labels))] - 0.5)


def principal_components(K: Floats) -> tuple[Floats, Floats]:
    """Each item's first two coordinates, and the shares of the variance that they hold.

    The shares are NaN if K has no variance, or is so far from a kernel that they mean nothing.
    """
    scale = float(np.abs(K).max()) or 1.0
    centred = (K / scale + K.T / scale) / 2
    centred -= centred.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    if np.abs(centred).max() < 1e-13:
        return np.zeros((len(K), 2)), np.full(2, np.nan)
    if len(K) <= 200:
        variances, vectors = np.linalg.eigh(centred)
    else:
        start = np.random.default_rng(0).normal(size=len(K))
        variances, vectors = eigsh(centred, 2, which="LA", v0=start, tol=1e-10)
    variances, vectors = variances[:-3:-1].clip(0), vectors[:, :-3:-1]
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), [0, 1]])
    total = np.trace(centred)
    sound = total > 0 and variances.sum() <= total * (1 + 1e-9)
    shares = variances / total if sound else np.full(2, np.nan)
    return vectors * signs * np.sqrt(variances * scale), shares


def draw_map(ax: Axes, sample: Sample) -> Axes:
    side = sample.rows
    points, shares = principal_components(sample.values)
    size = float(np.clip(8000 / len(points), 7, 36))
    # Shuffled, or the last class would cover the others.
    order = np.random.default_rng(0).permutation(len(points))
    dots = ax.scatter(points[order, 0], points[order, 1], s=size, alpha=0.75, linewidths=0)
    if side.labels is not None and side.classes is None:
        dots.set_array(side.labels[order])
        colour_bar(ax, dots, "label")
    elif side.labels is not None and side.classes is not None:
        dots.set_facecolor(_colour_classes(ax, side.labels, side.classes)[order].tolist())
    for axis, number, share in zip((ax.xaxis, ax.yaxis), (1, 2), shares, strict=True):
        held = "" if np.isnan(share) else f" ({share:.1%} of the variance)"
        axis.set_label_text(f"component {number}{held}")
    ax.set_title(side.caption(), loc="right", fontsize="small", color=FAINT)
    open_frame(ax)
    return ax


def _colour_classes(ax: Axes, labels: Integers, classes: Array) -> Floats:
    """Each item's colour, with a legend. Of very many classes, the smaller ones share a grey."""
    paired = mpl.colormaps["tab20"](np.r_[0:20:2, 1:20:2])
    palette, grey = np.delete(paired, [7, 17], axis=0), paired[17]
    sizes = np.bincount(labels, minlength=len(classes))
    named = np.sort(np.argsort(-sizes, kind="stable")[: len(palette)])
    colours = np.tile(grey, (len(classes), 1))
    colours[named] = palette[: len(named)]
    entries = [(literal(classes[c], 24), colours[c]) for c in named]
    entries += [(f"{len(classes) - len(named):,} more", grey)] * (len(classes) > len(named))
    handles = [Line2D([], [], marker="o", ls="", color=c, label=name) for name, c in entries]
    beside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
    ax.legend(handles=handles, fontsize="small", handletextpad=0.1, **beside)
    return np.asarray(colours[labels])
