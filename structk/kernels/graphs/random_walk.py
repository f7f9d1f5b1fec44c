"""The random-walk kernel."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import KW_ONLY
from decimal import ROUND_DOWN, Context

import numpy as np

from structk._ext.graphs import Graphs
from structk._ext.rows import RowSource
from structk._ext.walks import ProductGraph, Series, SortedGraphs, WalkRows
from structk.arrays import Floats, Integers, Items
from structk.checks import check_choice, check_integer, check_number
from structk.errors import ItemError
from structk.kernels.base import StructuredKernel
from structk.kernels.graphs.flatten import (
    check_attribute,
    flatten,
    owners,
    require_at_most,
    require_undirected,
)
from structk.kernels.index import Index
from structk.kernels.vocabulary import Symbols

_MOST_NODES = 2000


class RandomWalk(StructuredKernel):
    """Gaertner, Flach and Wrobel (2003): a weighted count of pairs of walks with equal labels.

    K is the sum over k >= 0 of w_k 1' A^k 1, where A is the adjacency matrix of the direct product
    of the two graphs, whose nodes are the pairs of equally labelled nodes. It is summed to rounding
    error, and each step costs n m' + m n' for graphs of n and n' nodes, m and m' edges.

    A graph may have up to 2,000 nodes. A walk may take a self-loop, and each of several parallel
    edges. Directed graphs are refused.

    Parameters
    ----------
    decay : float
        If the geometric series diverges for a graph, the error gives the largest decay that works.
    series : "geometric" or "exponential"
        w_k is decay^k, or decay^k / k!.
    max_length : int or None
        The greatest k, up to 1,000. A series that stops never diverges.
    node_label, edge_label : str or None
        The attributes that hold the labels; None ignores them.
    normalize : bool

    Examples
    --------
    >>> import networkx as nx
    >>> RandomWalk(0.125, normalize=False)([nx.cycle_graph(3)], [nx.cycle_graph(4)])
    array([[24.]])
    """

    decay: float = 0.01
    _: KW_ONLY
    series: str = "geometric"
    max_length: int | None = None
    node_label: Hashable = "label"
    edge_label: Hashable = None

    _structure = "graph"

    def _check(self) -> None:
        check_number("decay", self.decay, at_least=0)
        check_choice("series", self.series, ("geometric", "exponential"))
        if self.max_length is not None:
            check_integer("max_length", self.max_length, 0, 1000)
        check_attribute("node_label", self.node_label)
        check_attribute("edge_label", self.edge_label)

    def _raw_index(self, items: Items) -> Index:
        return WalkIndex(self, items)


class WalkIndex(Index):
    def __init__(self, kernel: RandomWalk, items: Items) -> None:
        self.kernel, self.symbols = kernel, Symbols()
        longest = -1 if kernel.max_length is None else kernel.max_length
        self.series = Series(float(kernel.decay), kernel.series == "exponential", longest)
        self.graphs, diagonal = self.prepare(items, self.symbols)
        self.square = WalkRows(self.graphs, self.graphs, self.series, diagonal)

    def rows(self, items: Items) -> RowSource:
        queries, diagonal = self.prepare(items, Symbols(self.symbols))
        return WalkRows(queries, self.graphs, self.series, diagonal)

    def prepare(self, items: Items, symbols: Symbols) -> tuple[SortedGraphs, Floats]:
        kernel = self.kernel
        flat = flatten(items, symbols, node_label=kernel.node_label, edge_label=kernel.edge_label)
        require_undirected(flat, kernel)
        require_at_most(flat, _MOST_NODES, kernel)
        graphs = SortedGraphs(flat)
        diagonal = self.series.self_values(graphs)
        # By Cauchy-Schwarz, a pair's series converges if both graphs' own series do.
        diverging = np.flatnonzero(np.isinf(diagonal))
        if len(diverging) and kernel.series == "geometric" and kernel.max_length is None:
            position, radius = _fastest_growth(flat, graphs, diverging)
            largest = Context(3, ROUND_DOWN).create_decimal((1 - 1e-5) / radius)
            raise ItemError(
                position,
                f"its series of walks diverges with decay={kernel.decay:g}; the largest decay that "
                f'works for these graphs is {largest:f}, or set max_length or series="exponential"',
            )
        return graphs, diagonal


def _fastest_growth(flat: Graphs, graphs: SortedGraphs, among: Integers) -> tuple[int, float]:
    """The graph whose product with itself has the greatest eigenvalue, and that eigenvalue."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    # No eigenvalue exceeds the most walks of two steps from one node, which rules out most graphs.
    sources, graph_of = owners(flat.offsets), owners(flat.starts)
    targets = np.asarray(flat.starts)[graph_of[sources]] + flat.targets
    bounds = np.zeros(flat.size)
    walks = np.bincount(sources, np.diff(flat.offsets)[targets], len(graph_of))
    np.maximum.at(bounds, graph_of, walks)

    product, best = ProductGraph(graphs, graphs), (0, 0.0)
    for position in among[np.argsort(-bounds[among], kind="stable")].tolist():
        if bounds[position] <= best[1] * (1 + 1e-9):
            break
        product.choose(position, position)
        n = product.size
        if n <= 64:
            radius = np.linalg.eigvalsh([product.times(unit) for unit in np.eye(n)])[-1]
        else:
            operator = LinearOperator((n, n), product.times, dtype=np.float64)
            radius = eigsh(operator, 1, which="LA", v0=np.ones(n), tol=1e-6)[0][0]
        if radius > best[1]:
            best = position, float(radius)
    return best
