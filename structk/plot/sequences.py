"""A sequence with its shares: a logo for DNA and proteins, and coloured text for the rest."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from matplotlib.transforms import Affine2D

from structk.arrays import Floats
from structk.checks import check_integer
from structk.plot import canvas
from structk.plot.canvas import Drawing, FittedText

_GREEN, _BLUE, _ORANGE, _RED = "#109648", "#255c99", "#f0a818", "#d62839"
_GROUPS = {
    "dna": {"A": _GREEN, "C": _BLUE, "G": _ORANGE, "TU": _RED},
    # Polar, amide, basic, acidic, hydrophobic.
    "protein": {"GSTYC": _GREEN, "NQ": "#8e44ad", "KRH": _BLUE, "DE": _RED, "AVLIPWFM": "#222222"},
}
#: For each kind of sequence: the most that is shown whole, and else how much.
_ROOM = {"letters": (150, 80), "characters": (600, 400), "tokens": (200, 120)}
_MAX_SPAN = 1000  # beyond it nothing could be read, so the shares are drawn as a profile
_PROFILE_STEPS = 1000
_LINE, _LEADING = 46.0, 1.8  # in units of the font's size


def guess_alphabet(labels: Sequence[Any]) -> str | None:
    """For a kernel that names none. It decides only how the sequence is drawn."""
    symbols = set(labels)
    if symbols <= set("ACGTUN") or symbols <= set("acgtun"):
        return "dna"
    return "protein" if len(labels) >= 20 and symbols <= set("ACDEFGHIKLMNPQRSTVWYXBZU") else None


def sequence(
    labels: Sequence[Any], values: Floats, alphabet: str | None, tokens: bool, span: Any
) -> Drawing:
    kind = "letters" if alphabet else "tokens" if tokens else "characters"
    start, stop = _read_span(span, len(values)) if span is not None else _busiest(values, kind)
    shown, shares = labels[start:stop], values[start:stop]
    if stop - start > _MAX_SPAN:
        part = Drawing((10, 2.4), lambda ax: _draw_track(ax, shares, start))
    elif alphabet:
        size = float(np.clip(1.5 + 0.14 * len(shown), 5, 12)), 2.4
        part = Drawing(size, lambda ax: _draw_logo(ax, shown, shares, start, alphabet))
    else:
        part = _text(shown, shares, tokens)
    if stop - start == len(values):
        return part
    width, height = part.size

    def draw(ax: Axes) -> None:
        part.draw(ax)
        strip = canvas.strip_above(ax)
        _draw_profile(strip, values, 0)
        strip.axvspan(start + 0.5, stop + 0.5, facecolor="#f0a81840", edgecolor="black", lw=0.8)
        strip.spines[["left", "top", "right"]].set_visible(False)
        strip.set_yticks([])
        strip.tick_params(labelsize="x-small", length=2, pad=1)
        ax.set_xlabel(f"positions {start + 1:,} to {stop:,} of {len(values):,}")

    return Drawing((width, height + 0.8), draw)


def _read_span(span: Any, n: int) -> tuple[int, int]:
    if not (isinstance(span, tuple | list) and len(span) == 2):
        raise ValueError(f"span must be (first, last), counting from 1, not {span!r}")
    check_integer("the first position of span", span[0], 1, n)
    check_integer("the last position of span", span[1], span[0])
    return span[0] - 1, min(span[1], n)


def _busiest(values: Floats, kind: str) -> tuple[int, int]:
    """All of a short sequence, or a stretch with the largest shares in its middle."""
    whole, width = _ROOM[kind]
    if len(values) <= whole:
        return 0, len(values)
    middle = int(np.convolve(values**2, np.hanning(width // 2), "same").argmax())
    start = int(np.clip(middle - width // 2, 0, len(values) - width))
    return start, start + width


@cache
def _glyph(letter: str) -> Path:
    """A letter that fills the unit square, unless it is thin."""
    font = FontProperties(family="DejaVu Sans", weight="bold")
    outline = TextPath((0, 0), letter, prop=font, size=1)
    box = outline.get_extents()
    fit = Affine2D().translate(-(box.x0 + box.x1) / 2, -box.y0)
    return outline.transformed(fit.scale(0.92 / max(box.width, 0.5), 1 / box.height))


def _draw_logo(ax: Axes, labels: Sequence[Any], values: Floats, start: int, alphabet: str) -> None:
    """A letter's height is its share, and it hangs below the line if that is negative."""
    colours = {letter: c for group, c in _GROUPS[alphabet].items() for letter in group}
    letters = [str(label).upper() for label in labels]
    shapes = [
        _glyph(letter).transformed(Affine2D().scale(1, abs(value)).translate(at, min(value, 0)))
        for at, (letter, value) in enumerate(zip(letters, values, strict=True), start + 1)
    ]
    faces = [colours.get(letter, canvas.FAINT) for letter in letters]
    ax.add_collection(PathCollection(shapes, facecolors=faces, linewidths=0), autolim=False)
    _frame(ax, values, start)
    _name_axes(ax)


