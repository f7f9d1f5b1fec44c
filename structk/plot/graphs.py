"""A graph with its nodes coloured by their shares."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from scipy.spatial import KDTree

from structk.arrays import Floats, Integers
from structk.errors import DataError
from structk.plot import canvas, nodes
from structk.plot.canvas import Drawing, FittedText
from structk.plot.matrices import principal_components

_RADIUS = 0.3  # of a node, where the nearest other is typically 1 away
#: The bonds that `read` gives a molecule, as parallel lines: each one's offset and style.
_BONDS = {
    "DOUBLE": [(-0.06, "-"), (0.06, "-")],
    "TRIPLE": [(-0.1, "-"), (0, "-"), (0.1, "-")],
    "AROMATIC": [(-0.05, "-"), (0.05, ":")],
}


def graph(
    item: Any, values: Floats, max_nodes: int, node_label: Hashable, pos: Mapping[Any, Any] | None
) -> Drawing:
    ids = list(item)
    place = {node: i for i, node in enumerate(ids)}
    arcs = list(item.edges(data="label"))
    edges = np.array([(place[a], place[b]) for a, b, _ in arcs], dtype=np.intp).reshape(-1, 2)
    kept = nodes.strongest(values, edges, max_nodes)
    inside = np.flatnonzero(np.isin(edges, kept).all(axis=1))
    edges, bonds = np.searchsorted(kept, edges[inside]), [str(arcs[i][2]) for i in inside]
    shown = [ids[i] for i in kept]
    points = layout(len(kept), edges) if pos is None else _spaced(_read_positions(pos, shown))
    texts = [canvas.visible(item.nodes[node].get(node_label, node), 12) for node in shown]
    low, high = points.min(axis=0) - 0.7, points.max(axis=0) + 0.7

    def draw(ax: Axes) -> None:
        colours = canvas.share_colours(ax, values[kept])
        _draw_edges(ax, points, edges, bonds, item.is_directed())
        _draw_discs(ax, points, _RADIUS, facecolors=colours, edgecolors="#707070", zorder=2)
        for text, at, colour in zip(texts, points, colours, strict=True):
            em = _RADIUS * min(1.15, 1.75 / max(canvas.width_of(text), 1))
            FittedText(ax, at, text, (em, em), color=canvas.ink_on(colour))
        ax.update_datalim([low, high])
        ax.margins(0)
        ax.set_aspect("equal", adjustable="datalim")
        ax.set_xlabel(nodes.caption(len(kept), len(ids)))
        canvas.no_frame(ax)

    size = np.clip((high - low) * 0.55 + (1.3, 0.7), [5, 3], [12, 9])
    return Drawing((size[0], size[1]), draw)


def _read_positions(pos: Mapping[Any, Any], shown: list[Any]) -> Floats:
    try:
        points = np.array([pos[node] for node in shown], dtype=np.float64)
    except (LookupError, TypeError, ValueError):
        points = np.empty(0)
    if points.shape != (len(shown), 2) or not np.isfinite(points).all():
        raise DataError("pos must map every node to its finite (x, y)")
    return points


def _spaced(points: Floats) -> Floats:
    """Scaled so that most nodes are 1 or more from the next."""
    if len(distinct := np.unique(points, axis=0)) < 2:
        return points
    return np.asarray(points / np.quantile(KDTree(distinct).query(distinct, 2)[0][:, 1], 0.25))


def layout(n: int, edges: Integers) -> Floats:
    """Each connected part on its own and lying flat, then the parts in rows, the largest first."""
    import networkx as nx

    whole = nx.empty_graph(n)
    whole.add_edges_from((a, b) for a, b in edges.tolist() if a != b)
    parts = [sorted(part) for part in sorted(nx.connected_components(whole), key=len, reverse=True)]
    shapes = []
    for part in parts:
        own = nx.convert_node_labels_to_integers(whole.subgraph(part), ordering="sorted")
        shape = _spaced(_untangled(own))
        _, directions = np.linalg.eigh(np.cov(shape.T, bias=True))
        shape = shape @ directions[:, ::-1]
        shapes.append(shape - shape.min(axis=0))
    sizes = np.array([shape.max(axis=0) + 1.2 for shape in shapes])
    row = max(sizes[:, 0].max(), np.sqrt(2 * sizes.prod(axis=1).sum()))
    points, x, y, height = np.empty((n, 2)), 0.0, 0.0, 0.0
    for part, shape, size in zip(parts, shapes, sizes, strict=True):
        if x + size[0] > row:
            x, y, height = 0.0, y + height, 0.0
        points[part] = shape + np.array([x, y])
        x, height = x + size[0], max(height, size[1])
    return np.asarray(points * (1, -1))


def _untangled(connected: Any) -> Floats:
    """Kamada and Kawai's layout, from classical scaling, so that rings don't start folded."""
    import networkx as nx

    n = len(connected)
    if n < 3:
        return np.column_stack([np.arange(n), np.zeros(n)])
    if n > 300:
        found = nx.spring_layout(connected, seed=0)
    else:
        squares = nx.floyd_warshall_numpy(connected, range(n)) ** 2
        start = principal_components(-squares / 2)[0]
        start += np.random.default_rng(0).normal(scale=0.1, size=start.shape)  # parts twin nodes
        found = nx.kamada_kawai_layout(connected, pos=dict(enumerate(start)))
    return np.array([found[node] for node in range(n)])


def _draw_edges(ax: Axes, points: Floats, edges: Integers, bonds: list[str], arrows: bool) -> None:
    loops = edges[:, 0] == edges[:, 1]
    rings = points[edges[loops, 0]] + 0.8 * _RADIUS
    _draw_discs(ax, rings, 0.6 * _RADIUS, facecolors="none", edgecolors=canvas.FAINT, zorder=1)
    ends = points[edges[~loops]]
    along = ends[:, 1] - ends[:, 0]
    along /= np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-12)
    across = along[:, ::-1] * (1, -1)
    strokes = [
        (ends[i] + offset * across[i], style)
        for i, edge in enumerate(np.flatnonzero(~loops))
        for offset, style in _BONDS.get(bonds[edge], [(0, "-")])
    ]
    if arrows:
        tips = ends[:, 1] - _RADIUS * along
        barbs = [tips - 0.16 * along + 0.08 * across, tips, tips - 0.16 * along - 0.08 * across]
        strokes += [(head, "-") for head in np.stack(barbs, axis=1)]
    width = float(np.clip(3 * len(points) / max(len(edges), 1), 0.25, 1.2))
    for wanted in "-", ":":
        lines = [line for line, style in strokes if style == wanted]
        style: dict[str, Any] = {"colors": canvas.FAINT, "linewidths": width, "linestyles": wanted}
        ax.add_collection(LineCollection(lines, zorder=1, **style), autolim=False)


def _draw_discs(ax: Axes, centres: Floats, radius: float, **style: Any) -> None:
    placed: dict[str, Any] = {"units": "xy", "offsets": centres, "offset_transform": ax.transData}
    if len(centres):
        discs = EllipseCollection(2 * radius, 2 * radius, 0, linewidths=0.7, **placed, **style)
        ax.add_collection(discs, autolim=False)
