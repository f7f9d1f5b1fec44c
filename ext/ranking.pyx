"""Coordinate descent on the dual of the ranking SVM, which has a variable for each pair.

    minimise    |w|^2 / 2 - sum(alpha),  w = sum_p alpha[p] (better[p] - worse[p])
    subject to  0 <= alpha <= C

The slope along alpha[p] is score(better[p]) - score(worse[p]) - 1. With no equality constraint,
a step moves one variable to its own optimum (Hsieh et al. 2008).
"""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport uint64_t

from structk._ext.cache cimport RowCache
from structk._ext.rows cimport Pulse
from structk._ext.values cimport add_multiple

import numpy as np

cdef extern from * nogil:
    """
    #define LOOPS "ranking.h"
    #include "dispatch.h"
    """
    void add_difference "DISPATCH(add_difference)"(double, const double*, const double*,
                                                   Py_ssize_t, double*)
    void add_narrow "DISPATCH(add_narrow)"(double, const float*, Py_ssize_t, double*)

cdef enum:
    BATCH = 256  # the most items whose pairs are worked on together
    MOST_SWEEPS = 1000  # before another look at all the pairs

BATCH_ITEMS = BATCH


cdef class Descent:
    """The pairs and their variables. A subclass keeps w, in some form."""

    cdef readonly Py_ssize_t steps
    cdef readonly double[::1] alpha, scores
    cdef const Py_ssize_t[::1] better, worse
    cdef Py_ssize_t[::1] active
    cdef Py_ssize_t n_active, limit, visits
    cdef double C, gap
    cdef uint64_t seed
    cdef Pulse pulse

    def __init__(self, Py_ssize_t n_items, better, worse, double C, Py_ssize_t limit, Pulse pulse):
        if len(better) != len(worse) or not all(
            0 <= side.min() <= side.max() < n_items for side in (better, worse)
        ):
            raise ValueError("the pairs don't fit the items")
        self.better, self.worse, self.C, self.limit, self.pulse = better, worse, C, limit, pulse
        self.alpha, self.scores = np.zeros(len(better)), np.zeros(n_items)
        self.active = np.empty(len(better), dtype=np.intp)

    def survey(self):
        """The largest violation of optimality. Lists the pairs that may soon move, in order."""
        cdef Py_ssize_t p
        with nogil:
            self.gap, self.n_active = 0, 0
            for p in range(self.alpha.shape[0]):
                self.gap = max(self.gap, self.violation(p, self.known_slope(p)))
            for p in range(self.alpha.shape[0]):
                self.active[self.n_active] = p
                self.n_active += self.violation(p, self.known_slope(p)) >= -self.gap
        return self.gap

    def improve(self, double tol):
        """Works on the listed pairs, though not to below `tol`, and updates the scores."""
        with nogil:
            self.work(tol)

    cdef int work(self, double tol) except -1 nogil:
        return 0

    cdef double slope(self, Py_ssize_t p) noexcept nogil:
        return self.known_slope(p)

    # The squared distance between a pair's items. It is asked for before each `move`.
    cdef double curvature(self, Py_ssize_t p) except? -1 nogil:
        return 0

    cdef void move(self, Py_ssize_t p, double change) noexcept nogil:
        pass

    cdef inline double known_slope(self, Py_ssize_t p) noexcept nogil:
        return self.scores[self.better[p]] - self.scores[self.worse[p]] - 1

    cdef inline double violation(self, Py_ssize_t p, double slope) noexcept nogil:
        # Negative for a variable that is pressed against its bound.
        return -slope if self.alpha[p] == 0 else slope if self.alpha[p] == self.C else fabs(slope)

    cdef inline Py_ssize_t draw(self, Py_ssize_t below) noexcept nogil:
        # A fixed sequence (Knuth's linear congruence), so that every fit repeats exactly.
        self.seed = self.seed * 6364136223846793005ULL + 1442695040888963407ULL
        return <Py_ssize_t>((self.seed >> 12) * 2.0 ** -52 * below)

    cdef int descend(self, Py_ssize_t* pairs, Py_ssize_t count, double goal, double tol,
                     Py_ssize_t budget) except -1 nogil:
        # Sweeps in random order until no violation reaches `goal`, or `budget` visits are made.
        # A pair that is pressed harder than any other violates drops out.
        cdef Py_ssize_t t, p, kept, other, _
        cdef double slope, violation, curvature, alpha, worst, before = INFINITY
        for _ in range(MOST_SWEEPS):
            worst, kept = 0, 0
            for t in range(count):
                other = t + self.draw(count - t)
                p = pairs[other]
                pairs[other] = pairs[t]
                self.visits += 1
                if self.visits % 256 == 0:
                    self.pulse.beat()
                slope = self.slope(p)
                violation = self.violation(p, slope)
                worst = max(worst, violation)
                pairs[kept] = p
                kept += violation >= -before
                if not violation > tol / 4:
                    continue
                if self.steps == self.limit:
                    return 0
                curvature = self.curvature(p)
                alpha = self.alpha[p] - (slope / curvature if curvature > 0 else slope * INFINITY)
                alpha = min(max(alpha, 0), self.C)
                self.move(p, alpha - self.alpha[p])
                self.alpha[p] = alpha
                self.steps += 1
            budget -= count
            if worst < goal or budget <= 0:
                break
            count, before = kept, worst
        return 0


