"""The seam between kernels and solver: a matrix that is computed a row at a time."""

from cpython.exc cimport PyErr_CheckSignals
from libc.string cimport memcpy
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

import numpy as np

from structk.threads import check_task


cdef class Cursor:
    """One thread's access to a row source. It owns the scratch space; subclasses give `fill`.

    A value must not depend on `start`, `stop` or the rows filled before or with it.
    """

    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef int fill_many(self, const Py_ssize_t* rows, Py_ssize_t count, Py_ssize_t start,
                       Py_ssize_t stop, double* out) except -1 nogil:
        cdef Py_ssize_t r
        for r in range(count):
            self.fill(rows[r], start, stop, out + r * (stop - start))
        return 0


cdef class BatchCursor(Cursor):
    """A cursor that gives `fill_many` instead, for at most its source's `batch` rows."""

    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil:
        return self.fill_many(&i, 1, start, stop, out)


cdef class RowSource:
    """An immutable matrix of kernel values between row items and column items.

    `diagonal[i]` is row item i's value against itself, whatever the columns are.
    `batch` is the number of rows worth filling together. `repacks` says that a view from `take`
    costs in proportion to its own columns. `blank` lists the rows whose item has no features.
    """

    def __init__(self, diagonal, Py_ssize_t n_columns, Py_ssize_t batch=1, bint repacks=False):
        self.diagonal = np.ascontiguousarray(diagonal, dtype=np.float64)
        self.n_rows = len(self.diagonal)
        self.n_columns = n_columns
        self.batch = batch
        self.repacks = repacks
        self.blank = np.empty(0, dtype=np.intp)

    @property
    def shape(self):
        return self.n_rows, self.n_columns

    def cursor(self):
        raise NotImplementedError

    def take(self, rows, columns):
        """The view of the given rows and columns, which may repeat."""
        return self._take(_positions(rows, self.n_rows), _positions(columns, self.n_columns))

    def _take(self, rows, columns):
        return Gathered(self, rows, columns)

    def within(self, double error):
        """For a square source: one that may be faster, whose values err by about `error`."""
        return self

    def gaussian_within(self, double slope, double error):
        """The same for a Gaussian of this source, in one step; None if there is no such way."""
        return None

    def row(self, Py_ssize_t i, Py_ssize_t start=0, stop=None):
        """One row, or a stretch of it, as a new array."""
        cdef Py_ssize_t end = self.n_columns if stop is None else stop
        if not (0 <= i < self.n_rows and 0 <= start <= end <= self.n_columns):
            raise IndexError(f"row {i}, columns {start} to {end} lie outside {self.shape}")
        cdef Cursor cursor = self.cursor()
        cdef double[::1] out = np.empty(end - start)
        if end > start:
            with nogil:
                cursor.fill(i, start, end, &out[0])
        return np.asarray(out)


def _positions(positions, Py_ssize_t size):
    positions = np.ascontiguousarray(positions, dtype=np.intp)
    if len(positions) and not 0 <= positions.min() <= positions.max() < size:
        raise IndexError(f"a position lies outside 0 to {size - 1}")
    return positions


cdef class Gathered(RowSource):
    """A view that fills the stretch of a row that spans its columns, and picks from that."""

    cdef RowSource base
    cdef const Py_ssize_t[::1] rows, columns
    cdef Py_ssize_t first, last

    def __init__(self, RowSource base, rows, columns):
        super().__init__(base.diagonal[rows], len(columns))
        self.base, self.rows, self.columns = base, rows, columns
        if len(columns):
            self.first, self.last = columns.min(), columns.max() + 1

    def cursor(self):
        return GatherCursor(self)

    def _take(self, rows, columns):
        return Gathered(self.base, np.asarray(self.rows)[rows], np.asarray(self.columns)[columns])


cdef class GatherCursor(Cursor):
    cdef Gathered view
    cdef Cursor base
    cdef double[::1] whole

    def __init__(self, Gathered view):
        self.view, self.base = view, view.base.cursor()
        self.whole = np.empty(view.last - view.first)

    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil:
        cdef Py_ssize_t j, first = self.view.first
        self.base.fill(self.view.rows[i], first, self.view.last, &self.whole[0])
        for j in range(start, stop):
            out[j - start] = self.whole[self.view.columns[j] - first]
        return 0


cdef class Computed(RowSource):
    """Rows from a Python function of (i, start, stop), which runs with the GIL."""

    cdef object function

    def __init__(self, function, diagonal, Py_ssize_t n_columns):
        super().__init__(diagonal, n_columns)
        self.function = function

    def cursor(self):
        return ComputedCursor(self.function)


cdef class ComputedCursor(Cursor):
    cdef object function

    def __init__(self, function):
        self.function = function

    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil:
        with gil:
            _copy(self.function(i, start, stop), stop - start, out)
        return 0


cdef int _copy(values, Py_ssize_t count, double* out) except -1:
    cdef const double[::1] row = np.ascontiguousarray(values, dtype=np.float64)
    if row.shape[0] != count:
        raise ValueError(f"a row of {count} values was asked for, but {row.shape[0]} came")
    memcpy(out, &row[0], count * sizeof(double))
    return 0


cdef class Pulse:
    """Lets a loop without the GIL answer Ctrl-C: `beat` calls back some twenty times a second.

    The callback stops the loop by raising, as it does once the thread's task is abandoned.
    One pulse serves one thread.
    """

    def __init__(self, callback=None):
        self.callback = callback
        self.due = _now() + 0.05

    cdef int beat(self) except -1 nogil:
        if _now() < self.due:
            return 0
        with gil:
            PyErr_CheckSignals()
            check_task()
            if self.callback is not None:
                self.callback()
        self.due = _now() + 0.05
        return 0


cdef inline double _now() noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_MONOTONIC, &now)
    return now.tv_sec + 1e-9 * now.tv_nsec
