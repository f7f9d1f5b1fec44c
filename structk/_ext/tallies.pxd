from libc.stdint cimport int32_t, int64_t


cdef class Tally:
    cdef int32_t[::1] features
    cdef double[::1] counts
    cdef int64_t[::1] ends, place
    # The open row's entries are those from ends[n_rows] to `used`.
    cdef Py_ssize_t n_rows, used

    # Adds to a feature's count in the open row.
    cdef int add(self, int32_t feature, double amount) except -1 nogil
    cdef void end_row(self) noexcept nogil
