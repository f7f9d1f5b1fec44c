"""A tree with its nodes coloured by their shares."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from structk.arrays import Floats, Integers
from structk.brackets import flatten
from structk.plot import canvas, nodes
from structk.plot.canvas import Drawing, FittedText

_LEVEL, _GAP = 2.6, 0.9  # in units of the font's size
_MAX_LEVELS = 30  # of a tree that is shown in part; more would be too small to read


def tree(item: Any, values: Floats, max_nodes: int) -> Drawing:
    labels, all_parents = flatten(item)
    edges = np.column_stack([all_parents, np.arange(len(labels))])[1:]
    for n in max_nodes, min(max_nodes, _MAX_LEVELS):
        kept = nodes.strongest(values, edges, n)
        parents, direct = _among(all_parents, kept)
        texts = [canvas.visible(labels[node], 20) for node in kept]
        points, width = layout(parents, [canvas.width_of(text) + _GAP for text in texts])
        depth = points[:, 1].max()
        if len(kept) == len(labels) or depth <= _MAX_LEVELS * _LEVEL:
            break

    def draw(ax: Axes) -> None:
        colours = canvas.share_colours(ax, values[kept])
        below = np.flatnonzero(parents >= 0)
        lines = np.stack([points[parents[below]] + (0, 0.5), points[below] - (0, 0.5)], axis=1)
        styles: Any = ["-" if direct[node] else ":" for node in below] or "-"
        ax.add_collection(
            LineCollection(list(lines), colors=canvas.FAINT, linewidths=0.8, linestyles=styles)
        )
        for text, at, colour in zip(texts, points, colours, strict=True):
            box = {"boxstyle": "round,pad=0.22", "fc": colour, "ec": "#c8c8c8", "lw": 0.5}
            FittedText(ax, at, text or " ", color=canvas.ink_on(colour), bbox=box)
        ax.set(xlim=(-0.3, width + 0.3), ylim=(depth + 1.2, -1.2))
        ax.set_xlabel(nodes.caption(len(kept), len(labels)))
        canvas.no_frame(ax)

    size = np.clip([1.3 + width / 6.5, 1 + depth / 6.5], [5, 2.5], [16, 12])
    return Drawing((size[0], size[1]), draw)


def _among(parents: list[int], kept: Integers) -> tuple[Integers, list[bool]]:
    """Each kept node's nearest kept ancestor, as a place in `kept`, and if it is the parent."""
    place = {node: i for i, node in enumerate(kept.tolist())}
    nearest = [-1] * (len(parents) + 1)  # the last entry stands above the root
    for node, parent in enumerate(parents):
        nearest[node] = place.get(node, nearest[parent])
    return np.array([nearest[parents[n]] for n in place]), [parents[n] in place for n in place]


def layout(parents: Integers, widths: list[float]) -> tuple[Floats, float]:
    """Where the nodes of a forest in pre-order go, and its width. Subtrees never overlap.

    >>> points, width = layout(np.array([-1, 0, 0]), [1, 2, 4])
    >>> points[:, 0].tolist(), width
    ([2.5, 1.0, 4.0], 6.0)
    """
    n = len(parents)
    room, below = np.array(widths, dtype=float), np.zeros(n + 1)  # entry -1 stands above the roots
    for node in reversed(range(n)):
        room[node] = max(room[node], below[node])
        below[parents[node]] += room[node]
    left, free, level = np.zeros(n), np.zeros(n + 1), np.full(n + 1, -1)
    for node, parent in enumerate(parents):
        left[node], level[node] = free[parent], level[parent] + 1
        free[parent] += room[node]
        free[node] = left[node] + (room[node] - below[node]) / 2
    x, first, last = left + room / 2, np.full(n + 1, np.inf), np.full(n + 1, -np.inf)
    for node in reversed(range(n)):
        if below[node]:  # over the middle of its children, as far as its own room allows
            slack = (room[node] - widths[node]) / 2
            x[node] = np.clip((first[node] + last[node]) / 2, x[node] - slack, x[node] + slack)
        first[parents[node]], last[parents[node]] = x[node], max(last[parents[node]], x[node])
    return np.column_stack([x, level[:n] * _LEVEL]), float(below[-1])