def _draw_track(ax: Axes, values: Floats, start: int) -> None:
    _draw_profile(ax, values, start)
    _name_axes(ax)


def _draw_profile(ax: Axes, values: Floats, start: int) -> None:
    """Each step shows the extremes of its positions, so that a narrow peak is never lost."""
    edges = np.linspace(0, len(values), min(len(values), _PROFILE_STEPS) + 1).astype(np.intp)
    for extreme, colour in (np.maximum, canvas.FOR), (np.minimum, canvas.AGAINST):
        heights = extreme(extreme.reduceat(values, edges[:-1]), 0)
        style: dict[str, Any] = {"step": "post", "color": colour, "linewidth": 0.4}
        ax.fill_between(start + 0.5 + edges, np.append(heights, heights[-1]), **style)
    _frame(ax, values, start)


def _frame(ax: Axes, values: Floats, start: int) -> None:
    low, high = min(values.min(), 0), max(values.max(), 0)
    margin = 0.04 * (high - low) or 1
    ax.set(xlim=(start + 0.4, start + len(values) + 0.6), ylim=(low - margin, high + margin))
    ax.axhline(0, color=canvas.FAINT, linewidth=0.6)
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def _name_axes(ax: Axes) -> None:
    ax.set(xlabel="position", ylabel=canvas.SHARE)
    canvas.open_frame(ax)


def _text(labels: Sequence[Any], values: Floats, tokens: bool) -> Drawing:
    texts = [canvas.visible(label, 24) for label in labels]
    widths = np.array([canvas.width_of(t) + 0.5 if tokens else 0.68 * len(t) for t in texts])
    corners = _flow(texts, widths, tokens)
    depth = max(corners[-1, 1] + _LEADING, 3 * _LEADING)

    def draw(ax: Axes) -> None:
        colours = canvas.share_colours(ax, values)
        sizes = np.column_stack([widths, np.full(len(widths), 1.5)])
        boxes = corners[:, None] + sizes[:, None] * [(0, 0), (1, 0), (1, 1), (0, 1)]
        ax.add_collection(PolyCollection(list(boxes), facecolors=colours, linewidths=0))
        style: dict[str, Any] = {"va": "baseline", "family": None if tokens else "monospace"}
        for text, at, colour in zip(texts, corners + sizes * (0.5, 0.73), colours, strict=True):
            FittedText(ax, at, text, color=canvas.ink_on(colour), **style)
        ax.set(xlim=(0, _LINE), ylim=(depth, 0))
        canvas.no_frame(ax)

    return Drawing((9, 0.7 + depth / 6), draw)


def _flow(texts: list[str], widths: Floats, tokens: bool) -> Floats:
    """The top left corner of each text, in lines that break between words where they can."""
    words = widths.copy()  # from each text to the end of its word
    for i in reversed(range(0 if tokens else len(texts) - 1)):
        words[i] += 0 if " " in texts[i : i + 2] else words[i + 1]
    corners, x, y = np.empty((len(texts), 2)), 0.0, 0.0
    for i, width in enumerate(widths):
        if x + (words[i] if words[i] < _LINE / 3 else width) > _LINE:
            x, y = 0.0, y + _LEADING
        corners[i] = x, y
        x += width + 0.15 * tokens
    return corners
