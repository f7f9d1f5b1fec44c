"""Exact counts of small connected induced subgraphs."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from structk._ext.graphs cimport Graphs
from structk._ext.rows cimport Pulse

import numpy as np

cdef enum:
    DONE = 128  # in a node's links: every subgraph that holds it is counted, or is being counted


def count_graphlets(Graphs graphs, int k, const int64_t[::1] shapes):
    """Each graph's count of each shape of k nodes, for k from 3 to 5.

    shapes[pattern] is a shape's number. Bit j (j - 1) / 2 + i of a pattern joins nodes i < j.
    """
    cdef Enumeration enumeration = Enumeration(graphs, k)
    cdef int64_t[:, ::1] counts = np.zeros((graphs.size, np.max(shapes) + 1), dtype=np.int64)
    # Hubs go first, which takes them out of all later subgraphs.
    owners = np.repeat(np.arange(graphs.size), np.diff(graphs.starts))
    cdef const Py_ssize_t[::1] roots = np.lexsort((-np.diff(graphs.offsets), owners))
    cdef Py_ssize_t g, i, pattern
    with nogil:
        for g in range(graphs.size):
            enumeration.offsets = &graphs.offsets[graphs.starts[g]]
            enumeration.links[: graphs.starts[g + 1] - graphs.starts[g]] = 0
            for i in range(graphs.starts[g], graphs.starts[g + 1]):
                enumeration.start_from(roots[i] - graphs.starts[g])
            for pattern in range(enumeration.counts.shape[0]):
                counts[g, shapes[pattern]] += enumeration.counts[pattern]
                enumeration.counts[pattern] = 0
    return np.asarray(counts)


@cython.final
cdef class Enumeration:
    """Grows each connected set of nodes once, as Wernicke's ESU does, but counts its last node.

    `border` lists the nodes next to the set, and `place` says where. The set grows only by nodes
    that come later in that list than its newest member. Bit i of `links` joins a node to member i.
    """

    cdef int k
    cdef const int64_t* offsets
    cdef const int32_t[::1] targets
    cdef int32_t[::1] border, place
    cdef uint8_t[::1] links
    cdef int64_t[::1] counts, waiting
    cdef Py_ssize_t work
    cdef Pulse pulse

    def __init__(self, Graphs graphs, int k):
        self.k, self.targets, self.pulse = k, graphs.targets, Pulse()
        self.border, self.place = np.zeros((2, graphs.most_nodes + 1), dtype=np.int32)
        self.links = np.zeros(graphs.most_nodes, dtype=np.uint8)
        self.counts = np.zeros(1 << k * (k - 1) // 2, dtype=np.int64)
        self.waiting = np.zeros(1 << k - 2, dtype=np.int64)

    cdef int start_from(self, int32_t root) except -1 nogil:
        self.links[root], self.place[root] = DONE, -1
        return self.grow(root, 0, 0, 0, 0)

    cdef int grow(self, int32_t node, int member, int pattern, Py_ssize_t first,
                  Py_ssize_t end) except -1 nogil:
        # Makes `node` the set's next member. This calls itself at most k - 3 deep.
        cdef Py_ssize_t t, i
        cdef int32_t v
        cdef int shift = member * (member + 1) // 2
        for t in range(self.offsets[node], self.offsets[node + 1]):
            v = self.targets[t]
            if self.links[v] == 0:
                self.border[end], self.place[v] = v, end
                end += 1
            self.links[v] |= 1 << member
        if member + 3 == self.k:
            self.finish(pattern, first, end)
        else:
            for i in range(first, end):
                v = self.border[i]
                self.grow(v, member + 1, pattern | self.links[v] << shift, i + 1, end)
        for t in range(self.offsets[node], self.offsets[node + 1]):
            self.links[self.targets[t]] &= ~(1 << member)
        return 0

    cdef int finish(self, int pattern, Py_ssize_t first, Py_ssize_t end) except -1 nogil:
        # The last two members. All that wait on the border are first counted as if they weren't
        # next to the last but one; a pass over its neighbours then puts that right.
        cdef int member = self.k - 2, bit = 1 << member, links
        cdef int shift = member * (member - 1) // 2, last_shift = member * (member + 1) // 2
        cdef int64_t* counts
        cdef Py_ssize_t i, t
        cdef int32_t node, v
        for i in range(first, end):
            self.waiting[self.links[self.border[i]]] += 1
        for i in range(first, end):
            node = self.border[i]
            self.waiting[self.links[node]] -= 1
            counts = &self.counts[pattern | self.links[node] << shift]
            for links in range(1, bit):
                counts[links << last_shift] += self.waiting[links]
            for t in range(self.offsets[node], self.offsets[node + 1]):
                v = self.targets[t]
                links = self.links[v]
                if links == 0:
                    counts[bit << last_shift] += 1
                elif self.place[v] > i:
                    counts[links << last_shift] -= 1
                    counts[(links | bit) << last_shift] += 1
            self.work += 1 + self.offsets[node + 1] - self.offsets[node]
        if self.work > 100_000:
            self.work = 0
            self.pulse.beat()
        return 0
