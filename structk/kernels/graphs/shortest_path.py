"""The shortest-path kernel."""

from __future__ import annotations

import struct
from collections.abc import Hashable
from dataclasses import KW_ONLY
from typing import Any

from structk._ext.paths import count_paths
from structk.arrays import Items, Sparse
from structk.kernels.counting import CountingKernel
from structk.kernels.graphs.flatten import (
    check_attribute,
    flatten,
    label_text,
    refuse_edge_labels,
    require_at_most,
)
from structk.kernels.vocabulary import Vocabulary

MOST_NODES = 100_000


class ShortestPath(CountingKernel):
    """Borgwardt and Kriegel (2005): the dot product of counts of (label, label, distance).

    Each ordered pair of different nodes with a path from the first to the second counts once.
    Paths follow the direction of edges, take the shortest of parallel ones, and no self-loops.
    A graph of n nodes and m edges costs n m steps, and may have up to 100,000 nodes.

    Parameters
    ----------
    weight : str or None
        The edge attribute that holds a length of 0 or more; None counts hops. Distances are
        compared after rounding to 32 significant bits (over 9 digits), so 0.1 + 0.2 matches 0.3.
    node_label : str or None
        The attribute that holds the labels; None ignores them.
    normalize : bool

    Examples
    --------
    >>> import networkx as nx
    >>> ShortestPath(normalize=False)([nx.path_graph(3), nx.cycle_graph(3)])
    array([[20., 24.],
           [24., 36.]])
    """

    weight: Hashable = None
    _: KW_ONLY
    node_label: Hashable = "label"
    edge_label: None = None

    _structure = "graph"

    def _check(self) -> None:
        check_attribute("weight", self.weight)
        check_attribute("node_label", self.node_label)
        refuse_edge_labels(self, self.edge_label)

    def _count(self, items: Items, vocabulary: Vocabulary, by_node: bool = False) -> Sparse:
        graphs = flatten(items, vocabulary.symbols, node_label=self.node_label, weight=self.weight)
        require_at_most(graphs, MOST_NODES, self)
        graphs.sort_arcs()
        return count_paths(graphs, vocabulary.features, self.weight is not None, by_node)

    def _name(self, feature: int, vocabulary: Vocabulary) -> str:
        *ends, length = struct.unpack("iid", vocabulary.features[feature])
        source, target = (label_text(label, vocabulary.symbols) for label in ends)
        return f"{source} to {target} at distance {length:.9g}"

    def _spread(self, item: Any, vocabulary: Vocabulary) -> tuple[Sparse, list[Any]]:
        return self._count([item], vocabulary, by_node=True), list(item)
