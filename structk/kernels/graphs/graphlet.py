"""The graphlet kernel, with exact counts."""

from __future__ import annotations

from functools import cache
from itertools import permutations

import numpy as np
from scipy import sparse

from structk._ext.graphlets import count_graphlets
from structk.arrays import Integers, Items, Sparse
from structk.checks import check_integer
from structk.kernels.counting import CountingKernel
from structk.kernels.graphs.flatten import flatten, owners, refuse, require_undirected
from structk.kernels.vocabulary import Vocabulary

_MOST_STARS = 1e12


class Graphlet(CountingKernel):
    """Shervashidze et al. (2009): the dot product of counts of connected subgraphs of k nodes.

    Subgraphs are induced, and counted exactly by shape. Labels and self-loops are ignored;
    directed graphs and multigraphs are refused. With degrees near d, each node costs about
    d^(k - 1) steps. A graph may hold up to 10^12 stars of k nodes.

    Parameters
    ----------
    k : int
        3, 4 or 5, for which there are 2, 6 and 21 shapes.
    normalize : bool

    Examples
    --------
    >>> import networkx as nx
    >>> Graphlet(3, normalize=False)([nx.path_graph(4), nx.diamond_graph()])
    array([[4., 4.],
           [4., 8.]])
    """

    k: int = 4

    _structure = "graph"

    def _check(self) -> None:
        check_integer("k", self.k, 3, 5)

    def _count(self, items: Items, vocabulary: Vocabulary) -> Sparse:
        graphs = flatten(items)
        require_undirected(graphs, self)
        refuse(
            [graph.is_multigraph() for graph in items],
            "it is a multigraph, but graphlets have no parallel edges; pass networkx.Graph(graph)",
        )
        degrees = np.diff(graphs.offsets)
        stars = np.prod([(degrees - i) / (i + 1) for i in range(self.k - 1)], axis=0)
        refuse(
            np.bincount(owners(graphs.starts), stars) > _MOST_STARS,
            f"it has too many subgraphs of {self.k} nodes to count; lower k, or use "
            "WeisfeilerLehman",
        )
        counts = count_graphlets(graphs, self.k, _shapes(int(self.k))[1])
        return sparse.csr_array(counts, dtype=np.float64)

    def _name(self, feature: int, vocabulary: Vocabulary) -> str:
        pattern = _shapes(int(self.k))[0][feature]
        edges = [pair for bit, pair in enumerate(_pairs(self.k)) if pattern >> bit & 1]
        return "graphlet " + " ".join(f"{i}-{j}" for i, j in sorted(edges))


def _pairs(k: int) -> list[tuple[int, int]]:
    """The pair of nodes that each bit of a pattern joins."""
    return [(i, j) for j in range(k) for i in range(j)]


@cache
def _shapes(k: int) -> tuple[Integers, Integers]:
    """The least pattern of each connected shape, and the shape of each connected pattern."""
    pairs = _pairs(k)
    bits = np.arange(2 ** len(pairs))[:, None] >> np.arange(len(pairs)) & 1
    moved = [
        [pairs.index((min(p[i], p[j]), max(p[i], p[j]))) for i, j in pairs]
        for p in permutations(range(k))
    ]
    least = (bits @ (1 << np.array(moved)).T).min(axis=1)
    # A shape is connected if in some order each node is joined to an earlier one.
    later = np.array(pairs)[:, 1]
    grown = np.all([bits[:, later == j].any(axis=1) for j in range(1, k)], axis=0)
    connected = np.unique(least[grown])
    return connected, np.searchsorted(connected, least)
