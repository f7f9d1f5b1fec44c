"""Sequential minimal optimisation, with the second-order choice of Fan, Chen and Lin (2005).

    minimise    b'Kb / 2 - targets'b + tube |b|_1
    subject to  lower <= b <= upper, and a fixed sum of b within each of one or two groups

`residual` is targets - Kb. Raising b[t] lowers the objective at the rate residual[t] + tube
rise[t], and lowering it raises the objective at residual[t] + tube fall[t]: the masks `rise` and
`fall` hold minus the sign that b[t] would have, or an infinity at a bound. A step raises b[i] and
lowers b[j] in one group; `gap` is the best rate that any such pair offers.
"""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.string cimport memcpy

from structk._ext.cache cimport RowCache
from structk._ext.rows cimport Cursor, Pulse, RowSource
from structk._ext.values cimport add_multiple

import heapq

import numpy as np

cdef extern from * nogil:
    """
    #define LOOPS "smo.h"
    #include "dispatch.h"
    """
    ctypedef struct Variables:
        double* residual
        const float* rise
        const float* fall
        const void* diagonal
        double tube, smallest
        bint wide

    ctypedef struct Choice:
        Py_ssize_t i, j
        double top, gap, gain

    double least_curvature(const Variables*, double)
    void update "DISPATCH(update)"(const Variables*, const void*, const void*, double, Py_ssize_t,
                                   Py_ssize_t, Choice*)
    void partner "DISPATCH(partner)"(const Variables*, const void*, Py_ssize_t, Py_ssize_t, Choice*)


cdef class Steps:
    """The steps on `beta` and `residual`. A subclass sets the variables up, and gives `row`."""

    cdef readonly double gap
    cdef Pulse pulse
    cdef Variables v
    cdef double[::1] beta, residual
    cdef const double[::1] lower, upper
    cdef float[::1] rise, fall
    cdef Py_ssize_t[3] edges  # of the two groups
    cdef Choice[2] choices
    cdef float sign

    # It stays valid during the next call.
    cdef const void* row(self, Py_ssize_t i) except NULL nogil:
        with gil:
            raise NotImplementedError

    cdef Py_ssize_t iterate(self, Py_ssize_t max_steps, double tol) except -1 nogil:
        cdef Py_ssize_t steps = 0
        cdef Choice* best
        self.update_all(NULL, NULL, 0)
        while True:
            best = self.choose()
            if self.gap < tol or steps == max_steps:
                return steps
            self.step(best.i, best.j)
            steps += 1
            if steps % 64 == 0:
                self.pulse.beat()

    cdef inline void set_masks(self, Py_ssize_t t) noexcept nogil:
        cdef double b = self.beta[t]
        self.rise[t] = -INFINITY if b >= self.upper[t] else -self.sign if b >= 0 else self.sign
        self.fall[t] = INFINITY if b <= self.lower[t] else -self.sign if b > 0 else self.sign

    cdef inline void update_all(self, const void* row_i, const void* row_j,
                                double step) noexcept nogil:
        cdef int g
        for g in range(2):
            update(&self.v, row_i, row_j, step, self.edges[g], self.edges[g + 1], &self.choices[g])

    cdef inline Choice* choose(self) except NULL nogil:
        cdef Choice* choice
        cdef double gap = 0
        cdef int g
        for g in range(2):
            choice = &self.choices[g]
            choice.gain = 0
            if choice.i >= 0:
                partner(&self.v, self.row(choice.i), self.edges[g], self.edges[g + 1], choice)
                if choice.j >= 0:
                    gap = max(gap, choice.gap)
        self.gap = gap
        return &self.choices[self.choices[1].gain > self.choices[0].gain]

    cdef inline int step(self, Py_ssize_t i, Py_ssize_t j) except -1 nogil:
        cdef const void* row_i = self.row(i)
        cdef const void* row_j = self.row(j)
        cdef double b_i = self.beta[i], b_j = self.beta[j]
        cdef double slope = (self.residual[i] + self.v.tube * self.rise[i]) - (
            self.residual[j] + self.v.tube * self.fall[j])
        cdef double own = self.value(self.v.diagonal, i)
        cdef double curvature = max(own + self.value(self.v.diagonal, j) - 2 * self.value(row_i, j),
                                    least_curvature(&self.v, own))
        # The objective has a corner where a variable changes sign, so a step ends there.
        cdef double ceiling = 0 if self.sign and b_i < 0 else self.upper[i]
        cdef double floor = 0 if self.sign and b_j > 0 else self.lower[j]
        cdef double step = min(slope / curvature, ceiling - b_i, b_j - floor)
        self.beta[i] = ceiling if step == ceiling - b_i else min(b_i + step, ceiling)
        self.beta[j] = floor if step == b_j - floor else max(b_j - step, floor)
        self.set_masks(i)
        self.set_masks(j)
        self.update_all(row_i, row_j, step)
        return 0

    cdef double bias(self, int g, double unbounded) noexcept nogil:
        # The multiplier of a group's sum: its free variables' rate, or else between the limits.
        cdef double top = -INFINITY, bottom = INFINITY, total = 0, rate
        cdef Py_ssize_t n_free = 0, t
        for t in range(self.edges[g], self.edges[g + 1]):
            rate = self.residual[t] + self.v.tube * self.rise[t]
            top = max(top, rate)
            bottom = min(bottom, self.residual[t] + self.v.tube * self.fall[t])
            if self.rise[t] == self.fall[t]:
                total, n_free = total + rate, n_free + 1
        self.gap = max(self.gap, top - bottom)  # a step may have had no gain that a double can hold
        if n_free:
            return total / n_free
        if bottom == INFINITY:
            return unbounded if top == -INFINITY else top
        return bottom if top == -INFINITY else (top + bottom) / 2

    cdef tuple totals(self, const double* targets):
        # b'Kb, targets'b - tube |b|_1, and how many variables are at a bound other than 0.
        cdef double quadratic = 0, linear = 0, b
        cdef Py_ssize_t n_bounded = 0, t
        for t in range(self.edges[2]):
            b = self.beta[t]
            if b != 0:
                quadratic += (targets[t] - self.residual[t]) * b
                linear += targets[t] * b - self.sign * self.v.tube * fabs(b)
                n_bounded += b == self.lower[t] or b == self.upper[t]
        return quadratic, linear, n_bounded

    cdef inline double value(self, const void* row, Py_ssize_t t) noexcept nogil:
        return (<const double*>row)[t] if self.v.wide else (<const float*>row)[t]


