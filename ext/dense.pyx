"""The dense engine: dot products, or squared distances, of vectors that are mostly non-zero."""

from cython cimport floating
from libc.math cimport sqrt
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from structk._ext.rows cimport BatchCursor, Cursor, RowSource
from structk._ext.values cimport widen

import numpy as np

cdef extern from * nogil:
    """
    #define LOOPS "dense.h"
    #include "dispatch.h"
    """
    enum: TILE
    void tile_products "DISPATCH(tile_products)"(const double*, const double*, const int32_t*,
                                                 Py_ssize_t, double*)
    void tile_products3 "DISPATCH(tile_products3)"(const double*, const double*, const double*,
                                                   const double*, Py_ssize_t, const void*, double*,
                                                   Py_ssize_t)
    void tile_distances "DISPATCH(tile_distances)"(const double*, const double*, Py_ssize_t,
                                                   double*)
    void coarse_products3 "DISPATCH(coarse_products3)"(const float*, const float*, Py_ssize_t,
                                                       const float*, float*)
    void coarse_gaussians "DISPATCH(coarse_gaussians)"(const float*, Py_ssize_t, const float*,
                                                       Py_ssize_t, double, float*)

cdef enum:
    WIDE = 48  # items with more features are read from memory, not from the cache


cdef class Tiles:
    """The chosen rows of a matrix, transposed in tiles of 32 so that one query meets 32 at once."""

    cdef const double[:, ::1] matrix
    cdef const Py_ssize_t[::1] chosen
    cdef double[:, :, ::1] tiles
    cdef float[:, :, ::1] coarse_tiles
    cdef bint coarse

    def __init__(self, matrix, chosen=None, bint coarse=False):
        self.matrix, self.coarse = matrix, coarse
        self.chosen = np.arange(len(matrix)) if chosen is None else chosen
        shape = (self.chosen.shape[0] + TILE - 1) // TILE, self.matrix.shape[1], TILE
        size = shape[0] * shape[1] * TILE
        block = np.empty(size + 16, dtype=np.float32 if coarse else np.float64)
        skip = -block.__array_interface__["data"][0] % 64 // block.itemsize  # to a cache line
        if coarse:
            self.coarse_tiles = block[skip : skip + size].reshape(shape)
            _transpose(self.matrix, self.chosen, self.coarse_tiles)
        else:
            self.tiles = block[skip : skip + size].reshape(shape)
            _transpose(self.matrix, self.chosen, self.tiles)


cdef void _transpose(const double[:, ::1] matrix, const Py_ssize_t[::1] chosen,
                     floating[:, :, ::1] tiles) noexcept nogil:
    # The last tile is filled up with copies of the last item.
    cdef const double* items[TILE]
    cdef Py_ssize_t tile, j, f
    for tile in range(tiles.shape[0]):
        for j in range(TILE):
            items[j] = &matrix[chosen[min(tile * TILE + j, chosen.shape[0] - 1)], 0]
        for f in range(tiles.shape[1]):
            for j in range(TILE):
                tiles[tile, f, j] = <floating>items[j][f]


cdef class DenseRows(RowSource):
    """The chosen rows of `queries` against tiled items."""

    cdef const double[:, ::1] queries
    cdef const Py_ssize_t[::1] chosen
    cdef Tiles items
    cdef bint distances

    def __init__(self, queries, Tiles items, diagonal, bint distances=False, chosen=None):
        self.queries, self.items, self.distances = queries, items, distances
        self.chosen = np.arange(len(queries)) if chosen is None else chosen
        cdef Py_ssize_t width = self.queries.shape[1]
        if width != items.matrix.shape[1] or len(diagonal) != self.chosen.shape[0]:
            raise ValueError("the queries don't fit the items or the diagonal")
        super().__init__(diagonal, items.chosen.shape[0], 24 if width > WIDE else 6, True)

    def cursor(self):
        return CoarseCursor(self) if self.items.coarse else DenseCursor(self)

    def _take(self, rows, columns):
        items = Tiles(self.items.matrix, np.asarray(self.items.chosen)[columns], self.items.coarse)
        chosen = np.asarray(self.chosen)[rows]
        return DenseRows(self.queries, items, self.diagonal[rows], self.distances, chosen)

    def within(self, double error):
        cdef Py_ssize_t width = self.queries.shape[1]
        size = self.diagonal.max()
        # Each term's rounding is a step of a random walk, of at most half a unit in the last place.
        if width <= WIDE or not (1e-25 < size < 1e25 and 2.0**-25 * size * sqrt(width) < error):
            return self
        items = Tiles(self.items.matrix, self.items.chosen, coarse=True)
        return DenseRows(self.queries, items, self.diagonal, self.distances, self.chosen)

    def gaussian_within(self, double slope, double error):
        cdef double gamma = -slope if self.distances else slope / 2
        if self.queries.shape[1] > WIDE or not 1e-25 < gamma < 1e25:
            return None
        # Rounding a coordinate moves the item, and no Gaussian is steeper than sqrt(gamma).
        reach = max(np.max(self.queries), -np.min(self.queries))
        if not 2.0**-24 * (2 + 2 * reach * sqrt(gamma)) < min(error, 1e-4):
            return None
        items = Tiles(self.items.matrix, self.items.chosen, coarse=True)
        return CoarseGaussians(items, self.chosen, gamma)


