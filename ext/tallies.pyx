"""A sparse matrix of counts that is built as they are found, for occurrences too many to list."""

cimport cython
from libc.stdint cimport int32_t

import numpy as np
from scipy import sparse


@cython.final
cdef class Tally:
    """Fills `n_rows` rows, one after the other."""

    def __init__(self, Py_ssize_t n_rows):
        self.features, self.counts = np.empty(64, dtype=np.int32), np.empty(64)
        self.ends = np.zeros(n_rows + 1, dtype=np.int64)
        self.place = np.zeros(64, dtype=np.int64)  # one past each feature's latest entry

    cdef int add(self, int32_t feature, double amount) except -1 nogil:
        if feature >= self.place.shape[0]:
            with gil:
                self.place = grown(self.place, feature)
        if self.place[feature] > self.ends[self.n_rows]:
            self.counts[self.place[feature] - 1] += amount
            return 0
        if self.used == self.counts.shape[0]:
            with gil:
                self.features = grown(self.features, self.used)
                self.counts = grown(self.counts, self.used)
        self.features[self.used], self.counts[self.used] = feature, amount
        self.used += 1
        self.place[feature] = self.used
        return 0

    cdef void end_row(self) noexcept nogil:
        self.n_rows += 1
        self.ends[self.n_rows] = self.used

    def matrix(self, Py_ssize_t n_features):
        ends = np.asarray(self.ends, dtype=np.int32 if self.used < 2**31 else np.int64)
        arrays = np.array(self.counts[: self.used]), np.array(self.features[: self.used]), ends
        return sparse.csr_array(arrays, shape=(len(ends) - 1, n_features))


def grown(values, Py_ssize_t needed):
    """A copy of an array with zeros appended, twice as long as is needed."""
    values = np.asarray(values)
    longer = np.zeros(2 * needed, dtype=values.dtype)
    longer[: len(values)] = values
    return longer
