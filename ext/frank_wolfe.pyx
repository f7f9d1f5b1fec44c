"""Block-coordinate Frank-Wolfe with pairwise steps, on the dual of the structural SVM.

Each example is a block. A corner of a block is an output: its loss l, and the true output's
features less its own, psi. A block's corners share a mass of C as alpha, and w is the sum of
alpha psi over all blocks. The dual, sum alpha l - |w|^2 / 2, rises when mass moves to a corner
of greater violation l - w . psi.
"""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport calloc, free, malloc, realloc

from structk._ext.oracles cimport Oracle, Totals

import numpy as np

cdef enum:
    MOST_CORNERS = 64  # of a block; to make room for another, the two lightest are merged
    PATIENCE = 10  # visits for which a corner without mass is kept


cdef struct Corner:
    double* values  # one allocation, with the features after the values
    int32_t* features
    Py_ssize_t size, idle
    double loss, alpha, violation, moved


cdef struct Block:
    Corner* corners
    double* gram  # the products of corners a and b <= a, at a (a + 1) / 2 + b
    Py_ssize_t n, room


@cython.final
cdef class Blocks:
    """The dual's variables. They start with all mass on the true outputs, where w is 0."""

    cdef Oracle oracle
    cdef Totals totals, spare
    cdef Block* blocks
    cdef Py_ssize_t n_blocks
    cdef double C
    cdef double[::1] w
    cdef readonly object weights
    #: How often the oracle's answer was worse than one that it gave before.
    cdef readonly Py_ssize_t n_misses

    def __init__(self, Oracle oracle, double C):
        self.oracle, self.C = oracle, C
        self.totals, self.spare = Totals(oracle.n_weights), Totals(oracle.n_weights)
        self.w = self.weights = np.zeros(oracle.n_weights)
        self.blocks = <Block*>calloc(oracle.n_examples, sizeof(Block))
        if self.blocks == NULL:
            raise MemoryError
        self.n_blocks = oracle.n_examples
        for i in range(self.n_blocks):
            _append(&self.blocks[i], self.totals, 0)
            self.blocks[i].corners[0].alpha = C

    def __dealloc__(self):
        cdef Py_ssize_t i, k
        for i in range(self.n_blocks):
            for k in range(self.blocks[i].n):
                free(self.blocks[i].corners[k].values)
            free(self.blocks[i].corners)
            free(self.blocks[i].gram)
        free(self.blocks)

    def sweep(self, const int64_t[::1] order, bint ask):
        """Improves the blocks in turn, if `ask` with a new corner each. Returns their gaps' sum."""
        cdef double gap = 0
        cdef Py_ssize_t t
        cdef Block* block
        with nogil:
            for t in range(order.shape[0]):
                block = &self.blocks[order[t]]
                if ask or block.n > 1:
                    if ask or t % 64 == 0:
                        self.oracle.pulse.beat()
                    self.measure(block)
                    if ask:
                        self.consult(order[t])
                    gap += self.improve(block)
        return gap

    def dual(self):
        cdef double total = 0
        cdef Py_ssize_t i, k
        for i in range(self.n_blocks):
            for k in range(self.blocks[i].n):
                total += self.blocks[i].corners[k].alpha * self.blocks[i].corners[k].loss
        return total - np.einsum("i,i", self.weights, self.weights) / 2

    def primal(self, const double[::1] w):
        """|w|^2 / 2 plus C times the sum of the greatest violations, for any weights."""
        if w.shape[0] != self.oracle.n_weights:
            raise ValueError("the weights don't fit the problem")
        cdef double total = 0, violation
        cdef Py_ssize_t i
        with nogil:
            for i in range(self.n_blocks):
                self.oracle.pulse.beat()
                self.totals.clear()
                violation = self.oracle.violate(i, &w[0], self.totals)
                total += max(0, violation - _totals_dot(self.totals, &w[0]))
        return self.C * total + np.einsum("i,i", w, w) / 2

    cdef void measure(self, Block* block) noexcept nogil:
        cdef Py_ssize_t k
        for k in range(block.n):
            block.corners[k].violation = block.corners[k].loss - _dot(&block.corners[k], &self.w[0])

    cdef int consult(self, Py_ssize_t i) except -1 nogil:
        cdef Block* block = &self.blocks[i]
        self.totals.clear()
        cdef double loss = self.oracle.violate(i, &self.w[0], self.totals)
        cdef double violation = loss - _totals_dot(self.totals, &self.w[0])
        cdef double known = block.corners[_steepest(block)].violation
        cdef double scale = loss + fabs(violation) + fabs(known)
        self.n_misses += violation < known - 1e-6 * (1 + scale)
        if violation > known + 1e-13 * scale:
            if block.n == MOST_CORNERS:
                self.merge(block)
            _append(block, self.totals, loss)
            block.corners[block.n - 1].violation = violation
        return 0

    cdef double improve(self, Block* block) noexcept nogil:
        # Steps work on the corners' products alone, and reach w together. Returns the gap before.
        cdef Corner* corners = block.corners
        cdef Py_ssize_t k, t, up = _steepest(block), down, _
        cdef double gap = 0, rise, curvature, gain, best, step, first_gain = 0
        for k in range(block.n):
            gap += corners[k].alpha * (corners[up].violation - corners[k].violation)
            corners[k].moved = 0
        for _ in range(2 * block.n):
            up, down, best, step = _steepest(block), -1, 0, 0
            for k in range(block.n):
                rise = corners[up].violation - corners[k].violation
                if corners[k].alpha > 0 and rise > 0:
                    curvature = _product(block, up, up) + _product(block, k, k)
                    curvature = max(curvature - 2 * _product(block, up, k), 1e-300)
                    gain = min(corners[k].alpha, rise / curvature)
                    if gain * (rise - gain * curvature / 2) > best:
                        down, step, best = k, gain, gain * (rise - gain * curvature / 2)
            if down < 0 or best < 0.01 * first_gain:
                break
            first_gain = max(first_gain, best)
            corners[up].alpha += step
            corners[up].moved += step
            corners[down].alpha -= step
            corners[down].moved -= step
            for k in range(block.n):
                corners[k].violation -= step * (_product(block, up, k) - _product(block, down, k))
        for k in range(block.n - 1, -1, -1):
            if corners[k].moved != 0:
                for t in range(corners[k].size):
                    self.w[corners[k].features[t]] += corners[k].moved * corners[k].values[t]
            corners[k].idle = 0 if corners[k].alpha > 0 else corners[k].idle + 1
            if corners[k].idle > PATIENCE:
                _remove(block, k)
        return gap

    cdef int merge(self, Block* block) except -1 nogil:
        # The two lightest corners give way to their weighted mean, which leaves w as it is.
        cdef Corner* corner = &block.corners[_lightest(block)]
        if corner.alpha == 0:
            _remove(block, corner - block.corners)
            return 0
        cdef double alpha = 0, loss = 0, violation = 0
        cdef Py_ssize_t t, _
        self.spare.clear()
        for _ in range(2):
            corner = &block.corners[_lightest(block)]
            alpha += corner.alpha
            loss += corner.alpha * corner.loss
            violation += corner.alpha * corner.violation
            for t in range(corner.size):
                self.spare.add(corner.features[t], corner.alpha * corner.values[t])
            _remove(block, corner - block.corners)
        for t in range(self.spare.n_touched):
            self.spare.values[self.spare.touched[t]] /= alpha
        _append(block, self.spare, loss / alpha)
        corner = &block.corners[block.n - 1]
        corner.alpha, corner.violation = alpha, violation / alpha
        return 0


