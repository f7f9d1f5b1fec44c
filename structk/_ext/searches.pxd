from libc.stdint cimport int32_t

from structk._ext.graphs cimport Graphs
from structk._ext.rows cimport Pulse


cdef struct Lead:
    double length
    int32_t node


cdef class Search:
    cdef Graphs graphs
    cdef Pulse pulse
    # The last search reached order[0 : n_reached], nearest first. Other nodes have -1 hops.
    cdef int32_t[::1] order, hops
    cdef double[::1] lengths
    cdef Py_ssize_t n_reached, work
    cdef Lead* heap

    # Finds `hops` from a node of graph g, up to `most_hops`.
    cdef int by_hops(self, Py_ssize_t g, int32_t source, int32_t most_hops) except -1 nogil
    # Finds `lengths`, the least sums of weights.
    cdef int by_weight(self, Py_ssize_t g, int32_t source) except -1 nogil
    # Counts steps of work, so as to answer Ctrl-C without reading the clock at each search.
    cdef int spend(self, Py_ssize_t steps) except -1 nogil
    cdef void _forget(self) noexcept nogil