cdef class CoarseGaussians(RowSource):
    """exp(-gamma |x - y|^2) in float32, of some rows of a narrow matrix against tiles of it."""

    cdef Tiles items
    cdef const Py_ssize_t[::1] chosen
    cdef double gamma

    def __init__(self, Tiles items, chosen, double gamma):
        super().__init__(np.ones(len(chosen)), items.chosen.shape[0], 1, True)
        self.items, self.chosen, self.gamma = items, chosen, gamma

    def cursor(self):
        return GaussianCursor(self)

    def _take(self, rows, columns):
        items = Tiles(self.items.matrix, np.asarray(self.items.chosen)[columns], True)
        return CoarseGaussians(items, np.asarray(self.chosen)[rows], self.gamma)


cdef class GaussianCursor(Cursor):
    cdef CoarseGaussians source
    cdef float[::1] query, values

    def __init__(self, CoarseGaussians source):
        self.source = source
        self.query = np.empty(source.items.matrix.shape[1], dtype=np.float32)
        self.values = np.empty(source.n_columns + TILE, dtype=np.float32)

    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil:
        cdef Py_ssize_t first = start // TILE, last = (stop + TILE - 1) // TILE, f
        for f in range(self.query.shape[0]):
            self.query[f] = <float>self.source.items.matrix[self.source.chosen[i], f]
        coarse_gaussians(&self.source.items.coarse_tiles[first, 0, 0], last - first, &self.query[0],
                         self.query.shape[0], self.source.gamma, &self.values[0])
        widen(&self.values[start % TILE], stop - start, out)
        return 0


cdef class CoarseCursor(BatchCursor):
    """Dot products in float32: twice as fast, and good enough for a solver's usual tolerance."""

    cdef DenseRows source
    cdef float[:, ::1] queries

    def __init__(self, DenseRows source):
        self.source = source
        self.queries = np.zeros((source.batch + 2, source.queries.shape[1]), dtype=np.float32)

    cdef int fill_many(self, const Py_ssize_t* rows, Py_ssize_t count, Py_ssize_t start,
                       Py_ssize_t stop, double* out) except -1 nogil:
        cdef Py_ssize_t width = self.queries.shape[1], number, first, r, j
        cdef float[3 * TILE] sums
        cdef const float* tile
        for r in range(count):
            for j in range(width):
                self.queries[r, j] = <float>self.source.queries[self.source.chosen[rows[r]], j]
        for number in range(start // TILE, (stop + TILE - 1) // TILE):
            tile, first = &self.source.items.coarse_tiles[number, 0, 0], number * TILE
            for r in range(count):
                if r % 3 == 0:
                    coarse_products3(tile, &self.queries[r, 0], width,
                                     tile + width * (TILE + r // 3 * 4), sums)
                for j in range(max(first, start), min(first + TILE, stop)):
                    out[r * (stop - start) + j - start] = sums[r % 3 * TILE + j - first]
        return 0


cdef class DenseCursor(BatchCursor):
    cdef DenseRows source
    cdef double[:, ::1] values, edge
    cdef int32_t[:, ::1] features
    cdef Py_ssize_t[::1] lengths

    def __init__(self, DenseRows source):
        self.source = source
        shape = source.batch, source.queries.shape[1]
        self.values, self.features = np.empty(shape), np.empty(shape, dtype=np.int32)
        self.lengths = np.empty(source.batch, dtype=np.intp)
        self.edge = np.empty((source.batch, TILE))

    cdef int fill_many(self, const Py_ssize_t* rows, Py_ssize_t count, Py_ssize_t start,
                       Py_ssize_t stop, double* out) except -1 nogil:
        cdef Py_ssize_t n = stop - start, non_zero = 0, r, tile, first, low, high
        for r in range(count):
            non_zero += self.drop_zeros(r, self.query(rows[r]))
        cdef bint full = 3 * non_zero > 2 * count * self.source.queries.shape[1]
        for tile in range(start // TILE, (stop + TILE - 1) // TILE):
            first = tile * TILE
            low, high = max(first, start), min(first + TILE, stop)
            if high - low == TILE:
                self.fill_tile(tile, rows, count, full, out + first - start, n)
                continue
            self.fill_tile(tile, rows, count, full, &self.edge[0, 0], TILE)
            for r in range(count):
                memcpy(out + r * n + low - start, &self.edge[r, low - first],
                       (high - low) * sizeof(double))
        return 0

    cdef inline const double* query(self, Py_ssize_t i) noexcept nogil:
        return &self.source.queries[self.source.chosen[i], 0]

    cdef inline Py_ssize_t drop_zeros(self, Py_ssize_t r, const double* query) noexcept nogil:
        cdef Py_ssize_t f, length = 0
        for f in range(self.source.queries.shape[1]):
            self.values[r, length], self.features[r, length] = query[f], f
            length += query[f] != 0
        self.lengths[r] = length
        return length

    cdef inline void fill_tile(self, Py_ssize_t number, const Py_ssize_t* rows, Py_ssize_t count,
                               bint full, double* out, Py_ssize_t stride) noexcept nogil:
        cdef const double* tile = &self.source.items.tiles[number, 0, 0]
        cdef Py_ssize_t r = 0, width = self.source.queries.shape[1]
        while r < count:
            if self.source.distances:
                tile_distances(tile, self.query(rows[r]), width, out + r * stride)
            elif full and r + 3 <= count:
                tile_products3(tile, self.query(rows[r]), self.query(rows[r + 1]),
                               self.query(rows[r + 2]), width,
                               tile + width * (TILE + r // 3 * 4), out + r * stride, stride)
                r += 2
            else:
                tile_products(tile, &self.values[r, 0], &self.features[r, 0], self.lengths[r],
                              out + r * stride)
            r += 1
