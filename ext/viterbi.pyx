"""Viterbi's algorithm, for a tag on each token."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from structk._ext.oracles cimport Decoder, Totals

import numpy as np


cdef class Viterbi(Decoder):
    """Example i is rows starts[i] to starts[i + 1] of a CSR matrix. Its codes are its tags.

    The weights are rows with a column for each tag: one for each feature, one for each previous
    tag, and one each for the first token and the last.
    """

    cdef const int64_t[::1] starts, offsets
    cdef const int32_t[::1] columns
    cdef const double[::1] values
    cdef Py_ssize_t n_tags, steps, opening, closing
    cdef double[:, ::1] best  # of the paths that end in each token and tag

    def __init__(self, tokens, starts, Py_ssize_t n_tags, truth):
        longest = np.diff(starts).max(initial=0)
        super().__init__(len(starts) - 1, (tokens.shape[1] + n_tags + 2) * n_tags, longest, truth)
        self.starts, self.offsets = starts, np.ascontiguousarray(tokens.indptr, dtype=np.int64)
        self.columns = np.ascontiguousarray(tokens.indices, dtype=np.int32)
        self.values = np.ascontiguousarray(tokens.data, dtype=np.float64)
        self.n_tags, self.steps = n_tags, tokens.shape[1] * n_tags
        self.opening = self.steps + n_tags * n_tags
        self.closing = self.opening + n_tags
        self.best = np.empty((longest, n_tags))

    cdef Py_ssize_t search(self, Py_ssize_t i, const double* w, bint with_loss) except -1 nogil:
        cdef Py_ssize_t first = self.starts[i], n = self.starts[i + 1] - first
        cdef Py_ssize_t n_tags = self.n_tags, t, entry, b
        cdef const double* steps = w + self.steps
        cdef const double* row
        cdef double* best
        cdef double value
        for t in range(n):
            best = &self.best[t, 0]
            if t == 0:
                memcpy(best, w + self.opening, n_tags * sizeof(double))
            else:
                _advance(best - n_tags, steps, n_tags, best)
            for entry in range(self.offsets[first + t], self.offsets[first + t + 1]):
                row, value = w + self.columns[entry] * n_tags, self.values[entry]
                for b in range(n_tags):
                    best[b] += value * row[b]
            if with_loss:  # the same, but for a constant, as adding 1 to every wrong tag
                best[self.truth[first + t]] -= 1
            if t % 256 == 255:
                self.pulse.beat()
        if n:
            self.found[n - 1] = _argmax(&self.best[n - 1, 0], w + self.closing, 1, n_tags)
        for t in range(n - 2, -1, -1):
            self.found[t] = _argmax(&self.best[t, 0], steps + self.found[t + 1], n_tags, n_tags)
        return n

    cdef void count(self, Py_ssize_t i, const int32_t* tags, Py_ssize_t n, double sign,
                    Totals totals) noexcept nogil:
        cdef Py_ssize_t t
        for t in range(n):
            self.count_token(self.starts[i] + t, tags[t], sign, totals)
            self.count_steps(tags, t, n, sign, totals)

    cdef double violate(self, Py_ssize_t i, const double* w, Totals difference) except -1 nogil:
        # Where the tags agree, their features would only cancel, and not always exactly.
        cdef Py_ssize_t n = self.search(i, w, True), first = self.starts[i], t, n_wrong = 0
        cdef const int32_t* truth = &self.truth[first]
        cdef const int32_t* found = &self.found[0]
        for t in range(n):
            if truth[t] != found[t]:
                n_wrong += 1
                self.count_token(first + t, truth[t], 1, difference)
                self.count_token(first + t, found[t], -1, difference)
            if truth[t] != found[t] or (t and truth[t - 1] != found[t - 1]):
                self.count_steps(truth, t, n, 1, difference)
                self.count_steps(found, t, n, -1, difference)
        return n_wrong

    cdef void count_token(self, Py_ssize_t token, Py_ssize_t tag, double sign,
                          Totals totals) noexcept nogil:
        cdef Py_ssize_t entry
        for entry in range(self.offsets[token], self.offsets[token + 1]):
            totals.add(self.columns[entry] * self.n_tags + tag, sign * self.values[entry])

    cdef void count_steps(self, const int32_t* tags, Py_ssize_t t, Py_ssize_t n, double sign,
                          Totals totals) noexcept nogil:
        totals.add((self.steps + tags[t - 1] * self.n_tags if t else self.opening) + tags[t], sign)
        if t == n - 1:
            totals.add(self.closing + tags[t], sign)


cdef inline void _advance(const double* before, const double* steps, Py_ssize_t n,
                          double* out) noexcept nogil:
    # Maxima alone, which vectorise; the way back finds again where each came from.
    cdef Py_ssize_t a, b
    cdef const double* row
    cdef double p, q, r, s
    for b in range(n):
        out[b] = before[0] + steps[b]
    for a in range(0, n - 3, 4):
        row, p, q, r, s = steps + a * n, before[a], before[a + 1], before[a + 2], before[a + 3]
        for b in range(n):
            out[b] = max(out[b], max(max(p + row[b], q + row[n + b]),
                                     max(r + row[2 * n + b], s + row[3 * n + b])))
    for a in range(n - n % 4, n):
        row, p = steps + a * n, before[a]
        for b in range(n):
            out[b] = max(out[b], p + row[b])


cdef inline int32_t _argmax(const double* scores, const double* added, Py_ssize_t stride,
                            Py_ssize_t n) noexcept nogil:
    cdef int32_t a, winner = 0
    cdef double best = scores[0] + added[0]
    for a in range(1, n):
        if scores[a] + added[a * stride] > best:
            winner, best = a, scores[a] + added[a * stride]
    return winner
