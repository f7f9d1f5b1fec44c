"""A precomputed matrix as a row source."""

from cython cimport floating

from structk._ext.rows cimport Cursor, RowSource

import numpy as np


cdef class Stored(RowSource):
    """Rows and columns of a float32 or float64 array, which is never copied.

    Only a square array shows its row items' own values; for any other, `diagonal` is NaN.
    """

    cdef object matrix
    cdef const float[:, :] narrow
    cdef const double[:, :] wide
    cdef bint is_wide
    cdef const Py_ssize_t[::1] rows, columns

    def __init__(self, matrix, diagonal=None, rows=None, columns=None):
        n_rows, n_columns = matrix.shape
        if diagonal is None:
            diagonal = matrix.diagonal() if n_rows == n_columns else np.full(n_rows, np.nan)
        self.rows = np.arange(n_rows) if rows is None else rows
        self.columns = np.arange(n_columns) if columns is None else columns
        if len(diagonal) != self.rows.shape[0]:
            raise ValueError(f"{len(diagonal)} diagonal values don't fit {len(self.rows)} rows")
        super().__init__(diagonal, self.columns.shape[0], 1, True)
        self.matrix, self.is_wide = matrix, matrix.dtype == np.float64
        if self.is_wide:
            self.wide = matrix
        else:
            self.narrow = matrix

    def cursor(self):
        return StoredCursor(self)

    def _take(self, rows, columns):
        return Stored(self.matrix, self.diagonal[rows], np.asarray(self.rows)[rows],
                      np.asarray(self.columns)[columns])


cdef class StoredCursor(Cursor):
    cdef Stored source

    def __init__(self, Stored source):
        self.source = source

    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil:
        cdef const Py_ssize_t* columns = &self.source.columns[start]
        i = self.source.rows[i]
        if self.source.is_wide:
            _pick(&self.source.wide[i, 0], self.source.wide.strides[1], columns, stop - start, out)
        else:
            _pick(&self.source.narrow[i, 0], self.source.narrow.strides[1], columns, stop - start,
                  out)
        return 0


cdef inline void _pick(const floating* row, Py_ssize_t stride, const Py_ssize_t* columns,
                       Py_ssize_t n, double* out) noexcept nogil:
    cdef Py_ssize_t j
    for j in range(n):
        out[j] = (<const floating*>(<const char*>row + columns[j] * stride))[0]
