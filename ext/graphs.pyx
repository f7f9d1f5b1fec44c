"""Collections of networkx graphs as flat arrays, which all the graph kernels read."""

cimport cython
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.stdint cimport int32_t, int64_t, uint64_t

import numpy as np

from structk._ext.tallies import grown
from structk.errors import ItemError


cdef class Graphs:
    """Graph g has the nodes starts[g] to starts[g + 1], in networkx's order, and node v the arcs
    offsets[v] to offsets[v + 1]. An arc's target is counted from its graph's first node.

    An undirected edge is an arc each way, a self-loop one arc, and parallel edges are all there.
    Labels are one more than their numbers in `symbols`, or 0 where there is none.
    `weights` is filled only if a weight is named. `most_*` describe the largest graph.
    """

    def __init__(self, list graphs, symbols=None, node_label=None, edge_label=None, weight=None):
        cdef Reader reader = Reader(symbols, node_label, edge_label, weight)
        cdef int64_t[::1] starts = np.zeros(len(graphs) + 1, dtype=np.int64)
        cdef Py_ssize_t g
        self.size = starts.shape[0] - 1
        self.directed = np.array([graph.is_directed() for graph in graphs], dtype=bool)
        for g, graph in enumerate(graphs[: self.size]):
            try:
                reader.read(graph)
            except ValueError as error:
                raise ItemError(g, str(error)) from None
            starts[g + 1] = reader.n_nodes
        self.starts, self.offsets = starts, reader.offsets[: reader.n_nodes + 1]
        self.labels, self.targets = reader.labels[: reader.n_nodes], reader.targets[: reader.n_arcs]
        self.arc_labels = reader.arc_labels[: reader.n_arcs]
        self.weights = reader.weights[: 0 if weight is None else reader.n_arcs]
        self.most_nodes = np.diff(starts).max(initial=0)
        self.most_arcs = np.diff(np.asarray(self.offsets)[np.asarray(starts)]).max(initial=0)

    def sort_arcs(self):
        """Orders each node's arcs by target, so that no search depends on how edges were added."""
        nodes = np.repeat(np.arange(self.labels.shape[0]), np.diff(self.offsets))
        order = np.argsort(nodes * self.most_nodes + self.targets, kind="stable")
        self.targets = np.take(self.targets, order)
        self.arc_labels = np.take(self.arc_labels, order)
        if self.weights.shape[0]:
            self.weights = np.take(self.weights, order)


@cython.final
cdef class Places:
    """Each node's position in its graph.

    Whole numbers that lie close together are looked up in an array: in a large graph, a
    dictionary would miss the cache several times for each edge.
    """

    cdef dict nodes, by_id
    cdef int32_t[::1] by_number
    cdef uint64_t lowest, span

    def __init__(self):
        self.by_number = np.empty(0, dtype=np.int32)

    cdef int reset(self, dict nodes) except -1:
        cdef int overflow = 0
        cdef int64_t number, low = 0, high = 0
        cdef Py_ssize_t n = 0
        self.nodes, self.by_id, self.span = nodes, None, 0
        for node in nodes:
            if type(node) is not int:
                return 0
            number = PyLong_AsLongLongAndOverflow(node, &overflow)
            low, high = (min(low, number), max(high, number)) if n else (number, number)
            n += 1
            if overflow or <uint64_t>high - <uint64_t>low >= 4 * <uint64_t>len(nodes):
                return 0
        self.lowest, self.span = low, high - low + 1
        if self.span > <uint64_t>self.by_number.shape[0]:
            self.by_number = grown(self.by_number, self.span)
        self.by_number[: self.span] = -1
        for n, node in enumerate(nodes):
            self.by_number[<int64_t>node - low] = n
        return 0

    cdef int32_t find(self, node) except -1:
        cdef int overflow
        cdef uint64_t at
        if self.span and type(node) is int:
            at = <uint64_t>PyLong_AsLongLongAndOverflow(node, &overflow) - self.lowest
            if not overflow and at < self.span and self.by_number[at] >= 0:
                return self.by_number[at]
        if self.by_id is None:
            self.by_id = {each: place for place, each in enumerate(self.nodes)}
        return self.by_id[node]


