"""Sums over the walks of the direct product of two undirected graphs, which is never built."""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from structk._ext.graphs cimport Graphs
from structk._ext.rows cimport Cursor, Pulse, RowSource

import numpy as np


@cython.final
cdef class SortedGraphs:
    """Graphs with each one's nodes in order of label, and each node's arcs too."""

    cdef readonly Py_ssize_t size, most_nodes
    cdef const int64_t[::1] starts, offsets
    cdef const int32_t[::1] labels, sources, targets, arc_labels

    def __init__(self, Graphs graphs):
        self.size, self.most_nodes, self.starts = graphs.size, graphs.most_nodes, graphs.starts
        starts, degrees = np.asarray(graphs.starts), np.diff(graphs.offsets)
        firsts = np.repeat(starts[: graphs.size], np.diff(starts))
        nodes = np.lexsort((graphs.labels, firsts))
        places = np.argsort(nodes)
        sources, firsts = np.repeat(places, degrees), np.repeat(firsts, degrees)
        arcs = np.lexsort((graphs.arc_labels, sources))
        self.labels = np.asarray(graphs.labels)[nodes]
        self.offsets = np.concatenate([[0], np.cumsum(degrees[nodes])])
        self.sources = (sources - firsts)[arcs].astype(np.int32)
        self.targets = (places[firsts + graphs.targets] - firsts)[arcs].astype(np.int32)
        self.arc_labels = np.asarray(graphs.arc_labels)[arcs]


@cython.final
cdef class ProductGraph:
    """The adjacency matrix A of the product of a graph of `xs` and one of `ys`, as an operator.

    Its nodes are the pairs (u, v) of equal label. Those of u have v from low[u] to high[u],
    and lie at base[u] + v in a vector.
    """

    cdef SortedGraphs xs, ys
    cdef Py_ssize_t x, y, work
    cdef readonly Py_ssize_t size
    cdef int64_t[::1] low, high, base
    cdef double[::1] gathered
    cdef double[:, ::1] vectors
    cdef Pulse pulse

    def __init__(self, SortedGraphs xs, SortedGraphs ys):
        self.xs, self.ys, self.pulse = xs, ys, Pulse()
        self.low, self.high, self.base = np.empty((3, xs.most_nodes + 1), dtype=np.int64)
        self.gathered = np.zeros(ys.most_nodes + 1)
        self.vectors = np.empty((3, xs.most_nodes * ys.most_nodes + 1))

    def choose(self, Py_ssize_t x, Py_ssize_t y):
        """Stands for the product of these two graphs from now on."""
        if not (0 <= x < self.xs.size and 0 <= y < self.ys.size):
            raise IndexError((x, y))
        self.pair(x, y)

    def times(self, vector):
        """A times a vector."""
        cdef const double[::1] given = np.ascontiguousarray(vector, dtype=float).reshape(self.size)
        cdef double[::1] out = np.empty(self.size)
        self.step(&given[0], &out[0])
        return np.asarray(out)

    cdef void pair(self, Py_ssize_t x, Py_ssize_t y) noexcept nogil:
        cdef const int32_t* own = &self.xs.labels[self.xs.starts[x]]
        cdef const int32_t* other = &self.ys.labels[self.ys.starts[y]]
        cdef Py_ssize_t n = self.ys.starts[y + 1] - self.ys.starts[y], u, low = 0, high = 0
        self.x, self.y, self.size = x, y, 0
        for u in range(self.xs.starts[x + 1] - self.xs.starts[x]):
            while low < n and other[low] < own[u]:
                low += 1
            while high < n and other[high] <= own[u]:
                high += 1
            self.low[u], self.high[u], self.base[u] = low, high, self.size - low
            self.size += high - low

    cdef int step(self, const double* vector, double* out) except -1 nogil:
        # One graph moves, then the other: n m' + m n' steps, where the product has m m' arcs.
        cdef const int64_t* own = &self.xs.offsets[self.xs.starts[self.x]]
        cdef const int64_t* other = &self.ys.offsets[self.ys.starts[self.y]]
        cdef const int32_t* sources = &self.ys.sources[0]
        cdef const int32_t* targets = &self.ys.targets[0]
        cdef const int32_t* arc_labels = &self.ys.arc_labels[0]
        cdef double* gathered = &self.gathered[0]
        cdef Py_ssize_t n = self.xs.starts[self.x + 1] - self.xs.starts[self.x]
        cdef Py_ssize_t width = self.ys.starts[self.y + 1] - self.ys.starts[self.y], u, v, w, s, t
        cdef int32_t label
        cdef const double* row
        cdef double* sums
        memset(out, 0, self.size * sizeof(double))
        for u in range(n):
            s, sums = own[u], out + self.base[u]
            while s < own[u + 1] and self.low[u] < self.high[u]:
                label = self.xs.arc_labels[s]
                memset(gathered, 0, width * sizeof(double))
                while s < own[u + 1] and self.xs.arc_labels[s] == label:
                    w = self.xs.targets[s]
                    row = vector + self.base[w]
                    for v in range(self.low[w], self.high[w]):
                        gathered[v] += row[v]
                    s += 1
                for t in range(other[self.low[u]], other[self.high[u]]):
                    if arc_labels[t] == label:
                        sums[sources[t]] += gathered[targets[t]]
            self.work += (own[u + 1] - own[u] + 1) * width + other[width] - other[0]
            if self.work > 200_000:
                self.work = 0
                self.pulse.beat()
        return 0

    cdef double solve(self, double decay) except -1 nogil:
        # 1' (I - decay A)^-1 1 by conjugate gradients, or infinity if the series diverges.
        # That can't go unseen: 1 has a component of at least 1 along A's leading eigenvector,
        # and the residual's can't shrink until a direction of negative curvature has been met.
        cdef double* residual = &self.vectors[0, 0]
        cdef double* direction = &self.vectors[1, 0]
        cdef double* image = &self.vectors[2, 0]
        cdef Py_ssize_t n = self.size, i
        cdef double total = 0, square = n, last, curvature, stride
        for i in range(n):
            residual[i] = direction[i] = 1
        while square > 1e-16 * n:
            self.step(direction, image)
            for i in range(n):
                image[i] = direction[i] - decay * image[i]
            curvature = _dot(direction, image, n)
            if not curvature > 1e-9 * _dot(direction, direction, n):
                return INFINITY
            stride = square / curvature
            total += stride * square
            for i in range(n):
                residual[i] -= stride * image[i]
            last, square = square, _dot(residual, residual, n)
            for i in range(n):
                direction[i] = residual[i] + square / last * direction[i]
        return total

    cdef double add_up(self, double decay, bint exponential, Py_ssize_t longest) except -1 nogil:
        # The series term by term. A is symmetric, so each step gives two: `walks` is scaled so
        # that its square is the term of even `length`. While terms still grow, each is far above
        # the share of the total at which this stops.
        cdef double* walks = &self.vectors[0, 0]
        cdef double* longer = &self.vectors[1, 0]
        cdef Py_ssize_t n = self.size, length = 0, i
        cdef double total = n, term = n, factor
        for i in range(n):
            walks[i] = 1
        while length != longest and term > 1e-19 * total:
            self.step(walks, longer)
            length += 1
            total += decay * _dot(walks, longer, n) / (length if exponential else 1)
            if length == longest:
                break
            length += 1
            factor = decay / (sqrt(length * (length - 1.0)) if exponential else 1)
            for i in range(n):
                walks[i] = factor * longer[i]
            term = _dot(walks, walks, n)
            total += term
        return total

    cdef double value(self, Py_ssize_t x, Py_ssize_t y, Series series) except -1 nogil:
        self.pair(x, y)
        if series.exponential or series.longest >= 0:
            return self.add_up(series.decay, series.exponential, series.longest)
        return self.solve(series.decay)


