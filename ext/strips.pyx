"""Writes strips of a row source into a matrix."""

from cython cimport floating
from libc.float cimport DBL_MAX, FLT_MAX

from structk._ext.rows cimport Cursor, Pulse, RowSource
from structk._ext.values cimport vectorised, within

import numpy as np


def instruction_set():
    """Which version of the hot loops this process runs."""
    return "avx2" if vectorised() else "portable"


cdef class StripWriter:
    """One thread's share of filling a matrix."""

    cdef RowSource source
    cdef Cursor cursor
    cdef Pulse pulse
    cdef double[::1] scratch
    cdef Py_ssize_t[::1] rows

    def __init__(self, RowSource source):
        self.source, self.cursor, self.pulse = source, source.cursor(), Pulse()
        self.scratch = np.empty(min(source.batch, source.n_rows) * source.n_columns)
        self.rows = np.empty(source.batch, dtype=np.intp)

    def write(self, floating[:, :] out, Py_ssize_t first, Py_ssize_t last, bint symmetric):
        """Fills rows first to last; if symmetric, up to the diagonal, and their mirror image.

        Returns the first row with a value that `out` can't hold, or -1.
        """
        cdef double limit = FLT_MAX if floating is float else DBL_MAX
        cdef const double[::1] diagonal = self.source.diagonal
        cdef Py_ssize_t top = first, count, width, stop, r, j
        cdef double* row
        with nogil:
            while top < last:
                self.pulse.beat()
                count = min(self.source.batch, last - top)
                width = top + count if symmetric else self.source.n_columns
                for r in range(count):
                    self.rows[r] = top + r
                self.cursor.fill_many(&self.rows[0], count, 0, width, &self.scratch[0])
                for r in range(count):
                    row, stop = &self.scratch[r * width], width
                    if symmetric:
                        row[top + r], stop = diagonal[top + r], top + r + 1
                    if not within(row, stop, limit):
                        with gil:
                            return top + r
                    for j in range(stop):
                        out[top + r, j] = <floating>row[j]
                top += count
            if symmetric:
                _mirror(out, first, last)
        return -1


cdef void _mirror(floating[:, :] out, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
    # Four columns at a time, so that each line of the strip is read from the cache few times.
    cdef Py_ssize_t i, j, quads = first // 4
    for j in range(quads):
        for i in range(first, last):
            out[4 * j, i] = out[i, 4 * j]
            out[4 * j + 1, i] = out[i, 4 * j + 1]
            out[4 * j + 2, i] = out[i, 4 * j + 2]
            out[4 * j + 3, i] = out[i, 4 * j + 3]
    for j in range(4 * quads, last):
        for i in range(max(first, j + 1), last):
            out[j, i] = out[i, j]
