"""The neighbourhood subgraph pairwise distance kernel."""

from __future__ import annotations

import struct
from collections.abc import Hashable
from dataclasses import KW_ONLY

from structk._ext.neighbourhoods import count_pairs
from structk.arrays import Items, Sparse
from structk.checks import check_integer
from structk.kernels.counting import CountingKernel
from structk.kernels.graphs.flatten import check_attribute, flatten, label_text, require_undirected
from structk.kernels.vocabulary import Vocabulary

_LARGEST_NEIGHBOURHOOD = 1000


class NSPDK(CountingKernel):
    """Costa and De Grave (2010): counts of pairs of neighbourhoods whose roots lie near each other.

    A node's neighbourhood of radius r is the subgraph on the nodes within r hops of it.
    For each r and d, every ordered pair of nodes d hops apart is counted by its two neighbourhoods
    of radius r. The kernel is the sum over r and d of the cosines between those counts.

    Neighbourhoods are compared by the paper's invariant code, in full and not by a hash.
    One of s nodes and e edges costs s e steps, and may have up to 1,000 nodes.
    Self-loops and parallel edges are part of the code. Directed graphs are refused.

    Parameters
    ----------
    radius : int
        The greatest r, from 0 to 20.
    distance : int
        The greatest d, from 0 to 100.
    node_label, edge_label : str or None
        The attributes that hold the labels; None ignores them.
    normalize : bool

    Examples
    --------
    >>> import networkx as nx
    >>> NSPDK(1, distance=1, normalize=False)([nx.cycle_graph(5), nx.cycle_graph(3)]).round(9)
    array([[4., 2.],
           [2., 4.]])
    """

    radius: int = 2
    _: KW_ONLY
    distance: int = 4
    node_label: Hashable = "label"
    edge_label: Hashable = None

    _structure = "graph"

    def _check(self) -> None:
        check_integer("radius", self.radius, 0, 20)
        check_integer("distance", self.distance, 0, 100)
        check_attribute("node_label", self.node_label)
        check_attribute("edge_label", self.edge_label)

    def _count(self, items: Items, vocabulary: Vocabulary) -> Sparse:
        graphs = flatten(
            items, vocabulary.symbols, node_label=self.node_label, edge_label=self.edge_label
        )
        require_undirected(graphs, self)
        graphs.sort_arcs()
        tables = vocabulary.parts, vocabulary.features
        return count_pairs(graphs, self.radius, self.distance, *tables, _LARGEST_NEIGHBOURHOOD)

    def _name(self, feature: int, vocabulary: Vocabulary) -> str:
        radius, distance, *parts = struct.unpack("4i", vocabulary.features[feature])
        roots = (struct.unpack_from("q", vocabulary.parts[part])[0] for part in parts)
        first, second = (label_text(root, vocabulary.symbols) for root in roots)
        return (
            f"radius {radius}: {first} #{parts[0]} and {second} #{parts[1]} at distance {distance}"
        )
