"""The seam between structured problems and their solver: the most violating output."""

from libc.string cimport memcpy

import numpy as np


cdef class Totals:
    """A sparse vector being added up: dense values, and a list of those that were touched."""

    def __init__(self, Py_ssize_t size):
        self.values, self.listed = np.zeros(size), np.zeros(size, dtype=np.uint8)
        self.touched = np.empty(size, dtype=np.int32)

    cdef void clear(self) noexcept nogil:
        cdef Py_ssize_t t
        for t in range(self.n_touched):
            self.values[self.touched[t]], self.listed[self.touched[t]] = 0, False
        self.n_touched = 0


cdef class Oracle:
    """The examples of a problem. It owns scratch space, so it serves one thread."""

    def __init__(self, Py_ssize_t n_examples, Py_ssize_t n_weights):
        self.n_examples, self.n_weights, self.pulse = n_examples, n_weights, Pulse()

    cdef double violate(self, Py_ssize_t i, const double* w, Totals difference) except -1 nogil:
        with gil:
            raise NotImplementedError


cdef class Called(Oracle):
    """Asks a Python function of (i, weights) for a loss and a difference's indices and values."""

    cdef object function

    def __init__(self, function, Py_ssize_t n_examples, Py_ssize_t n_weights):
        super().__init__(n_examples, n_weights)
        self.function = function

    cdef double violate(self, Py_ssize_t i, const double* w, Totals difference) except -1 nogil:
        with gil:
            return self.call(i, w, difference)

    cdef double call(self, Py_ssize_t i, const double* w, Totals difference) except -1:
        weights = np.empty(self.n_weights)  # a copy, which the function may keep or spoil
        cdef double[::1] copy = weights
        memcpy(&copy[0], w, self.n_weights * sizeof(double))
        loss, indices, values = self.function(i, weights)
        cdef const int64_t[::1] features = np.ascontiguousarray(indices, dtype=np.int64)
        cdef const double[::1] amounts = np.ascontiguousarray(values, dtype=np.float64)
        cdef Py_ssize_t t
        for t in range(min(features.shape[0], amounts.shape[0])):
            if not 0 <= features[t] < self.n_weights:
                raise IndexError(f"feature {features[t]} lies outside the weights")
            difference.add(features[t], amounts[t])
        return loss


cdef class Decoder(Oracle):
    """A compiled problem, whose outputs are runs of codes, at most `longest` of them.

    `truth` has each example's true codes, or is None.
    """

    def __init__(self, Py_ssize_t n_examples, Py_ssize_t n_weights, Py_ssize_t longest, truth):
        super().__init__(n_examples, n_weights)
        self.found, self.has_truth = np.empty(longest + 1, dtype=np.int32), truth is not None
        if self.has_truth:
            self.truth = np.concatenate([*truth, [0]]).astype(np.int32)
            self.truth_starts = np.cumsum([0, *map(len, truth)], dtype=np.int64)

    cdef Py_ssize_t search(self, Py_ssize_t i, const double* w, bint with_loss) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef void count(self, Py_ssize_t i, const int32_t* codes, Py_ssize_t n, double sign,
                    Totals totals) noexcept nogil:
        pass

    cdef double loss(self, Py_ssize_t i, Py_ssize_t n) noexcept nogil:
        return 0

    cdef double violate(self, Py_ssize_t i, const double* w, Totals difference) except -1 nogil:
        cdef Py_ssize_t n = self.search(i, w, True), first = self.truth_starts[i]
        self.count(i, &self.truth[first], self.truth_starts[i + 1] - first, 1, difference)
        self.count(i, &self.found[0], n, -1, difference)
        return self.loss(i, n)

    def decode(self, Py_ssize_t i, const double[::1] weights):
        """The codes of example i's best output; with the loss added, if the truth is known."""
        if not (0 <= i < self.n_examples and weights.shape[0] == self.n_weights):
            raise IndexError("the example or the weights don't fit the decoder")
        cdef Py_ssize_t n
        with nogil:
            n = self.search(i, &weights[0], self.has_truth)
        return np.asarray(self.found)[:n].tolist()

    def features(self, Py_ssize_t i):
        """The joint features of example i and its true output."""
        if not (0 <= i < self.n_examples and self.has_truth):
            raise IndexError("the decoder has no such output")
        cdef Totals totals = Totals(self.n_weights)
        cdef Py_ssize_t first = self.truth_starts[i]
        self.count(i, &self.truth[first], self.truth_starts[i + 1] - first, 1, totals)
        return np.asarray(totals.values)
