"""Rows of a tree kernel: a query's Deltas, added onto the trees that hold each subtree."""

cimport cython
from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.string cimport memset

from structk._ext.deltas cimport Matcher, Rule
from structk._ext.forest cimport Forest, Groups
from structk._ext.rows cimport Cursor, RowSource
from structk._ext.similarity cimport Similarity

import numpy as np

from structk._ext.deltas import self_values


@cython.final
cdef class Occurrences:
    """A forest's subtrees grouped by `keys`, and for each group where its members occur.

    `members` lists all subtrees. The nearer their order is to that of the first trees that hold
    them, the less a row that stops early has to compute.
    """

    cdef Forest forest
    cdef Groups groups
    cdef int64_t[::1] starts
    cdef int32_t[:, ::1] entries  # a tree and a slot, ordered by key and then by tree

    def __init__(self, Forest forest not None, keys, const int32_t[::1] members):
        n_children = np.asarray(forest.arities)[forest.tops].sum()
        self.forest, self.groups = forest, Groups(forest, keys, forest.n_subtrees, n_children)
        self.groups.arrange(&members[0], members.shape[0])
        cdef Py_ssize_t tree, node, subtree, key
        self.starts = np.zeros(self.groups.n_keys + 2, dtype=np.int64)
        for node in range(forest.subtrees.shape[0]):
            key = self.groups.keys[forest.subtrees[node]]
            self.starts[key + 2] += key >= 0
        np.cumsum(self.starts, out=np.asarray(self.starts))
        self.entries = np.empty((self.starts[self.groups.n_keys + 1], 2), dtype=np.int32)
        for tree in range(forest.n_trees):
            for node in range(forest.offsets[tree], forest.offsets[tree + 1]):
                subtree = forest.subtrees[node]
                key = self.groups.keys[subtree]
                if key >= 0:
                    self.entries[self.starts[key + 1], 0] = tree
                    self.entries[self.starts[key + 1], 1] = self.groups.slots[subtree]
                    self.starts[key + 1] += 1

    cdef inline Py_ssize_t find(self, Py_ssize_t key, Py_ssize_t tree) noexcept nogil:
        # A group's first entry in this tree or a later one.
        cdef Py_ssize_t low = self.starts[key], high = self.starts[key + 1], middle
        while low < high:
            middle = (low + high) // 2
            if self.entries[middle, 0] < tree:
                low = middle + 1
            else:
                high = middle
        return low

    cdef void scatter(self, Py_ssize_t key, const double* totals, Py_ssize_t start,
                      Py_ssize_t stop, double* out) noexcept nogil:
        cdef const int32_t* entries = &self.entries[0, 0]
        cdef Py_ssize_t i, first = self.find(key, start) if start else self.starts[key]
        for i in range(first, self.find(key, stop)):
            out[entries[2 * i] - start] += totals[entries[2 * i + 1]]


cdef class TreeRows(RowSource):
    """The trees of `queries`, whose subtrees have the given keys, against an indexed forest.

    `within` compares the queries' labels with their own, and `across` with the forest's.
    """

    cdef Rule rule
    cdef Forest queries
    cdef object keys
    cdef Occurrences index
    cdef Similarity across

    def __init__(self, Rule rule not None, Forest queries not None, keys,
                 Occurrences index not None, Similarity within=None, Similarity across=None):
        super().__init__(self_values(rule, queries, keys, within), index.forest.n_trees)
        self.rule, self.queries, self.keys, self.index = rule, queries, keys, index
        self.across = across

    def cursor(self):
        return TreeCursor(self)

    def shares(self, Py_ssize_t i, const double[::1] coefficients):
        """Row i times the coefficients, split over its tree's nodes, which are in pre-order."""
        if not 0 <= i < self.n_rows or coefficients.shape[0] != self.n_columns:
            raise ValueError(f"the row or the coefficients don't fit the shape {self.shape}")
        cdef Matcher matcher = TreeCursor(self).matcher
        cdef double[::1] weights = np.zeros(matcher.totals.shape[0])
        cdef double[::1] shares = np.zeros(self.queries.sizes[self.queries.offsets[i]])
        cdef Py_ssize_t k
        matcher.weights, matcher.shares = &weights[0], &shares[0]
        with nogil:
            for k in range(self.index.entries.shape[0]):
                weights[self.index.entries[k, 1]] += coefficients[self.index.entries[k, 0]]
            matcher.match(i, INT64_MAX)
        return np.asarray(shares)


cdef class TreeCursor(Cursor):
    cdef Occurrences index
    cdef Matcher matcher

    def __init__(self, TreeRows source):
        self.index = source.index
        self.matcher = Matcher(
            source.rule, source.queries, source.keys, source.index.groups, source.across
        )

    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil:
        cdef Py_ssize_t k
        self.matcher.clear()
        self.matcher.match(i, self.index.forest.offsets[stop])
        memset(out, 0, (stop - start) * sizeof(double))
        for k in range(self.matcher.n_touched):
            self.index.scatter(self.matcher.touched[k], &self.matcher.totals[0], start, stop, out)
        return 0
