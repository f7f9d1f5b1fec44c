"""Whole figures written to files, as `--plot` makes them. They need no pyplot and no display."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from structk.atomic import replacing
from structk.explain import Attribution
from structk.plot import curves, matrices, shares
from structk.plot.canvas import Drawing, literal

SUFFIXES = ".png", ".svg", ".pdf"
MAX_TARGETS = 12
# A user's matplotlibrc may not send labels through TeX. An SVG file keeps its text as text.
_SETTINGS: Any = {"text.usetex": False, "svg.fonttype": "none", "svg.hashsalt": "structk"}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}

FileName = str | os.PathLike[str]


def check(path: FileName) -> None:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise ValueError(f"{path}: a picture's name must end in one of {', '.join(SUFFIXES)}")


@contextmanager
def _page(path: FileName, width: float, height: float) -> Iterator[Figure]:
    check(path)
    kind = Path(path).suffix.lower()[1:]
    with mpl.rc_context(_SETTINGS):
        yield (figure := Figure((width, height), layout="constrained"))
        with replacing(path) as draft:
            figure.savefig(draft, format=kind, dpi=130, metadata=_UNDATED.get(kind))


def _row(figure: Figure, n: int) -> list[Axes]:
    return list(figure.subplots(1, n, squeeze=False)[0])


def matrix(
    path: FileName,
    K: Any,
    y: Any = None,
    *,
    column_y: Any = None,
    square: bool = True,
    title: str | None = None,
) -> None:
    """The matrix by class, and if it is of items against themselves, their map."""
    sample = matrices.sample_matrix(K, y, column_y, square=None if square else False)
    mapped = sample.rows is sample.columns
    with _page(path, 13.6 if mapped else 7, 5.4) as figure:
        panels = _row(figure, 1 + mapped)
        matrices.draw_matrix(panels[0], sample)
        if mapped:
            matrices.draw_map(panels[1], sample)
        if title:
            figure.suptitle(literal(title, 120 if mapped else 70))


def search(
    path: FileName,
    tried: Mapping[str, tuple[Any, Any]],
    *,
    scoring: str = "accuracy",
    y: Any = None,
    scores: Any = None,
    classes: Any = None,
    positive: Any = None,
) -> None:
    """Each kernel's validation curve, from (Cs, scores), then the curves of held-out `scores`."""
    plots = [curves.roc, curves.precision_recall] * (y is not None and scores is not None)
    if not (n := bool(tried) + len(plots)):
        raise ValueError("there is nothing to plot: no values of C, and no classes' scores")
    with _page(path, 4.8 * n + 1.2 * (n == 1), 4.5) as figure:
        panels = _row(figure, n)
        for name, (Cs, by_fold) in tried.items():
            curves.validation_curve(Cs, by_fold, label=name, scoring=scoring, ax=panels[0])
        for plot, ax in zip(plots, panels[bool(tried) :], strict=True):
            plot(y, scores, classes=classes, positive=positive, ax=ax)


def attributions(path: FileName, items: Sequence[tuple[str, Attribution]]) -> None:
    """A panel for each (title, attribution) pair."""
    _panels(
        path,
        [
            (f"{literal(title)}\n{shares.describe(own)}", shares.draw_shares(own))
            for title, own in items
        ],
    )


def features(path: FileName, found: Mapping[str, Sequence[tuple[str, float]]]) -> None:
    """A panel of top features for each of the first MAX_TARGETS targets."""
    first = list(found.items())[:MAX_TARGETS]
    note = f"The first {len(first)} of {len(found):,} targets" * (len(first) < len(found))
    _panels(path, [(literal(name, 40), shares.bars(top, "weight")) for name, top in first], note)


def _panels(path: FileName, panels: list[tuple[str, Drawing]], title: str = "") -> None:
    """In one column if they are wide, and else in several."""
    if not panels:
        raise ValueError("there is nothing to plot")
    width = max(drawing.size[0] for _, drawing in panels)
    n_rows = math.ceil(len(panels) / max(int(17 / width), 1))
    n_columns = math.ceil(len(panels) / n_rows)
    rows = [panels[first : first + n_columns] for first in range(0, len(panels), n_columns)]
    heights = [max(drawing.size[1] for _, drawing in row) + 0.2 for row in rows]
    with _page(path, width * n_columns, sum(heights)) as figure:
        grid = figure.add_gridspec(len(rows), n_columns, height_ratios=heights)
        for i, (name, drawing) in enumerate(panels):
            drawing.draw(ax := figure.add_subplot(grid[divmod(i, n_columns)]))
            ax.set_title(name, fontsize="medium")
        if title:
            figure.suptitle(title)
