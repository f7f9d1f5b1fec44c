"""Gotoh's algorithm, for the global alignment of two sequences with affine gaps."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t

from structk._ext.oracles cimport Decoder, Totals

import numpy as np

cdef enum:
    BOTH, FIRST, SECOND  # whose letters a column of an alignment holds

cdef enum:
    MATCH, MISMATCH, OPEN, EXTEND, TABLE  # where the weights are


cdef class Gotoh(Decoder):
    """Example i is sequences 2 i and 2 i + 1. Its codes are its columns: 0, 1 or 2, as above.

    Letters from `n_letters` on have no weights in the table of substitutions.
    """

    cdef const int32_t[::1] letters
    cdef const int64_t[::1] starts
    cdef Py_ssize_t n_letters
    cdef int32_t[::1] partners  # the true one of each letter of the pair, or -1
    cdef double[:, :, ::1] rows
    cdef uint8_t[::1] trail  # for each cell, the column before each of the three, in two bits

    def __init__(self, letters, starts, Py_ssize_t n_letters, truth):
        n, m = np.diff(starts).reshape(-1, 2).T
        super().__init__(len(n), TABLE + n_letters * n_letters, (n + m).max(), truth)
        self.letters, self.starts, self.n_letters = letters, starts, n_letters
        self.partners = np.empty((n + m).max(), dtype=np.int32)
        self.rows = np.empty((2, m.max() + 1, 3))
        self.trail = np.empty(((n + 1) * (m + 1)).max(), dtype=np.uint8)

    cdef void find_partners(self, Py_ssize_t i) noexcept nogil:
        cdef Py_ssize_t a = 0, b = self.starts[2 * i + 1] - self.starts[2 * i], t
        for t in range(self.truth_starts[i], self.truth_starts[i + 1]):
            if self.truth[t] != SECOND:
                self.partners[a] = b if self.truth[t] == BOTH else -1
            if self.truth[t] != FIRST:
                self.partners[b] = a if self.truth[t] == BOTH else -1
            a += self.truth[t] != SECOND
            b += self.truth[t] != FIRST

    cdef Py_ssize_t search(self, Py_ssize_t i, const double* w, bint with_loss) except -1 nogil:
        cdef Py_ssize_t first = self.starts[2 * i], second = self.starts[2 * i + 1]
        cdef Py_ssize_t n = second - first, m = self.starts[2 * i + 2] - second, a, b, x = 0, y
        cdef double* cell = NULL
        cdef double opening = w[OPEN], score
        cdef int came
        if with_loss:
            self.find_partners(i)
        for a in range(n + 1):
            if a % 64 == 63:
                self.pulse.beat()
            x = self.letters[first + a - 1] if a else 0
            for b in range(m + 1):
                cell, came = &self.rows[a & 1, b, 0], 0
                cell[BOTH] = cell[FIRST] = cell[SECOND] = -INFINITY
                if a and b:
                    y = self.letters[second + b - 1]
                    score = w[MATCH if x == y else MISMATCH]
                    if x < self.n_letters and y < self.n_letters:
                        score += w[TABLE + x * self.n_letters + y]
                    score += 2 * (with_loss and self.partners[a - 1] != n + b - 1)
                    came = _enter(&self.rows[~a & 1, b - 1, 0], 0, 0, 0, score, &cell[BOTH])
                if a:
                    score = w[EXTEND] + (with_loss and self.partners[a - 1] >= 0)
                    came |= _enter(&self.rows[~a & 1, b, 0], opening, 0, opening, score,
                                   &cell[FIRST]) << 2
                if b:
                    score = w[EXTEND] + (with_loss and self.partners[n + b - 1] >= 0)
                    came |= _enter(cell - 3, opening, opening, 0, score, &cell[SECOND]) << 4
                if not (a or b):
                    cell[BOTH] = 0
                self.trail[a * (m + 1) + b] = came
        return self.trace(n, m, _enter(cell, 0, 0, 0, 0, &score))

    cdef Py_ssize_t trace(self, Py_ssize_t n, Py_ssize_t m, int column) noexcept nogil:
        cdef Py_ssize_t a = n, b = m, length = 0, t
        cdef int before
        while a or b:
            self.found[length] = column
            length += 1
            before = self.trail[a * (m + 1) + b] >> 2 * column & 3
            a, b, column = a - (column != SECOND), b - (column != FIRST), before
        for t in range(length // 2):
            self.found[t], self.found[length - 1 - t] = self.found[length - 1 - t], self.found[t]
        return length

    cdef void count(self, Py_ssize_t i, const int32_t* columns, Py_ssize_t n, double sign,
                    Totals totals) noexcept nogil:
        cdef Py_ssize_t a = self.starts[2 * i], b = self.starts[2 * i + 1], t, x, y
        for t in range(n):
            if columns[t] == BOTH:
                x, y = self.letters[a], self.letters[b]
                totals.add(MATCH if x == y else MISMATCH, sign)
                if x < self.n_letters and y < self.n_letters:
                    totals.add(TABLE + x * self.n_letters + y, sign)
            else:
                totals.add(EXTEND, sign)
                if t == 0 or columns[t - 1] != columns[t]:
                    totals.add(OPEN, sign)
            a += columns[t] != SECOND
            b += columns[t] != FIRST

    cdef double loss(self, Py_ssize_t i, Py_ssize_t n) noexcept nogil:
        cdef Py_ssize_t a = 0, b = self.starts[2 * i + 1] - self.starts[2 * i], t, n_wrong = 0
        for t in range(n):
            if self.found[t] == BOTH:
                n_wrong += 2 * (self.partners[a] != b)
            else:
                n_wrong += self.partners[a if self.found[t] == FIRST else b] >= 0
            a += self.found[t] != SECOND
            b += self.found[t] != FIRST
        return n_wrong


cdef inline int _enter(const double* cell, double after_both, double after_first,
                       double after_second, double score, double* out) noexcept nogil:
    # The best way on from a cell's three states, and the state that it leaves.
    cdef double best = cell[BOTH] + after_both
    cdef int came = BOTH
    if cell[FIRST] + after_first > best:
        best, came = cell[FIRST] + after_first, FIRST
    if cell[SECOND] + after_second > best:
        best, came = cell[SECOND] + after_second, SECOND
    out[0] = best + score
    return came
