"""Row sources made of other row sources."""

from libc.stdint cimport int32_t, int64_t

from structk._ext.rows cimport BatchCursor, Cursor, RowSource

import numpy as np

cdef extern from * nogil:
    """
    #define LOOPS "algebra.h"
    #include "dispatch.h"
    """
    void gaussian "DISPATCH(gaussian)"(double*, Py_ssize_t, double, double, const double*)
    void scale "DISPATCH(scale)"(double*, Py_ssize_t, double, const double*)
    void power "DISPATCH(power)"(double*, Py_ssize_t, double, double, long)
    void sigmoid "DISPATCH(sigmoid)"(double*, Py_ssize_t, double, double)
    void distance "DISPATCH(distance)"(double*, Py_ssize_t, double, const double*)
    void tanimoto "DISPATCH(tanimoto)"(double*, Py_ssize_t, double, const double*)

cdef enum Function:
    SCALE, POWER, SIGMOID, GAUSSIAN, DISTANCE, TANIMOTO

FUNCTIONS = {
    "scale": SCALE, "power": POWER, "sigmoid": SIGMOID, "gaussian": GAUSSIAN,
    "distance": DISTANCE, "tanimoto": TANIMOTO,
}


cdef class Mapped(RowSource):
    """A function of each value v of a source, and of a term r of its row and c of its column.

    scale: v r c.  power: (slope v + offset)^degree.  sigmoid: tanh(slope v + offset).
    gaussian: exp(min(0, slope v + r + c)).  distance: r + c - 2 v.  tanimoto: v / (r + c - v).
    """

    cdef RowSource base
    cdef str name
    cdef Function function
    cdef const double[::1] row_terms, column_terms
    cdef double slope, offset
    cdef long degree

    def __init__(self, RowSource base, str function, diagonal, row_terms=None, column_terms=None,
                 double slope=1, double offset=0, long degree=1):
        super().__init__(diagonal, base.n_columns, base.batch, base.repacks)
        self.base, self.blank = base, base.blank
        self.name, self.function = function, FUNCTIONS[function]
        self.row_terms = np.zeros(base.n_rows) if row_terms is None else row_terms
        self.column_terms = np.zeros(base.n_columns) if column_terms is None else column_terms
        self.slope, self.offset, self.degree = slope, offset, degree
        if (self.row_terms.shape[0], self.column_terms.shape[0]) != base.shape:
            raise ValueError(f"the terms don't fit a source of shape {base.shape}")

    def cursor(self):
        return MappedCursor(self)

    def _take(self, rows, columns):
        return Mapped(
            self.base._take(rows, columns), self.name, self.diagonal[rows],
            np.asarray(self.row_terms)[rows], np.asarray(self.column_terms)[columns],
            self.slope, self.offset, self.degree,
        )

    def within(self, double error):
        if self.function != GAUSSIAN or self.slope == 0:
            return self
        return self.base.gaussian_within(self.slope, error) or Mapped(
            self.base.within(error / abs(self.slope)), self.name, self.diagonal, self.row_terms,
            self.column_terms, self.slope,
        )

    cdef void apply(self, double* v, Py_ssize_t i, Py_ssize_t start, Py_ssize_t n) noexcept nogil:
        if self.function == SCALE:
            scale(v, n, self.row_terms[i], &self.column_terms[start])
        elif self.function == POWER:
            power(v, n, self.slope, self.offset, self.degree)
        elif self.function == SIGMOID:
            sigmoid(v, n, self.slope, self.offset)
        elif self.function == GAUSSIAN:
            gaussian(v, n, self.slope, self.row_terms[i], &self.column_terms[start])
        elif self.function == DISTANCE:
            distance(v, n, self.row_terms[i], &self.column_terms[start])
        else:
            tanimoto(v, n, self.row_terms[i], &self.column_terms[start])


cdef class MappedCursor(BatchCursor):
    cdef Mapped source
    cdef Cursor base

    def __init__(self, Mapped source):
        self.source, self.base = source, source.base.cursor()

    cdef int fill_many(self, const Py_ssize_t* rows, Py_ssize_t count, Py_ssize_t start,
                       Py_ssize_t stop, double* out) except -1 nogil:
        cdef Py_ssize_t r, n = stop - start
        self.base.fill_many(rows, count, start, stop, out)
        for r in range(count):
            self.source.apply(out + r * n, rows[r], start, n)
        return 0


