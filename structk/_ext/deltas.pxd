from libc.stdint cimport int32_t, int64_t, uint32_t

from structk._ext.forest cimport Forest, Groups
from structk._ext.rows cimport Pulse
from structk._ext.similarity cimport Similarity


cdef class Rule:
    cdef bint partial
    cdef double decay, depth_decay, terminal_factor
    cdef Py_ssize_t cap


cdef struct Room:
    double* values
    Py_ssize_t size, used


cdef struct Held:
    Py_ssize_t offset
    uint32_t first, count


cdef class Matcher:
    cdef Rule rule
    cdef Forest queries
    cdef const int32_t[::1] keys
    cdef Groups groups
    cdef Similarity similarity
    cdef Pulse pulse
    cdef double[::1] scratch
    cdef Room[2] stacks
    cdef Held* held
    cdef void* spans
    # After `match`: for each slot, the sum of its Deltas against all the query's nodes; the keys
    # of the groups where that isn't 0; and for each key, how many slots were computed.
    cdef double[::1] totals
    cdef int32_t[::1] touched, reach
    cdef Py_ssize_t n_touched
    # If set, `match` gives each node the sum of its Deltas times the slots' weights.
    cdef const double* weights
    cdef double* shares

    cdef int match(self, Py_ssize_t tree, int64_t before) except -1 nogil
    cdef void clear(self) noexcept nogil
    cdef void _compute(self, Py_ssize_t node, Py_ssize_t key, Py_ssize_t n_blocks,
                       double* out) noexcept nogil
    cdef double _steps(self, Py_ssize_t node, Py_ssize_t key, Py_ssize_t n_blocks) noexcept nogil
    cdef int check_cost(self, Py_ssize_t tree) except -1 nogil
