"""Shortest paths from one node: breadth first, or by Dijkstra's algorithm."""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free, malloc

from structk._ext.graphs cimport Graphs
from structk._ext.rows cimport Pulse

import numpy as np

cdef enum:
    UNSEEN = -1
    SEEN = -2


@cython.final
cdef class Search:
    """Scratch space for searches, each of which costs only as much as it reaches."""

    def __cinit__(self, Graphs graphs):
        self.graphs, self.pulse = graphs, Pulse()
        self.order = np.empty(graphs.most_nodes + 1, dtype=np.int32)
        self.hops = np.full(graphs.most_nodes, UNSEEN, dtype=np.int32)
        self.lengths = np.empty(graphs.most_nodes)
        self.heap = <Lead*>malloc((graphs.most_arcs + 1) * sizeof(Lead))
        if self.heap == NULL:
            raise MemoryError

    def __dealloc__(self):
        free(self.heap)

    cdef int by_hops(self, Py_ssize_t g, int32_t source, int32_t most_hops) except -1 nogil:
        cdef const int64_t* offsets = &self.graphs.offsets[self.graphs.starts[g]]
        cdef const int32_t* targets = &self.graphs.targets[0]
        cdef int32_t* order = &self.order[0]
        cdef int32_t* hops = &self.hops[0]
        cdef Py_ssize_t n = self.graphs.starts[g + 1] - self.graphs.starts[g]
        cdef Py_ssize_t head = 0, tail = 1, steps = 1, t
        cdef int32_t v, w, further, known
        self._forget()
        order[0], hops[source] = source, 0
        while head < tail < n and hops[order[head]] < most_hops:
            v = order[head]
            head += 1
            further = hops[v] + 1
            steps += offsets[v + 1] - offsets[v]
            for t in range(offsets[v], offsets[v + 1]):
                # Whether a node is new can't be predicted, so nothing here branches on it.
                w = targets[t]
                known = hops[w]
                order[tail], hops[w] = w, <int32_t>min(<unsigned int>known, <unsigned int>further)
                tail += known == UNSEEN
        self.n_reached = tail
        return self.spend(steps)

    cdef int by_weight(self, Py_ssize_t g, int32_t source) except -1 nogil:
        cdef const int64_t* offsets = &self.graphs.offsets[self.graphs.starts[g]]
        cdef Py_ssize_t n_leads = 1, steps = 1, t
        cdef int32_t v, w
        cdef double length
        self._forget()
        self.lengths[source], self.heap[0] = 0, Lead(0, source)
        while n_leads:
            v = _pop(self.heap, n_leads)
            n_leads -= 1
            if self.hops[v] == 0:
                continue
            self.order[self.n_reached], self.hops[v] = v, 0
            self.n_reached += 1
            steps += offsets[v + 1] - offsets[v]
            for t in range(offsets[v], offsets[v + 1]):
                w, length = self.graphs.targets[t], self.lengths[v] + self.graphs.weights[t]
                if self.hops[w] == UNSEEN or length < self.lengths[w]:
                    self.lengths[w], self.hops[w] = length, SEEN
                    _sift_up(self.heap, n_leads, Lead(length, w))
                    n_leads += 1
        return self.spend(steps)

    cdef int spend(self, Py_ssize_t steps) except -1 nogil:
        self.work += steps
        if self.work > 100_000:
            self.work = 0
            self.pulse.beat()
        return 0

    cdef void _forget(self) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.n_reached):
            self.hops[self.order[i]] = UNSEEN
        self.n_reached = 0


cdef inline void _sift_up(Lead* heap, Py_ssize_t at, Lead lead) noexcept nogil:
    while at and heap[(at - 1) // 2].length > lead.length:
        heap[at] = heap[(at - 1) // 2]
        at = (at - 1) // 2
    heap[at] = lead


cdef inline int32_t _pop(Lead* heap, Py_ssize_t size) noexcept nogil:
    cdef int32_t nearest = heap[0].node
    cdef Py_ssize_t at = 0, child = 1
    while child < size - 1:
        child += heap[child + 1].length < heap[child].length and child + 1 < size - 1
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    _sift_up(heap, at, heap[size - 1])
    return nearest
