"""The GraphHopper kernel, for nodes with continuous attributes."""

from __future__ import annotations

import struct
from collections.abc import Hashable
from dataclasses import KW_ONLY, field
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from structk._ext.algebra import Combined
from structk._ext.block_sums import BlockSums, diagonal_blocks
from structk._ext.paths import count_visits
from structk._ext.rows import RowSource
from structk._ext.sparse import Postings, SparseRows, Vectors
from structk.arrays import Floats, Integers, Items, Sparse
from structk.kernels.base import Kernel, check_kernel
from structk.kernels.counting import CountingKernel
from structk.kernels.graphs.attributes import blaming_graphs, node_values, node_vectors
from structk.kernels.graphs.flatten import check_attribute, flatten, owners, require_at_most
from structk.kernels.graphs.shortest_path import MOST_NODES
from structk.kernels.index import Index, zero_rows
from structk.kernels.vectors import Linear
from structk.kernels.vocabulary import Vocabulary

_MOST_CELLS = 50_000_000


class GraphHopper(CountingKernel):
    """Feragen et al. (2013): a kernel on nodes, summed along pairs of equally long shortest paths.

    K is the sum over pairs of nodes of node_kernel(v, v') M(v) . M(v'), where M(v)[h, p] is the
    number of shortest paths of h hops that have v at position p. Every tied path counts, each
    parallel edge making its own, and so do paths of one node. Paths follow the direction of edges.

    A graph of n nodes, m edges and diameter D costs n m D steps, and n D^2 may be up to 10^8.
    With `Linear()` the kernel has explicit features. Any other costs n n' D^2 for each pair.
    Standardise the attributes first, or those with large values drown the rest.

    Parameters
    ----------
    node_kernel : kernel
        A kernel on the attribute's values, which are usually vectors of numbers.
    node_attributes : str
        The attribute that every node has.
    normalize : bool

    Examples
    --------
    >>> import networkx as nx
    >>> graph = nx.path_graph(2)
    >>> nx.set_node_attributes(graph, {0: [1, 0], 1: [0, 2]}, "attributes")
    >>> GraphHopper(normalize=False)([graph])
    array([[15.]])
    """

    node_kernel: Kernel = field(default_factory=Linear)
    _: KW_ONLY
    node_attributes: Hashable = "attributes"

    _structure = "graph"
    _overflow_advice: ClassVar[str] = "scale the attributes down"

    def _check(self) -> None:
        check_kernel("node_kernel", self.node_kernel)
        check_attribute("node_attributes", self.node_attributes)

    def _raw_index(self, items: Items) -> Index:
        if type(self.node_kernel) is Linear:
            return super()._raw_index(items)
        return NodePairIndex(self, items)

    def _visits(self, items: Items, vocabulary: Vocabulary) -> tuple[Sparse, Integers]:
        """M(v) for every node, and where each graph's nodes begin."""
        graphs = flatten(items)
        require_at_most(graphs, MOST_NODES, self)
        return count_visits(graphs, vocabulary.features, _MOST_CELLS), np.asarray(graphs.starts)

    def _vectors(self, items: Items, vocabulary: Vocabulary) -> Floats:
        """The nodes' attributes, whose width the vocabulary keeps as its one symbol."""
        vectors = node_vectors(items, self.node_attributes, _width(vocabulary))
        if len(vectors):
            vocabulary.symbols.encode([vectors.shape[1]])
        return vectors

    def _count(self, items: Items, vocabulary: Vocabulary, by_node: bool = False) -> Sparse:
        """The sum over a graph's nodes of the outer product of M(v) and v's attributes."""
        vectors = self._vectors(items, vocabulary)
        visits, starts = self._visits(items, vocabulary)
        starts = np.arange(len(vectors) + 1) if by_node else starts
        n_cells, width = visits.shape[1], vectors.shape[1]
        nodes = owners(visits.indptr)
        keys, rows = np.unique(
            owners(starts)[nodes] * n_cells + visits.indices, return_inverse=True
        )
        sums = sparse.csr_array((visits.data, (rows, nodes)), (len(keys), len(vectors))) @ vectors
        columns = (keys % max(n_cells, 1))[:, None] * width + np.arange(width)
        offsets = np.searchsorted(keys, np.arange(len(starts)) * n_cells) * width
        shape = len(starts) - 1, n_cells * width
        return sparse.csr_array((sums.ravel(), columns.ravel(), offsets), shape)

    def _name(self, feature: int, vocabulary: Vocabulary) -> str:
        cell, attribute = divmod(feature, _width(vocabulary) or 1)
        hops, position = struct.unpack("2i", vocabulary.features[cell])
        return f"attribute {attribute} at node {position} of a path of {hops} hops"

    def _spread(self, item: Any, vocabulary: Vocabulary) -> tuple[Sparse, list[Any]]:
        return self._count([item], vocabulary, by_node=True), list(item)


def _width(vocabulary: Vocabulary) -> Any:
    return vocabulary.symbols.value(0) if vocabulary.symbols.size else None


class NodePairIndex(Index):
    """The product of two kernels on nodes, the given one and that of M, summed over graphs."""

    def __init__(self, kernel: GraphHopper, items: Items) -> None:
        self.kernel, self.vocabulary = kernel, Vocabulary()
        self.nodes = Nodes(kernel, items, self.vocabulary)
        self.square = self.against(self.nodes)

    def rows(self, items: Items) -> RowSource:
        return self.against(Nodes(self.kernel, items, Vocabulary(self.vocabulary)))

    def against(self, queries: Nodes) -> RowSource:
        if queries.index is None or self.nodes.index is None:
            return zero_rows(queries.diagonal, len(self.nodes.diagonal))
        with blaming_graphs(queries.graphs, self.kernel.node_attributes):
            index = self.nodes.index
            values = index.square if queries is self.nodes else index.rows(queries.values)
        pairs = Combined(values, SparseRows(queries.visits, self.nodes.postings), multiply=True)
        return BlockSums(pairs, queries.starts, self.nodes.starts, queries.diagonal)


class Nodes:
    """The nodes of some graphs, indexed for both kernels. `index` is None if there are none."""

    def __init__(self, kernel: GraphHopper, graphs: Items, vocabulary: Vocabulary) -> None:
        node_kernel, name = kernel.node_kernel, kernel.node_attributes
        as_vectors = node_kernel._structure == "vector"
        self.values = (
            kernel._vectors(graphs, vocabulary) if as_vectors else node_values(graphs, name)
        )
        visits, self.starts = kernel._visits(graphs, vocabulary)
        self.graphs, self.visits = graphs, Vectors(visits)
        self.postings = Postings(self.visits)
        self.index: Index | None = None
        self.diagonal: Floats = np.zeros(len(graphs))
        if len(self.values):
            with blaming_graphs(graphs, name):
                self.index = node_kernel._index(self.values)
            weights = SparseRows(self.visits, self.postings)
            pairs = Combined(self.index.square, weights, multiply=True)
            self.diagonal = diagonal_blocks(pairs, self.starts)
