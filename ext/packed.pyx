"""Words of one length packed into bit planes, and tables over all DNA words of that length."""

cimport cython
from libc.math cimport floor, pow
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t
from libc.stdlib cimport llabs

from structk._ext.rows cimport Cursor, Pulse, RowSource

import numpy as np

cdef extern from * nogil:
    """
    #define LOOPS "packed.h"
    #include "dispatch.h"
    """
    double sum_near "DISPATCH(sum_near)"(const uint32_t*, const uint32_t*, Py_ssize_t, int,
                                         const uint16_t*, Py_ssize_t, int, const double*)
    void smooth_part "DISPATCH(smooth_part)"(double*, Py_ssize_t, Py_ssize_t, int, const double*)

cdef enum:
    PADDING = 8


@cython.final
cdef class Words:
    """Each item's words without an ambiguous letter. Bit t of plane p is bit p of letter t.

    With `both_strands`, a query's words also count as their reverse complements. Word i of an
    item's n weighs min(peak, floor(peak 2^(-|i - n // 2| / half_life) + 1)).
    """

    def __init__(self, const int32_t[::1] symbols, const int64_t[::1] offsets, int length,
                 int n_planes, bint both_strands, int peak=1, double half_life=1):
        if not (0 < length <= MOST_LETTERS and 2 <= n_planes <= MOST_PLANES and 0 < peak < 2**16):
            raise ValueError("the words don't fit their planes or weights")
        self.length, self.n_planes, self.both_strands = length, n_planes, both_strands
        self.weighted, self.n_items = peak > 1, offsets.shape[0] - 1
        room = np.maximum(np.diff(offsets) - (length - 1), 0).sum() + PADDING
        self.planes = np.zeros((n_planes, room), dtype=np.uint32)
        self.weights = np.ones(room, dtype=np.uint16)
        self.offsets = np.zeros(self.n_items + 1, dtype=np.int64)
        cdef uint32_t[MOST_PLANES] word
        cdef Py_ssize_t i, at, run, middle, used = 0
        cdef int p
        word[:] = [0, 0, 0, 0, 0, 0, 0, 0]
        with nogil:
            for i in range(self.n_items):
                run, middle = 0, (offsets[i] + offsets[i + 1] + length - 1) // 2
                for at in range(offsets[i], offsets[i + 1]):
                    run = 0 if symbols[at] < 0 else run + 1
                    for p in range(n_planes):
                        word[p] = word[p] >> 1 | <uint32_t>(symbols[at] >> p & 1) << (length - 1)
                    if run < length:
                        continue
                    for p in range(n_planes):
                        self.planes[p, used] = word[p]
                    if peak > 1:
                        self.weights[used] = <uint16_t>min(
                            peak, floor(peak * pow(2, -llabs(at - middle) / half_life) + 1)
                        )
                    used += 1
                self.offsets[i + 1] = used
        self.n_words = used

    @property
    def ends(self):
        """Item i has the words from ends[i] to ends[i + 1]."""
        return np.asarray(self.offsets)

    @property
    def word_weights(self):
        return np.asarray(self.weights)[:self.n_words]

    def regroup(self, chosen, ends):
        """The chosen words as new items."""
        cdef Words other = Words.__new__(Words)
        other.length, other.n_planes = self.length, self.n_planes
        other.both_strands, other.weighted = self.both_strands, self.weighted
        other.n_items, other.n_words = len(ends) - 1, len(chosen)
        padded = np.concatenate([chosen, np.zeros(PADDING, dtype=np.intp)])
        other.planes = np.take(self.planes, padded, axis=1)
        other.weights = np.take(self.weights, padded)
        other.offsets = np.array(ends, dtype=np.int64)
        return other

    def codes(self):
        """Each DNA word's place in a table."""
        cdef int32_t[::1] codes = np.empty(self.n_words, dtype=np.int32)
        cdef Py_ssize_t w
        for w in range(self.n_words):
            codes[w] = self.code(w, 0)
        return np.asarray(codes)

    def self_sums(self, const double[::1] by_distance, Py_ssize_t most_words):
        """Each item against itself, pair by pair; 0 for one of more than `most_words` words."""
        cdef double[::1] totals = np.zeros(self.n_items)
        cdef uint32_t[MOST_PLANES] word
        cdef Py_ssize_t i, w, end, stride = self.planes.shape[1]
        cdef int strand, p, distance, most = by_distance.shape[0] - 1
        cdef uint32_t differ
        cdef double total
        cdef Pulse pulse = Pulse()
        with nogil:
            for i in range(self.n_items):
                end = self.offsets[i + 1]
                if end - self.offsets[i] > most_words:
                    continue
                if i % 16 == 0:
                    pulse.beat()
                for strand in range(1 + self.both_strands):
                    for w in range(self.offsets[i], end):
                        self.read(w, strand, word)
                        # On either strand, u is as far from v as v is from u.
                        total = 2 * sum_near(word, &self.planes[0, w + 1], stride, self.n_planes,
                                             &self.weights[w + 1], end - w - 1, most,
                                             &by_distance[0])
                        differ = 0
                        for p in range(self.n_planes):
                            differ |= word[p] ^ self.planes[p, w]
                        distance = _count_bits(differ)
                        if distance <= most:
                            total += self.weights[w] * by_distance[distance]
                        totals[i] += self.weights[w] * total
        return np.asarray(totals)

    def tables(self, coefficients, const double[::1] eigenvalues):
        """Row m has every DNA word's value against sum_j coefficients[m, j] item j."""
        cdef const int64_t[::1] ends = np.asarray(coefficients.indptr, dtype=np.int64)
        cdef const int32_t[::1] items = np.asarray(coefficients.indices, dtype=np.int32)
        cdef const double[::1] factors = np.ascontiguousarray(coefficients.data, dtype=np.float64)
        cdef double[:, ::1] tables = np.zeros((coefficients.shape[0], 1 << 2 * self.length))
        cdef Py_ssize_t m, t
        with nogil:
            for m in range(tables.shape[0]):
                for t in range(ends[m], ends[m + 1]):
                    self.deposit(items[t], factors[t], &tables[m, 0])
                smooth(&tables[m, 0], self.length, &eigenvalues[0])
        return np.asarray(tables)

    cdef void read(self, Py_ssize_t w, int strand, uint32_t* word) noexcept nogil:
        cdef int p
        for p in range(self.n_planes):
            word[p] = _reverse(~self.planes[p, w], self.length) if strand else self.planes[p, w]

    cdef Py_ssize_t code(self, Py_ssize_t w, int strand) noexcept nogil:
        cdef uint32_t low = self.planes[0, w], high = self.planes[1, w]
        if strand:
            low, high = _reverse(~low, self.length), _reverse(~high, self.length)
        return low | <Py_ssize_t>high << self.length

    cdef void deposit(self, Py_ssize_t i, double factor, double* table) noexcept nogil:
        cdef Py_ssize_t w
        cdef int strand
        for strand in range(1 + self.both_strands):
            for w in range(self.offsets[i], self.offsets[i + 1]):
                table[self.code(w, strand)] += factor * self.weights[w]

    cdef double look_up(self, Py_ssize_t i, const double* table) noexcept nogil:
        cdef Py_ssize_t w
        cdef double total = 0
        for w in range(self.offsets[i], self.offsets[i + 1]):
            total += self.weights[w] * table[self.code(w, 0)]
        return total


