"""The weighted degree kernel's rows: sequences of one length, compared place by place."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from structk._ext.rows cimport BatchCursor, Pulse, RowSource

import numpy as np

cdef extern from * nogil:
    """
    #define LOOPS "positions.h"
    #include "dispatch.h"
    """
    enum: TILE
    void add_runs "DISPATCH(add_runs)"(const int32_t*, const int32_t*, Py_ssize_t, int32_t, double,
                                       double*)

cdef enum:
    LONG = 2048  # a pass over a longer sequence dwarfs a look at the clock


def tile_sequences(sequences):
    """A matrix of symbols, transposed in tiles."""
    n, length = sequences.shape
    padded = np.full((-(-n // TILE) * TILE, length), -1, dtype=np.int32)
    padded[:n] = sequences
    return np.ascontiguousarray(padded.reshape(len(padded) // TILE, TILE, length).swapaxes(1, 2))


def self_matches(const int32_t[:, ::1] sequences, int degree, Py_ssize_t max_shift):
    """Each sequence's value against itself."""
    cdef double[::1] totals = np.zeros(sequences.shape[0])
    cdef Py_ssize_t i, shift, p, length = sequences.shape[1]
    cdef int64_t run, gain, total, same
    cdef Pulse pulse = Pulse()
    with nogil:
        for i in range(sequences.shape[0]):
            for shift in range(min(max_shift + 1, length)):
                if length > LONG or i % 1024 == 0:
                    pulse.beat()
                run = gain = total = 0
                for p in range(length - shift):
                    same = (sequences[i, p] >= 0) & (sequences[i, p] == sequences[i, p + shift])
                    gain = (gain + degree - run) * same
                    run = min(run + 1, degree) * same
                    total += gain
                totals[i] += <double>total / max(shift, 1)
    return np.asarray(totals) / (degree * (degree + 1) // 2)


cdef class PositionRows(RowSource):
    """Queries, a row of symbols each, against the first `n_columns` sequences of the tiles."""

    cdef const int32_t[:, ::1] queries
    cdef const int32_t[:, :, ::1] tiles
    cdef int degree
    cdef Py_ssize_t max_shift

    def __init__(self, queries, tiles, Py_ssize_t n_columns, int degree, Py_ssize_t max_shift,
                 diagonal):
        if queries.shape[1] != tiles.shape[1] or n_columns > len(tiles) * TILE:
            raise ValueError("the queries don't fit the tiles")
        super().__init__(diagonal, n_columns, 8, True)
        self.queries, self.tiles, self.degree, self.max_shift = queries, tiles, degree, max_shift

    def cursor(self):
        return PositionCursor(self)

    def _take(self, rows, columns):
        tiles = tile_sequences(np.asarray(self.tiles)[columns // TILE, :, columns % TILE])
        return PositionRows(np.asarray(self.queries)[rows], tiles, len(columns), self.degree,
                            self.max_shift, self.diagonal[rows])


cdef class PositionCursor(BatchCursor):
    cdef PositionRows source
    cdef Pulse pulse

    def __init__(self, PositionRows source):
        self.source, self.pulse = source, Pulse()

    cdef int fill_many(self, const Py_ssize_t* rows, Py_ssize_t count, Py_ssize_t start,
                       Py_ssize_t stop, double* out) except -1 nogil:
        cdef int degree = self.source.degree
        cdef Py_ssize_t length = self.source.queries.shape[1], t, r, shift, j
        cdef double scale = 2.0 / (degree * (degree + 1))
        cdef double[TILE] sums
        cdef const int32_t* x
        cdef const int32_t* tile
        for t in range(start // TILE, (stop + TILE - 1) // TILE):
            tile = &self.source.tiles[t, 0, 0]
            for r in range(count):
                x = &self.source.queries[rows[r], 0]
                memset(sums, 0, sizeof(sums))
                add_runs(x, tile, length, degree, 1, sums)
                for shift in range(1, min(self.source.max_shift + 1, length)):
                    if length > LONG or t % 64 == 0:
                        self.pulse.beat()
                    add_runs(x + shift, tile, length - shift, degree, 0.5 / shift, sums)
                    add_runs(x, tile + shift * TILE, length - shift, degree, 0.5 / shift, sums)
                for j in range(max(start, t * TILE), min(stop, (t + 1) * TILE)):
                    out[r * (stop - start) + j - start] = scale * sums[j - t * TILE]
        return 0
