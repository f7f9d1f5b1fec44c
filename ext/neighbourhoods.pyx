"""Pairs of rooted neighbourhoods, the features of NSPDK."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t

from structk._ext.graphs cimport Graphs, sort_words
from structk._ext.keys cimport KeyTable
from structk._ext.searches cimport Search
from structk._ext.tallies cimport Tally

import numpy as np

from structk.errors import ItemError


cdef struct Pair:
    int32_t radius, distance, first, second  # first <= second, both numbers of neighbourhoods


def count_pairs(Graphs graphs, int32_t radius, int32_t distance, KeyTable parts, KeyTable table,
                Py_ssize_t most_nodes):
    """Each graph's counts of each `Pair`, scaled to length 1 within each radius and distance.

    A neighbourhood is numbered in `parts` by a key of 64-bit words, the first its root's label.
    """
    cdef Search search = Search(graphs)
    cdef Encoder encoder = Encoder(search, parts, min(most_nodes, graphs.most_nodes))
    cdef Tally tally = Tally(graphs.size)
    cdef int32_t[:, ::1] codes = np.empty((graphs.most_nodes, radius + 1), dtype=np.int32)
    cdef double[:, ::1] squares = np.empty((radius + 1, distance + 1))
    cdef Py_ssize_t g, n, i, size, inner
    cdef int32_t u, v, r
    cdef Pair pair
    with nogil:
        for g in range(graphs.size):
            n = graphs.starts[g + 1] - graphs.starts[g]
            for u in range(n):
                search.by_hops(g, u, radius)
                if search.n_reached > most_nodes:
                    with gil:
                        raise ItemError(
                            g,
                            f"a node has {search.n_reached:,} nodes within radius {radius}, and "
                            f"the limit is {most_nodes:,}; lower the radius, or use "
                            "WeisfeilerLehman",
                        )
                size = 0
                for r in range(radius + 1):
                    inner = size
                    while size < search.n_reached and search.hops[search.order[size]] == r:
                        size += 1
                    codes[u, r] = encoder.encode(g, size) if size > inner else codes[u, r - 1]
            for u in range(n):
                search.by_hops(g, u, distance)
                for i in range(search.n_reached):
                    v = search.order[i]
                    if v < u:
                        continue
                    for r in range(radius + 1):
                        pair.radius, pair.distance = r, search.hops[v]
                        pair.first = min(codes[u, r], codes[v, r])
                        pair.second = max(codes[u, r], codes[v, r])
                        tally.add(table.add(&pair, sizeof(Pair)), 1)
            _normalize_blocks(tally, table, squares)
            tally.end_row()
    return tally.matrix(len(table))


cdef void _normalize_blocks(Tally tally, KeyTable table, double[:, ::1] squares) noexcept nogil:
    # The kernel is over ordered pairs. There c unordered ones are two counts of c if their
    # neighbourhoods differ, and one of 2 c if not: in squares, half as much in the first case.
    cdef Py_ssize_t t, n_bytes
    cdef const Pair* pair
    squares[:, :] = 0
    for t in range(tally.ends[tally.n_rows], tally.used):
        pair = <const Pair*>table.key(tally.features[t], &n_bytes)
        tally.counts[t] *= tally.counts[t] * (2 if pair.first == pair.second else 1)
        squares[pair.radius, pair.distance] += tally.counts[t]
    for t in range(tally.ends[tally.n_rows], tally.used):
        pair = <const Pair*>table.key(tally.features[t], &n_bytes)
        tally.counts[t] = sqrt(tally.counts[t] / squares[pair.radius, pair.distance])


@cython.final
cdef class Encoder:
    """Numbers the subgraph on the first nodes that a search reached, by Costa and De Grave's code.

    A node is described by its distance from the root, and the multiset of (distance, label) of
    all nodes, with distances taken inside the subgraph. The code is the multiset of edges,
    each being its label and the descriptions of its ends.
    """

    cdef Search search
    cdef Graphs graphs
    cdef KeyTable parts
    cdef int32_t[::1] place, targets, arc_labels, queue, hops, descriptions
    cdef int64_t[::1] offsets, by_label, level_ends, key

    def __init__(self, Search search, KeyTable parts, Py_ssize_t most_nodes):
        self.search, self.graphs, self.parts = search, search.graphs, parts
        cdef Py_ssize_t most_arcs = self.graphs.most_arcs
        self.place = np.full(self.graphs.most_nodes, -1, dtype=np.int32)
        self.targets, self.arc_labels = np.empty((2, most_arcs + 1), dtype=np.int32)
        self.queue, self.hops, self.descriptions = np.empty((3, most_nodes + 1), dtype=np.int32)
        self.offsets, self.by_label, self.level_ends = np.zeros((3, most_nodes + 1), dtype=np.int64)
        self.key = np.empty(max(most_nodes, most_arcs) + 1, dtype=np.int64)

    cdef int32_t encode(self, Py_ssize_t g, Py_ssize_t size) except -1 nogil:
        cdef Py_ssize_t u, t, length = 1
        cdef int64_t a, b
        cdef int64_t[2] edge
        self.cut_out(g, size)
        if self.offsets[size]:
            for u in range(size):
                self.descriptions[u] = self.describe(u, size)
        for u in range(size):
            for t in range(self.offsets[u], self.offsets[u + 1]):
                if self.targets[t] < u:
                    continue
                a, b = self.descriptions[u], self.descriptions[self.targets[t]]
                edge[0], edge[1] = min(a, b) << 32 | max(a, b), self.arc_labels[t]
                self.key[length] = ~self.parts.add(edge, sizeof(edge)) if edge[1] else edge[0]
                length += 1
        self.key[0] = self.graphs.labels[self.graphs.starts[g] + self.search.order[0]]
        sort_words(&self.key[1], length - 1)
        self.search.spend(size * self.offsets[size])
        return self.parts.add(&self.key[0], length * sizeof(int64_t))

    cdef void cut_out(self, Py_ssize_t g, Py_ssize_t size) noexcept nogil:
        # Copies the subgraph, its nodes numbered in the search's order.
        cdef Py_ssize_t u, v, t, used = 0
        for u in range(size):
            self.place[self.search.order[u]] = u
        for u in range(size):
            v = self.graphs.starts[g] + self.search.order[u]
            self.by_label[u] = <int64_t>self.graphs.labels[v] << 32 | u
            for t in range(self.graphs.offsets[v], self.graphs.offsets[v + 1]):
                self.targets[used] = self.place[self.graphs.targets[t]]
                self.arc_labels[used] = self.graphs.arc_labels[t]
                used += self.targets[used] >= 0
            self.offsets[u + 1] = used
        for u in range(size):
            self.place[self.search.order[u]] = -1
        sort_words(&self.by_label[0], size)

    cdef int32_t describe(self, Py_ssize_t u, Py_ssize_t size) except -1 nogil:
        cdef int32_t* hops = &self.hops[0]
        cdef int32_t* queue = &self.queue[0]
        cdef Py_ssize_t head = 0, tail = 1, i, t
        cdef int32_t v, w, further, known
        for i in range(size):
            hops[i] = -1
        queue[0], hops[u] = u, 0
        while tail < size:  # the subgraph is connected through its root
            v = queue[head]
            head += 1
            further = hops[v] + 1
            for t in range(self.offsets[v], self.offsets[v + 1]):
                w = self.targets[t]
                known = hops[w]
                queue[tail], hops[w] = w, <int32_t>min(<unsigned int>known, <unsigned int>further)
                tail += known < 0
        # Dealing the nodes to their levels in order of label sorts them by (distance, label).
        for i in range(size):
            self.level_ends[hops[queue[i]]] = i + 1
        for i in range(size):
            further = hops[<int32_t>self.by_label[i]]
            self.key[self.level_ends[further]] = <int64_t>further << 32 | self.by_label[i] >> 32
            self.level_ends[further] -= 1
        self.key[0] = hops[0]
        return self.parts.add(&self.key[0], (size + 1) * sizeof(int64_t))