cdef inline Py_ssize_t _steepest(Block* block) noexcept nogil:
    cdef Py_ssize_t k, best = 0
    for k in range(1, block.n):
        if block.corners[k].violation > block.corners[best].violation:
            best = k
    return best


cdef inline Py_ssize_t _lightest(Block* block) noexcept nogil:
    cdef Py_ssize_t k, best = 0
    for k in range(1, block.n):
        if block.corners[k].alpha < block.corners[best].alpha:
            best = k
    return best


cdef inline Py_ssize_t _cell(Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    return (max(a, b) * (max(a, b) + 1) >> 1) + min(a, b)


cdef inline double _product(Block* block, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    return block.gram[_cell(a, b)]


cdef inline double _dot(Corner* corner, const double* dense) noexcept nogil:
    cdef double even = 0, odd = 0
    cdef Py_ssize_t t
    for t in range(0, corner.size - 1, 2):
        even += corner.values[t] * dense[corner.features[t]]
        odd += corner.values[t + 1] * dense[corner.features[t + 1]]
    if corner.size & 1:
        even += corner.values[corner.size - 1] * dense[corner.features[corner.size - 1]]
    return even + odd


cdef double _totals_dot(Totals totals, const double* w) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t t
    for t in range(totals.n_touched):
        total += totals.values[totals.touched[t]] * w[totals.touched[t]]
    return total


cdef int _append(Block* block, Totals psi, double loss) except -1 nogil:
    cdef Py_ssize_t t, k, size = 0
    if block.n == block.room:
        k = max(2, 2 * block.room)
        block.corners = <Corner*>_allocated(realloc(block.corners, k * sizeof(Corner)))
        block.gram = <double*>_allocated(realloc(block.gram, _cell(k, 0) * sizeof(double)))
        block.room = k
    for t in range(psi.n_touched):
        size += psi.values[psi.touched[t]] != 0
    cdef Corner* corner = &block.corners[block.n]
    corner.values = <double*>_allocated(malloc(size * (sizeof(double) + sizeof(int32_t)) + 1))
    corner.features = <int32_t*>(corner.values + size)
    corner.size = corner.idle = 0
    corner.loss, corner.alpha, corner.violation = loss, 0, -INFINITY
    block.n += 1
    for t in range(psi.n_touched):
        if psi.values[psi.touched[t]] != 0:
            corner.features[corner.size] = psi.touched[t]
            corner.values[corner.size] = psi.values[psi.touched[t]]
            corner.size += 1
    for k in range(block.n):
        block.gram[_cell(block.n - 1, k)] = _dot(&block.corners[k], &psi.values[0])
    return 0


cdef void _remove(Block* block, Py_ssize_t gone) noexcept nogil:
    cdef Py_ssize_t k, last = block.n - 1
    free(block.corners[gone].values)
    block.corners[gone] = block.corners[last]
    for k in range(last):
        block.gram[_cell(gone, k)] = _product(block, last, last if k == gone else k)
    block.n = last


cdef void* _allocated(void* memory) except NULL nogil:
    if memory == NULL:
        with gil:
            raise MemoryError
    return memory
