"""Sums, over an item's tuples of parts, of products of kernels on those parts.

`sources[d]` compares the distinct parts in place d, and parts[t, d] is tuple t's part there.
`counts` is a CSR matrix of items by tuples. Only tuples of one group are compared, and both
sides' tuples are numbered so that groups never fall.
"""

from libc.stdint cimport int64_t
from libc.string cimport memset

from structk._ext.rows cimport Cursor, Pulse, RowSource

import numpy as np


cdef class Tuples:
    """The distinct tuples of some items, in the types that the loops read."""

    cdef const int64_t[::1] offsets, held, groups
    cdef const double[::1] counts
    cdef const int64_t[::1, :] parts

    def __init__(self, counts, parts, groups):
        self.offsets = np.ascontiguousarray(counts.indptr, dtype=np.int64)
        self.held = np.ascontiguousarray(counts.indices, dtype=np.int64)
        self.counts = np.ascontiguousarray(counts.data, dtype=np.float64)
        self.parts = np.asfortranarray(parts, dtype=np.int64)
        self.groups = np.ascontiguousarray(groups, dtype=np.int64)


cdef class PartSums(RowSource):
    """Items against single tuples; without `columns`, against the columns of the one source."""

    cdef list sources
    cdef Tuples rows, columns
    cdef const int64_t[::1] firsts, lasts

    def __init__(self, list sources, Tuples rows, Tuples columns, diagonal):
        n_columns = sources[0].n_columns if columns is None else columns.groups.shape[0]
        super().__init__(diagonal, n_columns)
        self.sources, self.rows, self.columns = sources, rows, columns
        groups = np.zeros(n_columns) if columns is None else columns.groups
        self.firsts = np.searchsorted(groups, rows.groups, "left")
        self.lasts = np.searchsorted(groups, rows.groups, "right")

    def cursor(self):
        return PartCursor(self)


cdef class Places:
    """A cursor for each place, and room for a row of any of them."""

    cdef list cursors
    cdef size_t[::1] addresses
    cdef Py_ssize_t[::1] widths
    cdef double[::1] row
    cdef Pulse pulse

    def __init__(self, list sources):
        self.cursors, self.pulse = [source.cursor() for source in sources], Pulse()
        self.addresses = np.array([id(cursor) for cursor in self.cursors], dtype=np.uintp)
        self.widths = np.array([source.n_columns for source in sources], dtype=np.intp)
        self.row = np.empty(max(self.widths))

    cdef int load(self, Py_ssize_t d, Py_ssize_t part, Py_ssize_t start,
                  Py_ssize_t stop) except -1 nogil:
        # Afterwards row[j] is the value of `part` against part j, for j from start to stop.
        cdef void* cursor = <void*>self.addresses[d]
        if stop - start > 256:
            self.pulse.beat()
        return (<Cursor>cursor).fill(part, start, stop, &self.row[start])


cdef class PartCursor(Cursor):
    cdef PartSums source
    cdef Places places
    cdef double[::1] products

    def __init__(self, PartSums source):
        self.source, self.places = source, Places(source.sources)
        self.products = np.empty(source.n_columns)

    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil:
        cdef Py_ssize_t entry, t, first, last, j
        cdef const double* row = &self.places.row[0]
        cdef double count
        memset(out, 0, (stop - start) * sizeof(double))
        for entry in range(self.source.rows.offsets[i], self.source.rows.offsets[i + 1]):
            t, count = self.source.rows.held[entry], self.source.rows.counts[entry]
            first, last = max(start, self.source.firsts[t]), min(stop, self.source.lasts[t])
            if first >= last:
                continue
            if self.source.columns is None:
                self.places.load(0, self.source.rows.parts[t, 0], first, last)
            else:
                self.multiply(t, first, last)
                row = &self.products[0]
            for j in range(first, last):
                out[j - start] += count * row[j]
        return 0

    cdef int multiply(self, Py_ssize_t t, Py_ssize_t first, Py_ssize_t last) except -1 nogil:
        cdef double* products = &self.products[0]
        cdef const double* row = &self.places.row[0]
        cdef const int64_t* parts
        cdef Py_ssize_t d, j
        for d in range(self.places.widths.shape[0]):
            self.places.load(d, self.source.rows.parts[t, d], 0, self.places.widths[d])
            parts = &self.source.columns.parts[0, d]
            if d == 0:
                for j in range(first, last):
                    products[j] = row[parts[j]]
            else:
                for j in range(first, last):
                    products[j] *= row[parts[j]]
        return 0


def own_values(list squares, Tuples tuples):
    """Each item against itself. An item's tuples must be listed in rising order."""
    cdef Py_ssize_t n = tuples.offsets.shape[0] - 1, i, first, last
    cdef double[::1] totals = np.zeros(n)
    cdef double[::1] products = np.empty(np.diff(tuples.offsets).max(initial=0))
    cdef Places places = Places(squares)
    with nogil:
        for i in range(n):
            first = last = tuples.offsets[i]
            while first < tuples.offsets[i + 1]:
                while (last < tuples.offsets[i + 1]
                       and tuples.groups[tuples.held[last]] == tuples.groups[tuples.held[first]]):
                    last += 1
                _add_group(places, tuples, first, last, &products[0], &totals[i])
                first = last
    return np.asarray(totals)


cdef int _add_group(Places places, Tuples tuples, Py_ssize_t first, Py_ssize_t last,
                    double* products, double* total) except -1 nogil:
    cdef const int64_t* held = &tuples.held[first]
    cdef const double* counts = &tuples.counts[first]
    cdef const int64_t* parts
    cdef Py_ssize_t n = last - first, a, b, d, low, high
    for a in range(n):
        places.pulse.beat()
        for b in range(n):
            products[b] = counts[a] * counts[b]
        for d in range(places.widths.shape[0]):
            parts = &tuples.parts[0, d]
            low = high = parts[held[0]]
            for b in range(n):
                low, high = min(low, parts[held[b]]), max(high, parts[held[b]])
            places.load(d, parts[held[a]], low, high + 1)
            for b in range(n):
                products[b] *= places.row[parts[held[b]]]
        for b in range(n):
            total[0] += products[b]
    return 0
