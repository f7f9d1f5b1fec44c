"""A kernel between items as the sum of another kernel over all pairs of their parts."""

from libc.stdint cimport int64_t
from libc.string cimport memset

from structk._ext.rows cimport Cursor, Pulse, RowSource

import numpy as np

cdef enum:
    STRETCH = 2048  # columns of the base that are filled at a time, so that they stay in the cache


cdef class BlockSums(RowSource):
    """The sums of a source's blocks. Item i's parts are those from starts[i] to starts[i + 1]."""

    cdef RowSource base
    cdef const int64_t[::1] row_starts, column_starts

    def __init__(self, RowSource base, row_starts, column_starts, diagonal):
        super().__init__(diagonal, len(column_starts) - 1, 1, base.repacks)
        self.base, self.row_starts, self.column_starts = base, row_starts, column_starts
        if (row_starts[self.n_rows], column_starts[self.n_columns]) != base.shape:
            raise ValueError(f"the blocks don't fit a source of shape {base.shape}")

    def cursor(self):
        return BlockCursor(self)

    def _take(self, rows, columns):
        row_parts, row_starts = _parts_of(self.row_starts, rows)
        column_parts, column_starts = _parts_of(self.column_starts, columns)
        if not (self.repacks and len(row_parts) and len(column_parts)):
            return RowSource._take(self, rows, columns)
        base = self.base._take(row_parts, column_parts)
        return BlockSums(base, row_starts, column_starts, self.diagonal[rows])


def _parts_of(starts, items):
    sizes = np.diff(starts)[items]
    packed = np.concatenate([[0], np.cumsum(sizes)])
    shifts = np.repeat(np.take(starts, items) - packed[: len(items)], sizes)
    return np.arange(len(shifts)) + shifts, packed


def diagonal_blocks(RowSource square, starts):
    """The sums of the blocks on a square source's diagonal."""
    cdef double[::1] sums = np.zeros(len(starts) - 1)
    cdef BlockCursor cursor = BlockSums(square, starts, starts, sums).cursor()
    cdef Py_ssize_t i
    with nogil:
        for i in range(sums.shape[0]):
            cursor.fill(i, i, i + 1, &sums[i])
    return np.asarray(sums)


cdef class BlockCursor(Cursor):
    cdef BlockSums source
    cdef Cursor base
    cdef double[::1] values, totals
    cdef Py_ssize_t[::1] parts
    cdef Pulse pulse

    def __init__(self, BlockSums source):
        self.source, self.base, self.pulse = source, source.base.cursor(), Pulse()
        self.values, self.totals = np.empty(source.base.batch * STRETCH), np.empty(STRETCH)
        self.parts = np.empty(source.base.batch, dtype=np.intp)

    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil:
        cdef const int64_t* starts = &self.source.column_starts[0]
        cdef Py_ssize_t first = starts[start], last, j = start, part
        memset(out, 0, (stop - start) * sizeof(double))
        while first < starts[stop]:
            last = min(first + STRETCH, starts[stop])
            self.add_rows(i, first, last)
            for part in range(first, last):
                while starts[j + 1] <= part:
                    j += 1
                out[j - start] += self.totals[part - first]
            first = last
        return 0

    cdef int add_rows(self, Py_ssize_t i, Py_ssize_t first, Py_ssize_t last) except -1 nogil:
        # Sums a stretch of the rows of item i's parts into `totals`.
        cdef Py_ssize_t part = self.source.row_starts[i], end = self.source.row_starts[i + 1]
        cdef Py_ssize_t width = last - first, count, r, j
        cdef double* totals = &self.totals[0]
        cdef const double* row
        memset(totals, 0, width * sizeof(double))
        while part < end:
            self.pulse.beat()
            count = min(self.parts.shape[0], end - part)
            for r in range(count):
                self.parts[r] = part + r
            self.base.fill_many(&self.parts[0], count, first, last, &self.values[0])
            for r in range(count):
                row = &self.values[r * width]
                for j in range(width):
                    totals[j] += row[j]
            part += count
        return 0