@cython.final
cdef class Smo(Steps):
    """Improves `beta` and `residual` in place. The second group, if any, begins at `split`."""

    cdef RowCache cache
    cdef const unsigned char[::1] diagonal
    cdef double[::1] urgency
    cdef Py_ssize_t[::1] wanted

    def __init__(self, RowCache cache, beta, residual, lower, upper, double tube, Py_ssize_t split,
                 Pulse pulse):
        cdef Py_ssize_t n = len(beta), t
        lengths = {len(residual), len(lower), len(upper), *cache.source.shape}
        if lengths != {n} or not 0 <= split <= n:
            raise ValueError("the variables don't fit the kernel rows")
        self.cache, self.pulse, self.gap = cache, pulse, INFINITY
        self.beta, self.residual, self.lower, self.upper = beta, residual, lower, upper
        self.edges[:] = [0, split, n]
        self.rise, self.fall = np.empty((2, n), dtype=np.float32)
        self.wanted = np.empty(cache.appetite, dtype=np.intp)
        self.urgency = np.empty(cache.appetite)
        diagonal = cache.source.diagonal
        self.diagonal = diagonal.astype(np.float64 if cache.wide else np.float32).view(np.uint8)
        # Without a tube the masks hold zeros instead, since 0 times infinity is NaN.
        self.sign = tube > 0
        self.v = Variables(&self.residual[0], &self.rise[0], &self.fall[0], &self.diagonal[0],
                           tube or 1, _smallest(diagonal), cache.wide)
        for t in range(n):
            self.set_masks(t)

    def run(self, Py_ssize_t max_steps, double tol):
        """Steps until the gap is below `tol`, at most `max_steps` times. Returns how many."""
        with nogil:
            max_steps = self.iterate(max_steps, tol)
        return max_steps

    def summary(self, const double[::1] targets):
        """Each group's bias; b'Kb; targets'b - tube |b|_1; and how many are at their bound."""
        if targets.shape[0] != self.edges[2]:
            raise ValueError("the targets don't fit the variables")
        biases = [self.bias(g, 0) for g in range(2) if self.edges[g] < self.edges[g + 1]]
        return biases, *self.totals(&targets[0])

    cdef const void* row(self, Py_ssize_t i) except NULL nogil:
        if not self.cache.holds(i):
            self.pulse.beat()
            if self.cache.appetite > 1:
                self.cache.load(&self.wanted[0], self.foresee(i))
        return self.cache.get(i)

    cdef Py_ssize_t foresee(self, Py_ssize_t i) noexcept nogil:
        # Lists row i and the uncached rows that violate most, which are likely to be next.
        # This changes what is cached, never which steps are taken.
        cdef Py_ssize_t count = 1, room = self.cache.appetite, t, at
        cdef double middle, urgency, least = 0
        cdef int g
        self.wanted[0], self.urgency[0] = i, INFINITY
        for g in range(2):
            middle = self.choices[g].top - (self.gap / 2 if self.gap < INFINITY else 0)
            for t in range(self.edges[g + 1] - 1, self.edges[g] - 1, -1):
                urgency = max(self.residual[t] + self.v.tube * self.rise[t] - middle,
                              middle - self.residual[t] - self.v.tube * self.fall[t])
                if not urgency > least or t == i or self.cache.holds(t):
                    continue
                count = min(count + 1, room)
                at = count - 1
                while self.urgency[at - 1] < urgency:
                    self.wanted[at], self.urgency[at] = self.wanted[at - 1], self.urgency[at - 1]
                    at -= 1
                self.wanted[at], self.urgency[at] = t, urgency
                if count == room:
                    least = self.urgency[room - 1]
        return count


