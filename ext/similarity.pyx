"""How alike the labels of two nodes are, for the smoothed partial-tree kernel."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t

import numpy as np

cdef extern from * nogil:
    """
    #define LOOPS "similarity.h"
    #include "dispatch.h"
    """
    void cosines "DISPATCH(cosines)"(const double*, const double*, Py_ssize_t, Py_ssize_t, double,
                                     double*)


cdef class Similarity:
    """Compares the nodes of two forests by their words, which are numbers; -1 is no word."""

    def __init__(self, query_words, member_words):
        self.query_words, self.member_words = query_words, member_words

    cdef int prepare(self) except -1:
        return 0

    cdef void weigh(self, Py_ssize_t node, const int32_t* members, Py_ssize_t count,
                    double* scratch, double* out) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(count):
            out[i] = self.pair(self.query_words[node], self.member_words[members[i]])

    cdef double pair(self, Py_ssize_t query_word, Py_ssize_t member_word) noexcept nogil:
        return query_word == member_word


cdef class Listed(Similarity):
    """Similarities from a CSR matrix of words against words, with sorted indices."""

    cdef const int64_t[::1] starts, columns
    cdef const double[::1] values

    def __init__(self, query_words, member_words, starts, columns, values):
        super().__init__(query_words, member_words)
        self.starts, self.columns, self.values = starts, columns, values

    cdef double pair(self, Py_ssize_t query_word, Py_ssize_t member_word) noexcept nogil:
        cdef Py_ssize_t low = self.starts[query_word], high = self.starts[query_word + 1], middle
        while low < high:
            middle = (low + high) // 2
            if self.columns[middle] == member_word:
                return self.values[middle]
            if self.columns[middle] < member_word:
                low = middle + 1
            else:
                high = middle
        return 0


cdef class Cosines(Similarity):
    """Dot products of unit vectors, whose length is a multiple of 8; 0 below the threshold."""

    cdef const double[:, ::1] queries, members
    cdef double threshold

    def __init__(self, query_words, member_words, queries, members, double threshold):
        super().__init__(query_words, member_words)
        self.queries, self.members, self.threshold = queries, members, threshold

    cdef double pair(self, Py_ssize_t query_word, Py_ssize_t member_word) noexcept nogil:
        cdef double value
        cosines(&self.queries[query_word, 0], &self.members[member_word, 0], 1,
                self.members.shape[1], self.threshold, &value)
        return value


cdef class CosineRows(Cosines):
    """The same, computed for one query word against all the members' words at once.

    The rows of the words that recur are kept, the most frequent first, in `budget` bytes.
    """

    cdef Py_ssize_t budget
    cdef bint prepared
    cdef const double[:, ::1] kept
    cdef const int64_t[::1] places

    def __init__(self, query_words, member_words, queries, members, double threshold,
                 Py_ssize_t budget):
        super().__init__(query_words, member_words, queries, members, threshold)
        self.budget, self.n_scratch = budget, len(members)

    cdef int prepare(self) except -1:
        # Not done sooner, since a fitted model never asks for its index's own rows.
        if self.prepared:
            return 0
        words = np.asarray(self.query_words)
        counts = np.bincount(words[words >= 0], minlength=self.queries.shape[0])
        n_kept = min(np.count_nonzero(counts > 1), self.budget // (8 * self.n_scratch + 8))
        frequent = np.argsort(-counts, kind="stable")[:n_kept]
        places = np.full(len(counts), -1, dtype=np.int64)
        places[frequent] = np.arange(n_kept)
        cdef double[:, ::1] kept = np.empty((n_kept, self.n_scratch))
        cdef Py_ssize_t i
        for i in range(n_kept):
            PyErr_CheckSignals()
            self.fill(frequent[i], &kept[i, 0])
        if not self.prepared:  # numpy may have let another thread get here first
            self.kept, self.places, self.prepared = kept, places, True
        return 0

    cdef void fill(self, Py_ssize_t word, double* row) noexcept nogil:
        cosines(&self.queries[word, 0], &self.members[0, 0], self.members.shape[0],
                self.members.shape[1], self.threshold, row)

    cdef void weigh(self, Py_ssize_t node, const int32_t* members, Py_ssize_t count,
                    double* scratch, double* out) noexcept nogil:
        cdef Py_ssize_t i, word = self.query_words[node]
        cdef const int32_t* words = &self.member_words[0]
        cdef const double* row = scratch
        if self.places[word] >= 0:
            row = &self.kept[self.places[word], 0]
        else:
            self.fill(word, scratch)
        for i in range(count):
            out[i] = row[words[members[i]]]
