"""What all the pictures share: axes, colours, and text that is shown as it is written."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import ScaledTranslation, Transform, blended_transform_factory

from structk.arrays import Floats
from structk.labels import label_text

FOR, AGAINST, FAINT = "#c43c39", "#2f79b5", "#8a8a8a"
SHARE = "share of the score"


class Drawing(NamedTuple):
    """A picture that is laid out, and the width and height in inches that would suit it."""

    size: tuple[float, float]
    draw: Callable[[Axes], None]


def axes(ax: Axes | None, size: tuple[float, float]) -> Axes:
    """The user's axes, or those of a new figure that pyplot can show."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def visible(label: Any, longest: int = 60) -> str:
    r"""A label on one line, and without its middle if it is long.

    >>> visible("a\tb"), visible("abcdefgh", 5)
    ('a\\tb', 'ab…gh')
    """
    text = label_text(label)
    if len(text) > longest:
        text = f"{text[: longest // 2]}…{text[len(text) - (longest - 1) // 2 :]}"
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def literal(label: Any, longest: int = 60) -> str:
    """`visible`, for matplotlib, which reads $...$ as a formula and hides _name from a legend."""
    text = visible(label, longest)
    text = f" {text}" if text.startswith("_") else text
    return text.replace("$", r"\$") if mpl.rcParams["text.parse_math"] else text


def open_frame(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)


def no_frame(ax: Axes) -> None:
    """Leaves the axes' titles, which `set_axis_off` would not."""
    ax.spines[:].set_visible(False)
    ax.set(xticks=[], yticks=[])


def _inches_from_corner(ax: Axes) -> Transform:
    """Insets placed by it keep their size, which a layout engine relies on to leave them room."""
    corner = ScaledTranslation(1, 1, ax.transAxes)  # type: ignore[arg-type]
    return ax.figure.dpi_scale_trans + corner


def strip_above(ax: Axes) -> Axes:
    place = blended_transform_factory(ax.transAxes, _inches_from_corner(ax))
    return ax.inset_axes((0, 0.28, 1, 0.45), transform=place)


def colour_bar(ax: Axes, colours: ScalarMappable, label: str, **options: Any) -> None:
    """A bar that hangs on the axes, so that it takes no room from their neighbours' grid."""
    place = blended_transform_factory(_inches_from_corner(ax), ax.transAxes)
    inset = ax.inset_axes((0.12, 0.1, 0.1, 0.8), transform=place)
    bar = ax.figure.colorbar(colours, cax=inset, format="{x:.4g}", **options)
    bar.set_label(label, fontsize="small")
    bar.ax.tick_params(labelsize="small")
    bar.ax.spines[:].set_visible(False)


def share_colours(ax: Axes, values: Floats) -> Floats:
    """Red for the target and blue against it, with a bar that says how much."""
    reach = float(np.abs(values).max(initial=0)) or 1.0
    scale = ScalarMappable(Normalize(-reach, reach), "RdBu_r")
    colour_bar(ax, scale, SHARE)
    return np.asarray(scale.to_rgba(values))


def ink_on(colour: Floats) -> str:
    return "black" if colour[:3] @ [0.299, 0.587, 0.114] > 0.5 else "white"


@lru_cache(maxsize=4096)
def width_of(text: str) -> float:
    """In units of the font's size."""
    font = FontProperties(size=100)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 100


class FittedText(Text):
    """Plain text whose size follows the axes' scale, so that a layout holds at any figure size.

    `em` is the room for one unit of font size, along x and along y, in data coordinates.
    """

    LARGEST, SMALLEST = 13.0, 2.0  # points

    def __init__(
        self, ax: Axes, at: Any, text: str, em: tuple[float, float] = (1, 1), **style: Any
    ) -> None:
        style = {"ha": "center", "va": "center_baseline", "clip_on": True, **style}
        super().__init__(at[0], at[1], text, parse_math=False, usetex=False, **style)
        self._em = em
        self.set_in_layout(False)
        ax.add_artist(self)

    def draw(self, renderer: Any) -> None:
        origin, corner = self.get_transform().transform([(0, 0), self._em])
        size = np.abs(corner - origin).min() / renderer.points_to_pixels(1)
        if size >= self.SMALLEST:
            # Not set_fontsize, which would ask an interactive figure to draw again.
            self.get_fontproperties().set_size(min(size, self.LARGEST))
            super().draw(renderer)