@cython.final
cdef class Reader:
    """Appends one graph after another to arrays that grow."""

    cdef object symbols, node_label, edge_label, weight
    cdef Places places
    cdef Py_ssize_t n_nodes, n_arcs
    cdef int64_t[::1] offsets
    cdef int32_t[::1] labels, targets, arc_labels
    cdef double[::1] weights

    def __init__(self, symbols, node_label, edge_label, weight):
        self.symbols, self.weight, self.places = symbols, weight, Places()
        self.node_label, self.edge_label = node_label, edge_label
        self.offsets, self.weights = np.zeros(64, dtype=np.int64), np.zeros(64)
        self.labels, self.targets, self.arc_labels = np.zeros((3, 64), dtype=np.int32)

    cdef int read(self, graph) except -1:
        # networkx's views cost several times as much as the dictionaries behind them.
        cdef dict nodes = _plain(graph._node), adjacency = _plain(graph._adj), neighbours
        cdef bint parallel = graph.is_multigraph()
        cdef Py_ssize_t v = self.n_nodes, needed = v + len(nodes) + 1
        if needed > self.offsets.shape[0]:
            self.offsets, self.labels = grown(self.offsets, needed), grown(self.labels, needed)

        name = self.node_label if any(nodes.values()) else None
        for node, data in nodes.items():
            if name is not None:
                self.labels[v] = self.number(data, name, "node", node)
            v += 1

        name = self.edge_label
        if name is not None and not _any_edge_data(adjacency, parallel):
            name = None
        self.places.reset(nodes)
        for node in nodes:
            neighbours = _plain(adjacency[node])
            if parallel:
                for other, data in neighbours.items():
                    for each in data.values():
                        self.add_arc(node, other, each, name)
            elif name is None and self.weight is None:
                for other in neighbours:  # merely fetching each edge's attributes is costly
                    self.add_arc(node, other, None, None)
            else:
                for other, data in neighbours.items():
                    self.add_arc(node, other, data, name)
            self.n_nodes += 1
            self.offsets[self.n_nodes] = self.n_arcs
        return 0

    cdef int add_arc(self, node, other, data, name) except -1:
        cdef Py_ssize_t t = self.n_arcs
        if t == self.targets.shape[0]:
            self.targets, self.arc_labels = grown(self.targets, t), grown(self.arc_labels, t)
            if self.weight is not None:
                self.weights = grown(self.weights, t)
        self.targets[t] = self.places.find(other)
        if name is not None:
            self.arc_labels[t] = self.number(data, name, "edge", (node, other))
        if self.weight is not None:
            self.weights[t] = _length(data, self.weight, (node, other))
        self.n_arcs += 1
        return 0

    cdef int32_t number(self, data, name, str kind, where) except -1:
        if name not in data:
            raise missing_attribute(data, name, kind, where, f"{kind}_label")
        label = data[name]
        try:
            return <int32_t>self.symbols[label] + 1
        except TypeError:
            raise ValueError(
                f"the label of {kind} {where!r} is a {type(label).__name__}, which isn't "
                "hashable; use a string, a number or a tuple"
            ) from None
        except ValueError as error:
            raise ValueError(f"{kind} {where!r}: {error}") from None


def missing_attribute(data, name, kind, where, parameter):
    """The error for a node or an edge whose attributes, `data`, lack the named one."""
    found = f"it has {', '.join(map(repr, data))}" if data else "it has none"
    ignore = "" if parameter == "node_attributes" else " (None does without)"
    return ValueError(
        f"{kind} {where!r} has no attribute {name!r} ({found}); "
        f"give every {kind} one, or set {parameter} to another name{ignore}"
    )


cdef double _length(data, name, edge) except -1:
    if name not in data:
        raise missing_attribute(data, name, "edge", edge, "weight")
    cdef double length
    try:
        length = data[name]
    except (TypeError, OverflowError):
        length = -1
    if not 0 <= length <= 1e290:  # so that no sum overflows
        raise ValueError(
            f"the {name!r} of edge {edge!r} is {data[name]!r}, "
            "but a length must be a number from 0 to 1e290"
        )
    return length


cdef bint _any_edge_data(dict adjacency, bint parallel) except -1:
    for neighbours in adjacency.values():
        for data in _plain(neighbours).values():
            if any(data.values()) if parallel else data:
                return True
    return False


cdef inline dict _plain(mapping):
    return mapping if type(mapping) is dict else dict(mapping)
