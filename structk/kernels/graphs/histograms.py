"""The kernels that count labels and ignore how a graph is put together."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import KW_ONLY
from typing import Any

import numpy as np

from structk.arrays import Integers, Items, Sparse
from structk.kernels.counting import CountingKernel, count_matrix
from structk.kernels.graphs.flatten import (
    check_attribute,
    flatten,
    label_text,
    owners,
    refuse_edge_labels,
)
from structk.kernels.vocabulary import Vocabulary


class VertexHistogram(CountingKernel):
    """The dot product of counts of node labels: the baseline that other kernels should beat.

    Parameters
    ----------
    node_label : str or None
        The attribute that holds the labels; with None, nodes are merely counted.
    normalize : bool

    Examples
    --------
    >>> import networkx as nx
    >>> VertexHistogram(normalize=False)([nx.path_graph(3)], [nx.cycle_graph(4)])
    array([[12.]])
    """

    node_label: Hashable = "label"
    _: KW_ONLY
    edge_label: None = None

    _structure = "graph"

    def _check(self) -> None:
        check_attribute("node_label", self.node_label)
        refuse_edge_labels(self, self.edge_label)

    def _count(self, items: Items, vocabulary: Vocabulary, by_node: bool = False) -> Sparse:
        graphs = flatten(items, vocabulary.symbols, node_label=self.node_label)
        labels = np.asarray(graphs.labels)
        offsets = np.arange(len(labels) + 1) if by_node else np.asarray(graphs.starts)
        return _count_labels(labels, offsets, vocabulary)

    def _name(self, feature: int, vocabulary: Vocabulary) -> str:
        return f"node {_label_of(feature, vocabulary)}"

    def _spread(self, item: Any, vocabulary: Vocabulary) -> tuple[Sparse, list[Any]]:
        return self._count([item], vocabulary, by_node=True), list(item)


class EdgeHistogram(CountingKernel):
    """The dot product of counts of edge labels.

    Every edge counts once, be it undirected, directed, parallel to another or a self-loop.

    Parameters
    ----------
    edge_label : str or None
        The attribute that holds the labels; with None, edges are merely counted.
    normalize : bool

    Examples
    --------
    >>> import networkx as nx
    >>> EdgeHistogram(normalize=False)([nx.path_graph(3)], [nx.cycle_graph(4)])
    array([[8.]])
    """

    edge_label: Hashable = "label"

    _structure = "graph"

    def _check(self) -> None:
        check_attribute("edge_label", self.edge_label)

    def _edges(self, items: Items, vocabulary: Vocabulary) -> tuple[Integers, Integers, Integers]:
        """Each edge's label and its two ends, and where each graph's edges begin."""
        graphs = flatten(items, vocabulary.symbols, edge_label=self.edge_label)
        sources, starts = owners(graphs.offsets), np.asarray(graphs.starts)
        graph = owners(starts)[sources]
        ends = np.stack([sources - starts[graph], np.asarray(graphs.targets)])
        once = graphs.directed[graph] | (ends[0] <= ends[1])
        offsets = np.searchsorted(graph[once], np.arange(graphs.size + 1))
        return np.asarray(graphs.arc_labels)[once], ends[:, once], offsets

    def _count(self, items: Items, vocabulary: Vocabulary) -> Sparse:
        labels, _, offsets = self._edges(items, vocabulary)
        return _count_labels(labels, offsets, vocabulary)

    def _name(self, feature: int, vocabulary: Vocabulary) -> str:
        return f"edge {_label_of(feature, vocabulary)}"

    def _spread(self, item: Any, vocabulary: Vocabulary) -> tuple[Sparse, list[Any]]:
        labels, ends, _ = self._edges([item], vocabulary)
        order = np.argsort(ends, axis=None)
        offsets = np.searchsorted(ends.ravel()[order], np.arange(len(item) + 1))
        return _count_labels(np.tile(labels, 2)[order], offsets, vocabulary) / 2, list(item)


def _count_labels(labels: Integers, offsets: Integers, vocabulary: Vocabulary) -> Sparse:
    features = vocabulary.features.add_rows(labels.reshape(-1, 1))
    return count_matrix(features, offsets, len(vocabulary.features))


def _label_of(feature: int, vocabulary: Vocabulary) -> str:
    return label_text(memoryview(vocabulary.features[feature]).cast("i")[0], vocabulary.symbols)
