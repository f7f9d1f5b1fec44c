"""The subsequence kernel's rows: a dynamic programme over several columns at once."""

cimport cython
from libc.math cimport NAN
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from structk._ext.rows cimport Cursor, Pulse, RowSource

import numpy as np

cdef extern from * nogil:
    """
    #define LOOPS "subsequences.h"
    #include "dispatch.h"
    """
    enum: LANES
    void add_symbol "DISPATCH(add_symbol)"(const double*, const double*, Py_ssize_t, int, int,
                                           double, double*, double*)


@cython.final
cdef class Strings:
    """String i is symbols[starts[i] : starts[i] + lengths[i]]."""

    cdef const int32_t[::1] symbols
    cdef const int64_t[::1] starts, lengths

    def __init__(self, symbols, starts, lengths):
        self.symbols, self.starts, self.lengths = symbols, starts, lengths

    cdef Strings take(self, positions):
        return Strings(
            self.symbols, np.take(self.starts, positions), np.take(self.lengths, positions)
        )


@cython.final
cdef class Programme:
    """One thread's space for comparing anything with up to LANES of the given strings."""

    cdef Strings strings
    cdef int shortest, longest
    cdef double decay
    cdef Pulse pulse
    cdef Py_ssize_t width
    cdef double[::1] lanes, prefixes
    cdef double[LANES] totals

    def __init__(self, Strings strings, int shortest, int longest, double decay):
        self.strings, self.shortest, self.longest, self.decay = strings, shortest, longest, decay
        size = (np.max(strings.lengths, initial=0) + 1) * LANES
        self.lanes, self.prefixes, self.pulse = np.empty(size), np.empty(size * longest), Pulse()

    cdef void load(self, const Py_ssize_t* chosen, Py_ssize_t count) noexcept nogil:
        # The padding is NaN, which equals nothing and so adds nothing.
        cdef Py_ssize_t lane, j
        cdef const int32_t* symbols
        self.width = 0
        for lane in range(count):
            self.width = max(self.width, self.strings.lengths[chosen[lane]])
        for j in range(self.width * LANES):
            self.lanes[j] = NAN
        for lane in range(count):
            symbols = &self.strings.symbols[self.strings.starts[chosen[lane]]]
            for j in range(self.strings.lengths[chosen[lane]]):
                self.lanes[j * LANES + lane] = symbols[j]

    cdef int run(self, const int32_t* x, Py_ssize_t length) except -1 nogil:
        # Sets `totals` to x against each lane; without x, to each lane against itself.
        cdef double[LANES] symbol
        cdef Py_ssize_t i, lane
        memset(self.totals, 0, sizeof(self.totals))
        memset(&self.prefixes[0], 0, (self.longest - 1) * (self.width + 1) * sizeof(symbol))
        for i in range(length):
            if i % 64 == 63:
                self.pulse.beat()
            for lane in range(LANES):
                symbol[lane] = self.lanes[i * LANES + lane] if x == NULL else x[i]
            add_symbol(symbol, &self.lanes[0], self.width, self.shortest, self.longest, self.decay,
                       &self.prefixes[0], self.totals)
        return 0


def self_subsequences(Strings strings, int shortest, int longest, double decay):
    """Each string's value against itself."""
    cdef Programme programme = Programme(strings, shortest, longest, decay)
    cdef const Py_ssize_t[::1] order = np.argsort(strings.lengths)
    cdef Py_ssize_t n = order.shape[0], first = 0, lane
    cdef double[::1] totals = np.empty(n)
    with nogil:
        while first < n:
            programme.pulse.beat()
            programme.load(&order[first], min(LANES, n - first))
            programme.run(NULL, programme.width)
            for lane in range(min(LANES, n - first)):
                totals[order[first + lane]] = programme.totals[lane]
            first += LANES
    return np.asarray(totals)


cdef class SubsequenceRows(RowSource):
    """The sum of K_shortest to K_longest between queries and strings."""

    cdef Strings queries, strings
    cdef int shortest, longest
    cdef double decay
    cdef const Py_ssize_t[::1] order  # by length, so that the lanes hold little padding

    def __init__(self, Strings queries, Strings strings, int shortest, int longest, double decay,
                 diagonal):
        super().__init__(diagonal, strings.lengths.shape[0], 1, True)
        self.queries, self.strings, self.order = queries, strings, np.argsort(strings.lengths)
        self.shortest, self.longest, self.decay = shortest, longest, decay

    def cursor(self):
        return SubsequenceCursor(self)

    def _take(self, rows, columns):
        return SubsequenceRows(self.queries.take(rows), self.strings.take(columns), self.shortest,
                               self.longest, self.decay, self.diagonal[rows])


cdef class SubsequenceCursor(Cursor):
    cdef SubsequenceRows source
    cdef Programme programme

    def __init__(self, SubsequenceRows source):
        self.source = source
        self.programme = Programme(source.strings, source.shortest, source.longest, source.decay)

    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil:
        cdef const int32_t* x = &self.source.queries.symbols[self.source.queries.starts[i]]
        cdef Py_ssize_t[LANES] chosen
        cdef Py_ssize_t t, lane, count = 0, left = stop - start
        for t in range(self.source.n_columns):
            if not start <= self.source.order[t] < stop:
                continue
            chosen[count] = self.source.order[t]
            count, left = count + 1, left - 1
            if count == LANES or left == 0:
                self.programme.load(chosen, count)
                self.programme.run(x, self.source.queries.lengths[i])
                for lane in range(count):
                    out[chosen[lane] - start] = self.programme.totals[lane]
                count = 0
        return 0
