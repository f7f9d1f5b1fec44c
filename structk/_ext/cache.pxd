from libc.stdint cimport int32_t

from structk._ext.rows cimport Cursor, RowSource


cdef class Slots:
    cdef Py_ssize_t capacity, used, row_bytes
    cdef unsigned char[::1] arena
    cdef int32_t[::1] slot_of, row_in, older, newer

    # Row i's storage, now the most recently used, or NULL.
    cdef char* find(self, Py_ssize_t i) noexcept nogil
    # Storage for row i, taken from the least recently used row if none is free.
    cdef char* claim(self, Py_ssize_t i) noexcept nogil
    cdef char* _put_first(self, Py_ssize_t slot) noexcept nogil
    cdef void _unlink(self, Py_ssize_t slot) noexcept nogil


cdef class Hand:
    cdef Cursor cursor
    cdef double[::1] scratch
    cdef bint wide
    cdef int state
    cdef const Py_ssize_t* rows
    cdef char** targets
    cdef Py_ssize_t count, start, stop

    cdef int work(self, Hand job) except -1 nogil


cdef class RowCache:
    cdef readonly RowSource source
    cdef readonly bint wide  # whether rows are double, not float
    cdef readonly Py_ssize_t appetite  # the most rows that `load` takes
    cdef readonly list helpers
    cdef Slots slots
    cdef Hand hand
    cdef size_t[::1] helper_addresses, targets
    cdef Py_ssize_t[::1] loading
    cdef Py_ssize_t budget, n_helpers

    # Row i, computed if need be. It stays valid during the next three calls.
    cdef const void* get(self, Py_ssize_t i) except NULL nogil
    cdef bint holds(self, Py_ssize_t i) noexcept nogil
    # Computes distinct rows that the cache doesn't hold.
    cdef int load(self, const Py_ssize_t* rows, Py_ssize_t count) except -1 nogil