cdef class Combined(RowSource):
    """The element-wise sum, or product, of two sources."""

    cdef RowSource left, right
    cdef bint multiply

    def __init__(self, RowSource left, RowSource right, bint multiply=False):
        if left.shape != right.shape:
            raise ValueError(f"can't combine shapes {left.shape} and {right.shape}")
        with np.errstate(over="ignore", invalid="ignore"):
            diagonal = (np.multiply if multiply else np.add)(left.diagonal, right.diagonal)
        super().__init__(
            diagonal, left.n_columns, min(left.batch, right.batch), left.repacks and right.repacks
        )
        self.left, self.right, self.multiply = left, right, multiply
        self.blank = (np.union1d if multiply else np.intersect1d)(left.blank, right.blank)

    def cursor(self):
        return CombinedCursor(self)

    def _take(self, rows, columns):
        return Combined(
            self.left._take(rows, columns), self.right._take(rows, columns), self.multiply
        )


cdef class CombinedCursor(BatchCursor):
    cdef Cursor left, right
    cdef bint multiply
    cdef double[::1] scratch

    def __init__(self, Combined source):
        self.left, self.right = source.left.cursor(), source.right.cursor()
        self.multiply = source.multiply
        self.scratch = np.empty(source.batch * source.n_columns)

    cdef int fill_many(self, const Py_ssize_t* rows, Py_ssize_t count, Py_ssize_t start,
                       Py_ssize_t stop, double* out) except -1 nogil:
        cdef Py_ssize_t j, n = count * (stop - start)
        cdef double* other = &self.scratch[0]
        self.left.fill_many(rows, count, start, stop, out)
        self.right.fill_many(rows, count, start, stop, other)
        if self.multiply:
            for j in range(n):
                out[j] *= other[j]
        else:
            for j in range(n):
                out[j] += other[j]
        return 0


cdef class Weighted(RowSource):
    """K W', for a source K and a CSR matrix W: each column is a weighted sum of K's columns."""

    cdef RowSource base
    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] columns
    cdef const double[::1] weights

    def __init__(self, RowSource base, weights):
        if weights.shape[1] != base.n_columns:
            raise ValueError(f"{weights.shape[1]} weights don't fit {base.n_columns} columns")
        super().__init__(base.diagonal, weights.shape[0], max(base.batch, 4))
        self.base, self.blank = base, base.blank
        self.offsets = np.asarray(weights.indptr, dtype=np.int64)
        self.columns = np.asarray(weights.indices, dtype=np.int32)
        self.weights = np.ascontiguousarray(weights.data, dtype=np.float64)

    def cursor(self):
        return WeightedCursor(self)


cdef class WeightedCursor(BatchCursor):
    cdef Weighted source
    cdef Cursor base
    cdef double[::1] scratch

    def __init__(self, Weighted source):
        self.source, self.base = source, source.base.cursor()
        self.scratch = np.empty(source.batch * source.base.n_columns)

    cdef int fill_many(self, const Py_ssize_t* rows, Py_ssize_t count, Py_ssize_t start,
                       Py_ssize_t stop, double* out) except -1 nogil:
        cdef Py_ssize_t n = self.source.base.n_columns, step = self.source.base.batch, r = 0
        while n and r < count:
            self.base.fill_many(rows + r, min(step, count - r), 0, n, &self.scratch[r * n])
            r += step
        for r in range(0, count, 4):
            self.sum_rows(r, min(4, count - r), start, stop, out + r * (stop - start))
        return 0

    cdef void sum_rows(self, Py_ssize_t first, Py_ssize_t count, Py_ssize_t start,
                       Py_ssize_t stop, double* out) noexcept nogil:
        # Four rows share each look-up of a weight. Fewer repeat the last, for one code path.
        cdef Py_ssize_t n = self.source.base.n_columns, r, m, t, j
        cdef const double* row[4]
        cdef double[4] total
        cdef double weight
        for r in range(4):
            row[r] = &self.scratch[(first + min(r, count - 1)) * n]
        for m in range(start, stop):
            total[0] = total[1] = total[2] = total[3] = 0
            for t in range(self.source.offsets[m], self.source.offsets[m + 1]):
                j, weight = self.source.columns[t], self.source.weights[t]
                for r in range(4):
                    total[r] += weight * row[r][j]
            for r in range(count):
                out[r * (stop - start) + m - start] = total[r]