def _smallest(diagonal):
    sizes = np.abs(diagonal[diagonal != 0])
    return sizes.min() if len(sizes) else 1


@cython.final
cdef class PairSmo(Steps):
    """C-SVC on one pair of small classes after another, at next to no cost between them.

    Class c has the items order[starts[c] : starts[c + 1]]. `within` has each class's own matrix,
    row after row, from offsets[c] on.
    """

    cdef const Py_ssize_t[::1] order, starts, offsets
    cdef const double[::1] within
    cdef double[:, ::1] block
    cdef double[::1] diagonal, floors, ceilings, targets
    cdef Py_ssize_t[::1] items

    def __init__(self, order, starts, offsets, within, diagonal):
        size = sum(heapq.nlargest(2, np.diff(starts)))
        self.order, self.starts, self.offsets, self.within = order, starts, offsets, within
        self.beta, self.residual, self.diagonal, self.floors, self.ceilings = np.empty((5, size))
        self.lower, self.upper, self.pulse = self.floors, self.ceilings, Pulse()
        self.targets = np.empty(size)
        self.rise, self.fall = np.empty((2, size), dtype=np.float32)
        self.block, self.items = np.empty((size, size)), np.empty(size, dtype=np.intp)
        self.v = Variables(&self.residual[0], &self.rise[0], &self.fall[0], &self.diagonal[0], 1,
                           _smallest(diagonal), True)

    def load(self, Py_ssize_t first, Py_ssize_t second, const double[:, :] across):
        """Turns to these two classes, given the matrix of the first against the second."""
        cdef Py_ssize_t m = across.shape[0], n = across.shape[1], i, j
        if not (0 <= first < second < self.starts.shape[0] - 1
                and (m, n) == (self.size(first), self.size(second))):
            raise ValueError("the matrix doesn't fit the classes")
        self.place(first, 0)
        self.place(second, m)
        for i in range(m):
            for j in range(n):
                self.block[i, m + j] = self.block[m + j, i] = across[i, j]
        self.targets[:m] = 1
        self.targets[m:] = -1
        self.edges[1] = self.edges[2] = m + n

    cdef Py_ssize_t size(self, Py_ssize_t c) noexcept nogil:
        return self.starts[c + 1] - self.starts[c]

    cdef void place(self, Py_ssize_t c, Py_ssize_t at) noexcept nogil:
        cdef Py_ssize_t n = self.size(c), i
        for i in range(n):
            memcpy(&self.block[at + i, at], &self.within[self.offsets[c] + i * n],
                   n * sizeof(double))
            self.diagonal[at + i] = self.block[at + i, at + i]
            self.items[at + i] = self.order[self.starts[c] + i]

    cdef const void* row(self, Py_ssize_t i) except NULL nogil:
        return &self.block[i, 0]

    def solve(self, const double[::1] bounds, Py_ssize_t max_steps, double tol):
        """With item i's coefficient at most bounds[i] in size, and the first class positive.

        Returns the support items, their coefficients, the bias, b'Kb, the sum of |b|, how many
        are at their bound, and the number of steps.
        """
        cdef Py_ssize_t t
        cdef double bound
        for t in range(self.edges[1]):
            self.beta[t], self.residual[t] = 0, self.targets[t]
            bound = self.targets[t] * bounds[self.items[t]]
            self.floors[t], self.ceilings[t] = min(bound, 0), max(bound, 0)
            self.set_masks(t)
        if self.edges[1] < 64:  # done sooner than another thread could take the GIL
            max_steps = self.iterate(max_steps, tol)
        else:
            with nogil:
                max_steps = self.iterate(max_steps, tol)
        items, coefficients = [], []
        for t in range(self.edges[1]):
            if self.beta[t] != 0:
                items.append(self.items[t])
                coefficients.append(self.beta[t])
        return (np.array(items, np.intp), np.array(coefficients), self.bias(0, -1),
                *self.totals(&self.targets[0]), max_steps)


def sum_rows(RowSource source, const double[::1] weights, Py_ssize_t first, Py_ssize_t last,
             Pulse pulse):
    """The sum of weights[i] times row i, for i from first to last."""
    if not 0 <= first <= last <= min(source.n_rows, weights.shape[0]):
        raise IndexError("the rows lie outside the source or the weights")
    cdef Py_ssize_t n = source.n_columns, count, r
    cdef Cursor cursor = source.cursor()
    cdef const Py_ssize_t[::1] rows = np.arange(last)
    cdef double[::1] total = np.zeros(n), scratch = np.empty(source.batch * n)
    with nogil:
        while n and first < last:
            pulse.beat()
            count = min(source.batch, last - first)
            cursor.fill_many(&rows[first], count, 0, n, &scratch[0])
            for r in range(count):
                add_multiple(weights[first + r], &scratch[r * n], n, &total[0])
            first += count
    return np.asarray(total)
