from libc.stdint cimport int32_t


cdef class Similarity:
    cdef const int32_t[::1] query_words, member_words
    # How many numbers of scratch space `weigh` needs.
    cdef Py_ssize_t n_scratch

    # Called before any `weigh`.
    cdef int prepare(self) except -1
    # The similarity of a query node, which has a word, to each of the given member nodes.
    cdef void weigh(self, Py_ssize_t node, const int32_t* members, Py_ssize_t count,
                    double* scratch, double* out) noexcept nogil
    cdef double pair(self, Py_ssize_t query_word, Py_ssize_t member_word) noexcept nogil
