"""The sparse engine: dot products of sparse feature vectors, a row at a time."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t
from libc.string cimport memset

from structk._ext.rows cimport Cursor, RowSource

import threading

import numpy as np

cdef extern from * nogil:
    """
    #define LOOPS "sparse.h"
    #include "dispatch.h"
    """
    const int SPAN
    void add_counts "DISPATCH(add_counts)"(const uint8_t**, const uint16_t*, Py_ssize_t, bint,
                                           Py_ssize_t, double*)
    void add_bytes "DISPATCH(add_bytes)"(const uint8_t*, double, bint, Py_ssize_t, double*)
    void add_reals "DISPATCH(add_reals)"(const double*, double, bint, Py_ssize_t, double*)

cdef enum:
    LISTED, BYTES, REALS  # how a feature's values over the items are stored
    # A dense row beats a list once one item in so many has the feature.
    BYTES_FROM = 24
    REALS_FROM = 4
    SUM_LIMIT = 65535


def tally(const int32_t[::1] features, const int64_t[::1] offsets, Py_ssize_t n_features):
    """Counts item i's occurrences, features[offsets[i] : offsets[i + 1]], leaving out negatives.

    Returns the (data, indices, indptr) of a CSR matrix, in order of first occurrence.
    """
    cdef Py_ssize_t n = offsets.shape[0] - 1, i, t, used = 0
    data, indices = np.empty(features.shape[0]), np.empty(features.shape[0], dtype=np.int32)
    cdef double[::1] counts = data
    cdef int32_t[::1] found = indices
    cdef int64_t[::1] ends = np.zeros(n + 1, dtype=np.int64)
    cdef int64_t[::1] place = np.zeros(n_features, dtype=np.int64)  # one past its latest entry
    cdef int32_t feature
    with nogil:
        for i in range(n):
            for t in range(offsets[i], offsets[i + 1]):
                feature = features[t]
                if feature < 0:
                    continue
                if place[feature] > ends[i]:
                    counts[place[feature] - 1] += 1
                else:
                    counts[used], found[used] = 1, feature
                    used += 1
                    place[feature] = used
            ends[i + 1] = used
    return data[:used], indices[:used], np.asarray(ends)


cdef class Vectors:
    """A CSR matrix without repeated entries, in the types that the loops read."""

    cdef readonly object matrix
    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] features
    cdef const double[::1] values
    cdef Py_ssize_t size

    def __init__(self, matrix):
        self.matrix, self.size = matrix, matrix.shape[0]
        self.offsets = np.ascontiguousarray(matrix.indptr, dtype=np.int64)
        self.features = np.ascontiguousarray(matrix.indices, dtype=np.int32)
        self.values = np.ascontiguousarray(matrix.data, dtype=np.float64)

    def self_products(self, bint minimum=False):
        cdef double[::1] totals = np.zeros(self.size)
        cdef Py_ssize_t i, t
        with nogil:
            for i in range(self.size):
                for t in range(self.offsets[i], self.offsets[i + 1]):
                    totals[i] += self.values[t] if minimum else self.values[t] * self.values[t]
        return np.asarray(totals)


cdef class Postings:
    """For each feature, its value in each item: as a list, or as a dense row if it is frequent.

    A row of bytes leaves the few values that no byte holds to the list.
    All are made for the first cursor, since explicit features and folded scorers need none.
    """

    cdef Vectors items
    cdef object lock
    cdef bint ready
    cdef Py_ssize_t n_features
    cdef const uint8_t[::1] storage
    cdef int64_t[::1] place  # the start of a feature's list
    cdef int32_t[::1] row, length, listed_items
    cdef uint8_t[::1] largest  # in a feature's row of bytes
    cdef double[::1] listed_values
    cdef uint8_t[:, ::1] counts
    cdef double[:, ::1] reals

    def __init__(self, Vectors items):
        self.items, self.n_features = items, items.matrix.shape[1]
        self.lock = threading.Lock()

    cdef int prepare(self) except -1:
        if not self.ready:
            with self.lock:
                if not self.ready:
                    self.build(self.items)
                    self.ready = True
        return 0

    cdef int build(self, Vectors items) except -1:
        self.length = np.zeros(self.n_features, dtype=np.int32)
        self.largest = np.zeros(self.n_features, dtype=np.uint8)
        misfits = np.zeros(self.n_features, dtype=np.int32)
        self.survey(misfits)

        length = np.asarray(self.length, dtype=np.int64)
        as_bytes = (length - misfits) * BYTES_FROM > items.size + SPAN
        as_bytes &= misfits <= items.size // REALS_FROM
        as_reals = ~as_bytes & (length * REALS_FROM > items.size)
        length[as_bytes], length[as_reals] = misfits[as_bytes], 0
        self.place = np.cumsum(length) - length
        row = np.zeros(self.n_features, dtype=np.int32)
        row[as_bytes], row[as_reals] = np.arange(as_bytes.sum()), np.arange(as_reals.sum())
        self.row = row
        self.storage = (as_bytes * BYTES + as_reals * REALS).astype(np.uint8)
        self.counts = np.zeros((as_bytes.sum(), items.size + SPAN), dtype=np.uint8)
        self.reals = np.zeros((as_reals.sum(), items.size))
        self.listed_items = np.empty(length.sum(), dtype=np.int32)
        self.listed_values = np.empty(length.sum())
        self.length[:] = 0
        with nogil:
            self.distribute()
        return 0

    cdef void survey(self, int32_t[::1] misfits) noexcept nogil:
        cdef Py_ssize_t t, f
        cdef double value
        for t in range(self.items.offsets[self.items.size]):
            f, value = self.items.features[t], self.items.values[t]
            self.length[f] += 1
            if _is_count(value, 255):
                self.largest[f] = max(self.largest[f], <uint8_t>value)
            else:
                misfits[f] += 1

    cdef void distribute(self) noexcept nogil:
        cdef Py_ssize_t i, t, f, at
        for i in range(self.items.size):
            for t in range(self.items.offsets[i], self.items.offsets[i + 1]):
                f = self.items.features[t]
                if self.storage[f] == BYTES and _is_count(self.items.values[t], 255):
                    self.counts[self.row[f], i] = <uint8_t>self.items.values[t]
                elif self.storage[f] == REALS:
                    self.reals[self.row[f], i] = self.items.values[t]
                else:
                    at = self.place[f] + self.length[f]
                    self.listed_items[at], self.listed_values[at] = i, self.items.values[t]
                    self.length[f] += 1


cdef inline bint _is_count(double value, double limit) noexcept nogil:
    return 0 <= value <= limit and value == <int32_t>value


cdef class SparseRows(RowSource):
    """Dot products of queries with indexed items; with `minimum`, sums of the smaller values.

    A query's features beyond those of the index count in its own diagonal value alone.
    """

    cdef Vectors queries
    cdef Postings postings
    cdef bint minimum

    def __init__(self, Vectors queries, Postings postings, bint minimum=False, diagonal=None):
        if diagonal is None:
            diagonal = queries.self_products(minimum)
        super().__init__(diagonal, postings.items.size, 1, True)
        self.queries, self.postings, self.minimum = queries, postings, minimum

    def cursor(self):
        self.postings.prepare()
        return SparseCursor(self)

    def _take(self, rows, columns):
        postings = Postings(Vectors(self.postings.items.matrix[columns]))
        queries = Vectors(self.queries.matrix[rows])
        return SparseRows(queries, postings, self.minimum, self.diagonal[rows])


cdef class SparseCursor(Cursor):
    cdef Vectors queries
    cdef Postings index
    cdef bint minimum
    cdef size_t[::1] term_rows
    cdef uint16_t[::1] term_weights

    def __init__(self, SparseRows source):
        self.queries, self.index, self.minimum = source.queries, source.postings, source.minimum
        self.term_rows = np.empty(self.index.counts.shape[0] + 1, dtype=np.uintp)
        self.term_weights = np.empty(self.index.counts.shape[0] + 1, dtype=np.uint16)

    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil:
        # Small whole numbers are put aside as terms and summed in 16 bits, as many as can't wrap.
        cdef const uint8_t** rows = <const uint8_t**>&self.term_rows[0]
        cdef uint16_t* weights = &self.term_weights[0]
        cdef Py_ssize_t n = stop - start, n_terms = 0, t, f
        cdef double value, bound, room = SUM_LIMIT
        memset(out, 0, n * sizeof(double))
        for t in range(self.queries.offsets[i], self.queries.offsets[i + 1]):
            f, value = self.queries.features[t], self.queries.values[t]
            if f >= self.index.n_features:
                continue
            if self.index.length[f]:
                self.add_list(f, value, start, stop, out)
            if self.index.storage[f] == LISTED:
                continue
            if self.index.storage[f] == REALS:
                add_reals(&self.index.reals[self.index.row[f], start], value, self.minimum, n,
                          out)
                continue
            bound = self.index.largest[f] * (1 if self.minimum else value)
            if bound > SUM_LIMIT or not _is_count(value, SUM_LIMIT):
                add_bytes(&self.index.counts[self.index.row[f], start], value, self.minimum, n,
                          out)
                continue
            if bound > room:
                add_counts(rows, weights, n_terms, self.minimum, n, out)
                n_terms, room = 0, SUM_LIMIT
            rows[n_terms] = &self.index.counts[self.index.row[f], start]
            weights[n_terms] = <uint16_t>value
            n_terms += 1
            room -= bound
        if n_terms:
            add_counts(rows, weights, n_terms, self.minimum, n, out)
        return 0

    cdef inline void add_list(self, Py_ssize_t f, double value, Py_ssize_t start, Py_ssize_t stop,
                              double* out) noexcept nogil:
        cdef const int32_t* items = &self.index.listed_items[self.index.place[f]]
        cdef const double* values = &self.index.listed_values[self.index.place[f]]
        cdef Py_ssize_t t = 0, length = self.index.length[f]
        cdef bint minimum = self.minimum
        while t < length and items[t] < start:
            t += 1
        while t < length and items[t] < stop:
            out[items[t] - start] += min(values[t], value) if minimum else values[t] * value
            t += 1


cdef class SparseDistances(RowSource):
    """Squared distances between sparse vectors with sorted indices, free of cancellation.

    They come from the dot products; those that might be below `near` are then summed exactly.
    """

    cdef SparseRows products
    cdef const double[::1] query_norms, item_norms
    cdef double near

    def __init__(self, SparseRows products, double near):
        super().__init__(np.zeros(products.n_rows), products.n_columns, 1, True)
        self.products, self.near = products, near
        self.query_norms = products.diagonal
        self.item_norms = products.postings.items.self_products()

    def cursor(self):
        return DistanceCursor(self)

    def _take(self, rows, columns):
        return SparseDistances(self.products._take(rows, columns), self.near)


cdef class DistanceCursor(Cursor):
    cdef SparseDistances source
    cdef SparseCursor products

    def __init__(self, SparseDistances source):
        self.source, self.products = source, source.products.cursor()

    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil:
        cdef Py_ssize_t j
        cdef double norms, distance
        self.products.fill(i, start, stop, out)
        for j in range(start, stop):
            norms = self.source.query_norms[i] + self.source.item_norms[j]
            distance = norms - 2 * out[j - start]
            if not distance > self.source.near + 1e-10 * norms:
                distance = _squared_distance(self.products.queries, i, self.products.index.items, j)
            out[j - start] = distance
        return 0


cdef double _squared_distance(Vectors xs, Py_ssize_t i, Vectors ys, Py_ssize_t j) noexcept nogil:
    cdef int64_t a = xs.offsets[i], a_end = xs.offsets[i + 1]
    cdef int64_t b = ys.offsets[j], b_end = ys.offsets[j + 1]
    cdef double total = 0, difference
    cdef bint from_x, from_y
    while a < a_end or b < b_end:
        from_x = b == b_end or (a < a_end and xs.features[a] <= ys.features[b])
        from_y = a == a_end or (b < b_end and ys.features[b] <= xs.features[a])
        difference = (xs.values[a] if from_x else 0) - (ys.values[b] if from_y else 0)
        total += difference * difference
        a += from_x
        b += from_y
    return total