cdef inline double _dot(const double* a, const double* b, Py_ssize_t n) noexcept nogil:
    cdef double first = 0, second = 0, third = 0, fourth = 0
    cdef Py_ssize_t i
    for i in range(n // 4):
        first += a[4 * i] * b[4 * i]
        second += a[4 * i + 1] * b[4 * i + 1]
        third += a[4 * i + 2] * b[4 * i + 2]
        fourth += a[4 * i + 3] * b[4 * i + 3]
    for i in range(n - n % 4, n):
        first += a[i] * b[i]
    return (first + second) + (third + fourth)


@cython.final
cdef class Series:
    """Weighs a walk of k steps by decay^k, or by decay^k / k!, for k up to `longest` unless -1."""

    cdef double decay
    cdef bint exponential
    cdef Py_ssize_t longest

    def __init__(self, double decay, bint exponential, Py_ssize_t longest):
        self.decay, self.exponential, self.longest = decay, exponential, longest

    def self_values(self, SortedGraphs graphs):
        """Each graph's value against itself: infinity where the series diverges or overflows."""
        cdef ProductGraph product = ProductGraph(graphs, graphs)
        cdef double[::1] values = np.empty(graphs.size)
        cdef Py_ssize_t g
        with nogil:
            for g in range(graphs.size):
                values[g] = product.value(g, g, self)
        return np.asarray(values)


cdef class WalkRows(RowSource):
    """The random-walk kernel between the graphs xs[rows] and ys[columns]."""

    cdef SortedGraphs xs, ys
    cdef Series series
    cdef const Py_ssize_t[::1] rows, columns

    def __init__(self, SortedGraphs xs, SortedGraphs ys, Series series, diagonal, rows=None,
                 columns=None):
        self.xs, self.ys, self.series = xs, ys, series
        self.rows = np.arange(xs.size) if rows is None else rows
        self.columns = np.arange(ys.size) if columns is None else columns
        super().__init__(diagonal, self.columns.shape[0], 1, True)

    def cursor(self):
        return WalkCursor(self)

    def _take(self, rows, columns):
        return WalkRows(
            self.xs, self.ys, self.series, self.diagonal[rows],
            np.asarray(self.rows)[rows], np.asarray(self.columns)[columns],
        )


cdef class WalkCursor(Cursor):
    cdef WalkRows source
    cdef ProductGraph product

    def __init__(self, WalkRows source):
        self.source, self.product = source, ProductGraph(source.xs, source.ys)

    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil:
        cdef Py_ssize_t j, x = self.source.rows[i]
        for j in range(start, stop):
            out[j - start] = self.product.value(x, self.source.columns[j], self.source.series)
        return 0
