"""Counts of shortest paths: by their ends and length, and by the nodes that they pass."""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from structk._ext.graphs cimport Graphs
from structk._ext.keys cimport KeyTable
from structk._ext.searches cimport Search
from structk._ext.tallies cimport Tally

import numpy as np

from structk.errors import ItemError


cdef struct Path:
    int32_t source_label, target_label
    double length


def count_paths(Graphs graphs, KeyTable table, bint weighted, bint by_node):
    """For each graph, or each source node, the count of each `Path` over ordered pairs of nodes."""
    cdef Search search = Search(graphs)
    cdef Tally tally = Tally(graphs.labels.shape[0] if by_node else graphs.size)
    cdef Py_ssize_t n_labels = np.max(graphs.labels, initial=0) + 1, n_met, g, i, j
    # The nodes at one distance are counted by label first, to save look-ups in the table.
    cdef int32_t[::1] counts = np.zeros(n_labels, dtype=np.int32)
    cdef int32_t[::1] met = np.empty(n_labels + 1, dtype=np.int32)
    cdef const int32_t* labels
    cdef int32_t source, label
    cdef Path path
    with nogil:
        for g in range(graphs.size):
            labels = &graphs.labels[graphs.starts[g]]
            for source in range(graphs.starts[g + 1] - graphs.starts[g]):
                if weighted:
                    search.by_weight(g, source)
                else:
                    search.by_hops(g, source, INT32_MAX)
                path.source_label, i = labels[source], 1
                while i < search.n_reached:
                    path.length, n_met = _length(search, i, weighted), 0
                    while i < search.n_reached and _length(search, i, weighted) == path.length:
                        label = labels[search.order[i]]
                        met[n_met] = label
                        n_met += counts[label] == 0
                        counts[label] += 1
                        i += 1
                    for j in range(n_met):
                        path.target_label = met[j]
                        tally.add(table.add(&path, sizeof(Path)), counts[met[j]])
                        counts[met[j]] = 0
                if by_node:
                    tally.end_row()
            if not by_node:
                tally.end_row()
    return tally.matrix(len(table))


cdef inline double _length(Search search, Py_ssize_t i, bint weighted) noexcept nogil:
    # The distance of the i-th node reached. Of a sum's 53 significant bits, 32 are kept.
    if not weighted:
        return search.hops[search.order[i]]
    cdef double length = search.lengths[search.order[i]]
    cdef uint64_t bits
    memcpy(&bits, &length, 8)
    bits = (bits + (1 << 20)) >> 21 << 21
    memcpy(&length, &bits, 8)
    return length


def count_visits(Graphs graphs, KeyTable table, int64_t most_cells):
    """For each node, how many shortest paths of h hops have it at position p, keyed by (h, p).

    A graph's nodes times its pairs (h, p) may come to `most_cells` at most.
    """
    cdef Search search = Search(graphs)
    cdef Tally tally = Tally(graphs.labels.shape[0])
    cdef Py_ssize_t g, n, depth, v, cell
    cdef double[:, ::1] visits, onward
    cdef double[::1] ways = np.empty(graphs.most_nodes)
    cdef int32_t[::1] features
    for g in range(graphs.size):
        n, depth = graphs.starts[g + 1] - graphs.starts[g], 1
        for v in range(n):
            search.by_hops(g, v, INT32_MAX)
            depth = max(depth, search.hops[search.order[search.n_reached - 1]] + 1)
            if n * depth * (depth + 1) // 2 > most_cells:
                raise ItemError(
                    g,
                    f"with {n:,} nodes and shortest paths of {depth - 1:,} hops or more, it is "
                    "too large for GraphHopper; use WeisfeilerLehman",
                )
        cells = np.ascontiguousarray(np.transpose(np.tril_indices(depth)), dtype=np.int32)
        features = table.add_rows(cells)
        visits, onward = np.zeros((n, len(cells))), np.empty((n, depth))
        with nogil:
            for v in range(n):
                search.by_hops(g, v, INT32_MAX)
                _add_visits(search, g, ways, onward, visits)
            for v in range(n):
                for cell in range(visits.shape[1]):
                    if visits[v, cell]:
                        tally.add(features[cell], visits[v, cell])
                tally.end_row()
    return tally.matrix(len(table))


cdef int _add_visits(Search search, Py_ssize_t g, double[::1] ways, double[:, ::1] onward,
                     double[:, ::1] visits) except -1 nogil:
    # Of the shortest paths from the search's source, ways[v] end at v, and each of those
    # continues in onward[v, h] ways to one of h hops in all.
    cdef const int64_t* offsets = &search.graphs.offsets[search.graphs.starts[g]]
    cdef const int32_t* targets = &search.graphs.targets[0]
    cdef Py_ssize_t depth = search.hops[search.order[search.n_reached - 1]] + 1, i, t, h, v, p
    for i in range(search.n_reached):
        ways[search.order[i]] = i == 0
    for i in range(search.n_reached):
        v = search.order[i]
        for t in range(offsets[v], offsets[v + 1]):
            if search.hops[targets[t]] == search.hops[v] + 1:
                ways[targets[t]] += ways[v]
    for i in range(search.n_reached - 1, -1, -1):
        v = search.order[i]
        p = search.hops[v]
        memset(&onward[v, p], 0, (depth - p) * sizeof(double))
        onward[v, p] = 1
        for t in range(offsets[v], offsets[v + 1]):
            if search.hops[targets[t]] == p + 1:
                for h in range(p + 1, depth):
                    onward[v, h] += onward[targets[t], h]
        for h in range(p, depth):
            if onward[v, h] == 0:
                break
            visits[v, h * (h + 1) // 2 + p] += ways[v] * onward[v, h]
    return search.spend(search.n_reached * depth)
