from libc.stdint cimport int32_t, int64_t, uint8_t

from structk._ext.rows cimport Pulse


cdef class Totals:
    cdef double[::1] values
    cdef uint8_t[::1] listed
    cdef int32_t[::1] touched
    cdef Py_ssize_t n_touched

    cdef inline void add(self, Py_ssize_t feature, double value) noexcept nogil:
        if not self.listed[feature]:
            self.listed[feature] = True
            self.touched[self.n_touched] = <int32_t>feature
            self.n_touched += 1
        self.values[feature] += value

    cdef void clear(self) noexcept nogil


cdef class Oracle:
    cdef readonly Py_ssize_t n_examples, n_weights
    cdef Pulse pulse

    # Finds example i's output of greatest score plus loss. Adds the true output's features less
    # that one's to `difference`, and returns its loss.
    cdef double violate(self, Py_ssize_t i, const double* w, Totals difference) except -1 nogil


cdef class Decoder(Oracle):
    cdef bint has_truth
    cdef const int32_t[::1] truth
    cdef const int64_t[::1] truth_starts
    cdef int32_t[::1] found

    # Puts the codes of the best output in `found`, and returns their number: 0 if there is none.
    cdef Py_ssize_t search(self, Py_ssize_t i, const double* w, bint with_loss) except -1 nogil
    # Adds an output's features, times `sign`.
    cdef void count(self, Py_ssize_t i, const int32_t* codes, Py_ssize_t n, double sign,
                    Totals totals) noexcept nogil
    # The loss of the output that a search with the loss has just found.
    cdef double loss(self, Py_ssize_t i, Py_ssize_t n) noexcept nogil