@cython.final
cdef class WeightDescent(Descent):
    """Keeps w itself, for items that are the rows of a CSR matrix with sorted indices."""

    cdef const Py_ssize_t[::1] offsets, columns
    cdef const double[::1] values
    cdef double[::1] weights, distances

    def __init__(self, matrix, better, worse, double C, Py_ssize_t limit, Pulse pulse):
        super().__init__(matrix.shape[0], better, worse, C, limit, pulse)
        self.offsets = np.ascontiguousarray(matrix.indptr, dtype=np.intp)
        self.columns = np.ascontiguousarray(matrix.indices, dtype=np.intp)
        self.values = np.ascontiguousarray(matrix.data, dtype=np.float64)
        self.weights, self.distances = np.zeros(matrix.shape[1]), np.full(len(better), -1.0)

    def jump(self, const double[::1] alpha, const double[::1] weights):
        """Goes on from these variables, whose w that is."""
        self.alpha[:], self.weights[:] = alpha, weights
        self.rescore()

    cdef int work(self, double tol) except -1 nogil:
        self.descend(&self.active[0], self.n_active, max(self.gap / 8, tol / 2), tol,
                     10 * self.alpha.shape[0])
        return self.rescore()

    cdef int rescore(self) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.scores.shape[0]):
            self.scores[i] = self.score(i)
        return 0

    cdef inline double score(self, Py_ssize_t i) noexcept nogil:
        # Two sums, since one would wait for each addition.
        cdef Py_ssize_t t = self.offsets[i], end = self.offsets[i + 1]
        cdef double even = 0, odd = 0
        while t + 1 < end:
            even += self.values[t] * self.weights[self.columns[t]]
            odd += self.values[t + 1] * self.weights[self.columns[t + 1]]
            t += 2
        if t < end:
            even += self.values[t] * self.weights[self.columns[t]]
        return even + odd

    cdef double slope(self, Py_ssize_t p) noexcept nogil:
        return self.score(self.better[p]) - self.score(self.worse[p]) - 1

    cdef double curvature(self, Py_ssize_t p) except? -1 nogil:
        if self.distances[p] < 0:
            self.distances[p] = self.distance(self.better[p], self.worse[p])
        return self.distances[p]

    cdef double distance(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        cdef Py_ssize_t s = self.offsets[i], s_end = self.offsets[i + 1]
        cdef Py_ssize_t t = self.offsets[j], t_end = self.offsets[j + 1], column
        cdef double total = 0, difference
        cdef bint left, right
        while s < s_end and t < t_end:
            column = min(self.columns[s], self.columns[t])
            left, right = self.columns[s] == column, self.columns[t] == column
            difference = left * self.values[s] - right * self.values[t]
            total += difference * difference
            s, t = s + left, t + right
        for column in range(s, s_end):
            total += self.values[column] * self.values[column]
        for column in range(t, t_end):
            total += self.values[column] * self.values[column]
        return total

    cdef void move(self, Py_ssize_t p, double change) noexcept nogil:
        self.add(self.better[p], change)
        self.add(self.worse[p], -change)

    cdef inline void add(self, Py_ssize_t i, double factor) noexcept nogil:
        cdef Py_ssize_t t
        for t in range(self.offsets[i], self.offsets[i + 1]):
            self.weights[self.columns[t]] += factor * self.values[t]


@cython.final
cdef class RowDescent(Descent):
    """Keeps every item's score, from the items' kernel rows.

    Consecutive pairs are taken in batches of a few hundred items. Steps update the batch's own
    scores alone; then each item's row is added to all the scores once, however many pairs it had.
    """

    cdef RowCache cache
    cdef Py_ssize_t size
    # The batch's items, each item's place among them or -1, and rows that are about to be loaded.
    cdef Py_ssize_t[::1] members, place, wanted
    cdef Py_ssize_t[::1] firsts, lasts  # each batch's stretch of the active pairs
    cdef double[::1] own_scores, changes
    cdef double[:, ::1] block
    cdef unsigned char[::1] gathered

    def __init__(self, RowCache cache, better, worse, double C, Py_ssize_t limit, Pulse pulse):
        n, width = cache.source.shape
        if n != width:
            raise ValueError("the kernel rows must be the items against themselves")
        super().__init__(n, better, worse, C, limit, pulse)
        self.cache, self.place = cache, np.full(n, -1, dtype=np.intp)
        self.members = np.empty(BATCH, dtype=np.intp)
        self.firsts, self.lasts = np.empty((2, len(better) // (BATCH // 2) + 1), dtype=np.intp)
        self.wanted = np.empty(cache.appetite, dtype=np.intp)
        self.own_scores, self.changes = np.empty((2, BATCH))
        self.block, self.gathered = np.empty((BATCH, BATCH)), np.empty(BATCH, dtype=np.uint8)

    cdef int work(self, double tol) except -1 nogil:
        # In random order: in a fixed one, each batch keeps undoing the same others.
        cdef Py_ssize_t first = 0, count = 0, last, other
        while first < self.n_active:
            last = self.open_batch(first, self.n_active)
            self.close_batch()
            self.firsts[count], self.lasts[count] = first, last
            first, count = last, count + 1
        while count:
            other, count = self.draw(count), count - 1
            first, last = self.firsts[other], self.lasts[other]
            self.firsts[other], self.lasts[other] = self.firsts[count], self.lasts[count]
            self.open_batch(first, last)
            self.descend(&self.active[first], last - first, max(self.gap / 8, tol / 2), tol,
                         max(self.scores.shape[0], 4 * (last - first)))
            self.close_batch()
        return 0

    cdef Py_ssize_t open_batch(self, Py_ssize_t t, Py_ssize_t end) noexcept nogil:
        cdef Py_ssize_t i, j
        self.size = 0
        while t < end:
            i, j = self.better[self.active[t]], self.worse[self.active[t]]
            if self.size + (self.place[i] < 0) + (self.place[j] < 0) > BATCH:
                break
            self.admit(i)
            self.admit(j)
            t += 1
        return t

    cdef inline void admit(self, Py_ssize_t i) noexcept nogil:
        cdef Py_ssize_t k = self.size
        if self.place[i] < 0:
            self.place[i], self.members[k], self.size = k, i, k + 1
            self.own_scores[k], self.changes[k], self.gathered[k] = self.scores[i], 0, False

    cdef int close_batch(self) except -1 nogil:
        cdef Py_ssize_t k, n = self.scores.shape[0]
        for k in range(self.size):
            self.place[self.members[k]] = -1
            if self.changes[k] == 0:
                continue
            if self.cache.wide:
                add_multiple(self.changes[k], <const double*>self.row(k), n, &self.scores[0])
            else:
                add_narrow(self.changes[k], <const float*>self.row(k), n, &self.scores[0])
        return 0

    cdef const void* row(self, Py_ssize_t k) except NULL nogil:
        # A missing row brings along those of the next members, where rows come cheaper together.
        cdef Py_ssize_t count = 0, t, i
        if not self.cache.holds(self.members[k]):
            self.pulse.beat()
            for t in range(k, k + self.size):
                i = self.members[t % self.size]
                if count < self.cache.appetite and not self.cache.holds(i):
                    self.wanted[count] = i
                    count += 1
            self.cache.load(&self.wanted[0], count)
        return self.cache.get(self.members[k])

    cdef inline int gather(self, Py_ssize_t k) except -1 nogil:
        if self.gathered[k]:
            return 0
        cdef const void* row = self.row(k)
        cdef Py_ssize_t t, j
        for t in range(self.size):
            j = self.members[t]
            self.block[k, t] = (<const double*>row)[j] if self.cache.wide else (<float*>row)[j]
        self.gathered[k] = True
        return 0

    cdef double slope(self, Py_ssize_t p) noexcept nogil:
        cdef Py_ssize_t i = self.place[self.better[p]], j = self.place[self.worse[p]]
        return self.own_scores[i] - self.own_scores[j] - 1

    cdef double curvature(self, Py_ssize_t p) except? -1 nogil:
        cdef Py_ssize_t i = self.place[self.better[p]], j = self.place[self.worse[p]]
        self.gather(i)
        self.gather(j)
        return (self.block[i, i] - self.block[j, i]) - (self.block[i, j] - self.block[j, j])

    cdef void move(self, Py_ssize_t p, double change) noexcept nogil:
        cdef Py_ssize_t i = self.place[self.better[p]], j = self.place[self.worse[p]]
        add_difference(change, &self.block[i, 0], &self.block[j, 0], self.size, &self.own_scores[0])
        self.changes[i] += change
        self.changes[j] -= change