cdef void smooth(double* table, int length, const double* eigenvalues) noexcept nogil:
    smooth_part(table, 0, <Py_ssize_t>1 << 2 * length, length, eigenvalues)


cdef inline uint32_t _reverse(uint32_t bits, int length) noexcept nogil:
    bits = (bits & 0x55555555U) << 1 | bits >> 1 & 0x55555555U
    bits = (bits & 0x33333333U) << 2 | bits >> 2 & 0x33333333U
    bits = (bits & 0x0F0F0F0FU) << 4 | bits >> 4 & 0x0F0F0F0FU
    bits = (bits & 0x00FF00FFU) << 8 | bits >> 8 & 0x00FF00FFU
    return <uint32_t>(bits << 16 | bits >> 16) >> (32 - length)


cdef inline int _count_bits(uint32_t bits) noexcept nogil:
    bits -= bits >> 1 & 0x55555555U
    bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U)
    return <uint32_t>((bits + (bits >> 4) & 0x0F0F0F0FU) * 0x01010101U) >> 24


cdef class TableRows(RowSource):
    """Queries against the rows of `Words.tables`: one look-up a word."""

    cdef Words queries
    cdef const double[:, ::1] tables

    def __init__(self, Words queries, const double[:, ::1] tables, diagonal):
        if tables.shape[1] != 1 << 2 * queries.length:
            raise ValueError("the tables are for words of another length")
        super().__init__(diagonal, tables.shape[0], 16)
        self.queries, self.tables = queries, tables

    def cursor(self):
        return TableCursor(self)


cdef class TableCursor(Cursor):
    cdef TableRows source

    def __init__(self, TableRows source):
        self.source = source

    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil:
        cdef Py_ssize_t m
        for m in range(start, stop):
            out[m - start] = self.source.queries.look_up(i, &self.source.tables[m, 0])
        return 0
