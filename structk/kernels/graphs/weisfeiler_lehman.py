"""The kernels on Weisfeiler-Lehman colours."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import KW_ONLY
from typing import Any

import numpy as np

from structk._ext.colours import refine
from structk.arrays import Integers, Items, Sparse
from structk.checks import check_integer
from structk.kernels.counting import CountingKernel, count_matrix
from structk.kernels.graphs.colour_names import DIRECTED, name_colour
from structk.kernels.graphs.flatten import check_attribute, flatten
from structk.kernels.vocabulary import Vocabulary


class WeisfeilerLehman(CountingKernel):
    """The subtree kernel of Shervashidze et al. (2011): the dot product of counts of colours.

    A node's colour starts as its label. Each round replaces it by a name for that colour together
    with the multiset of the neighbours' colours. The colours of all rounds are counted.
    A graph costs time and memory in proportion to `n_iter` times its nodes and edges.

    In a directed graph a node's neighbours are its successors. Each parallel edge counts,
    and a self-loop makes a node its own neighbour, once.

    Parameters
    ----------
    n_iter : int
        Rounds after the initial one, from 0 to 100.
    node_label, edge_label : str or None
        The attributes that hold the labels; None ignores them. With edge labels, the multiset
        holds pairs of an edge's label and the colour at its other end.
    normalize : bool

    Examples
    --------
    >>> import networkx as nx
    >>> WeisfeilerLehman(1, normalize=False)([nx.path_graph(3), nx.cycle_graph(3)])
    array([[14., 12.],
           [12., 18.]])
    """

    n_iter: int = 5
    _: KW_ONLY
    node_label: Hashable = "label"
    edge_label: Hashable = None

    _structure = "graph"

    def _check(self) -> None:
        check_integer("n_iter", self.n_iter, 0, 100)
        check_attribute("node_label", self.node_label)
        check_attribute("edge_label", self.edge_label)

    def _colours(self, items: Items, vocabulary: Vocabulary) -> tuple[Integers, Integers]:
        """All colours as `refine` orders them, and where each graph's begin."""
        graphs = flatten(
            items, vocabulary.symbols, node_label=self.node_label, edge_label=self.edge_label
        )
        if graphs.directed.any():
            vocabulary.symbols.encode([DIRECTED])
        colours = refine(graphs, self.n_iter, vocabulary.features)
        return colours, np.asarray(graphs.starts) * (int(self.n_iter) + 1)

    def _count(self, items: Items, vocabulary: Vocabulary) -> Sparse:
        return count_matrix(*self._colours(items, vocabulary), len(vocabulary.features))

    def _name(self, feature: int, vocabulary: Vocabulary) -> str:
        return name_colour(feature, vocabulary)

    def _spread(self, item: Any, vocabulary: Vocabulary) -> tuple[Sparse, list[Any]]:
        n_colours = int(self.n_iter) + 1
        by_node = self._colours([item], vocabulary)[0].reshape(n_colours, len(item)).T.ravel()
        offsets = np.arange(len(item) + 1) * n_colours
        return count_matrix(by_node, offsets, len(vocabulary.features)), list(item)


class WeisfeilerLehmanAssignment(WeisfeilerLehman):
    """Kriege, Giscard and Wilson (2016): the best matching of two graphs' nodes by their colours.

    A pair of nodes scores the number of rounds in which their colours agree. The best matching's
    total is the sum over colours of the smaller of the two graphs' counts.
    Parameters, colours and costs are those of `WeisfeilerLehman`.

    Examples
    --------
    >>> import networkx as nx
    >>> WeisfeilerLehmanAssignment(1, normalize=False)([nx.path_graph(3), nx.cycle_graph(3)])
    array([[6., 4.],
           [4., 6.]])
    """

    _minimum = True
