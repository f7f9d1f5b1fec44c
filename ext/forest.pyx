"""A collection of trees in flat arrays, and its distinct subtrees laid out for vector loops."""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t

from structk._ext.keys cimport KeyTable

import numpy as np


@cython.final
cdef class Forest:
    """Trees as a TreeReader gives them. Identical subtrees share a number."""

    def __init__(self, labels, parents, offsets):
        self.labels, self.offsets = labels, offsets
        self.n_trees, self.largest = len(offsets) - 1, np.diff(offsets).max(initial=0)
        self._measure(parents)
        self.widest = np.asarray(self.arities).max(initial=0)
        self._order()
        table = KeyTable()
        self.subtrees = self.number_subtrees(table)
        self.n_subtrees = len(table)
        cdef int32_t[::1] tops = np.empty(self.n_subtrees, dtype=np.int32)
        cdef Py_ssize_t node
        for node in reversed(range(self.labels.shape[0])):
            tops[self.subtrees[node]] = node
        self.tops = tops

    def number_subtrees(self, KeyTable table not None):
        """Each node's subtree, as the table numbers its label and its children's subtrees."""
        cdef int32_t[::1] numbers = np.empty(self.labels.shape[0], dtype=np.int32)
        cdef int32_t[::1] key = np.empty(self.largest, dtype=np.int32)
        cdef Py_ssize_t tree, node, child, j
        with nogil:
            for tree in range(self.n_trees):
                for node in reversed(range(self.offsets[tree], self.offsets[tree + 1])):
                    key[0], child = self.labels[node], node + 1
                    for j in range(self.arities[node]):
                        key[j + 1] = numbers[child]
                        child += self.sizes[child]
                    numbers[node] = table.add(&key[0], (self.arities[node] + 1) * sizeof(int32_t))
        return np.asarray(numbers)

    def number_productions(self, KeyTable table not None, bint leaves):
        """Each subtree's label with its children's labels. Unless `leaves`, -1 for a leaf."""
        cdef int32_t[::1] numbers = np.full(self.n_subtrees, -1, dtype=np.int32)
        cdef int32_t[::1] key = np.empty(self.largest, dtype=np.int32)
        cdef Py_ssize_t subtree, node, child, j, arity
        with nogil:
            for subtree in range(self.n_subtrees):
                node = self.tops[subtree]
                key[0], child, arity = self.labels[node], node + 1, self.arities[node]
                for j in range(arity):
                    key[j + 1] = self.labels[child]
                    child += self.sizes[child]
                if arity or leaves:
                    numbers[subtree] = table.add(&key[0], (arity + 1) * sizeof(int32_t))
        return np.asarray(numbers)

    cdef int _measure(self, const int32_t[::1] parents) except -1:
        cdef int32_t[::1] sizes = np.ones(parents.shape[0], dtype=np.int32)
        cdef int32_t[::1] arities = np.zeros(parents.shape[0], dtype=np.int32)
        cdef Py_ssize_t tree, root, node
        for tree in range(self.n_trees):
            root = self.offsets[tree]
            for node in reversed(range(root + 1, self.offsets[tree + 1])):
                sizes[root + parents[node]] += sizes[node]
                arities[root + parents[node]] += 1
        self.sizes, self.arities = sizes, arities
        return 0

    cdef int _order(self) except -1:
        # With the largest child first, only log(size) ancestors have finished children at once.
        cdef Py_ssize_t n_nodes = self.labels.shape[0], tree, node, child, largest, at, _
        cdef int32_t[::1] upwards = np.empty(n_nodes, dtype=np.int32)
        cdef int32_t[::1] begins = np.empty(n_nodes, dtype=np.int32)
        cdef uint8_t[::1] odd_depth = np.zeros(n_nodes, dtype=np.uint8)
        for tree in range(self.n_trees):
            begins[self.offsets[tree]] = self.offsets[tree]
        for node in range(n_nodes):
            upwards[begins[node] + self.sizes[node] - 1] = node
            if self.arities[node] == 0:
                continue
            largest = child = node + 1
            for _ in range(self.arities[node]):
                if self.sizes[child] > self.sizes[largest]:
                    largest = child
                child += self.sizes[child]
            begins[largest], at, child = begins[node], begins[node] + self.sizes[largest], node + 1
            for _ in range(self.arities[node]):
                odd_depth[child] = not odd_depth[node]
                if child != largest:
                    begins[child] = at
                    at += self.sizes[child]
                child += self.sizes[child]
        self.upwards, self.odd_depth = upwards, odd_depth
        return 0


@cython.final
cdef class Groups:
    """Distinct subtrees, the members, grouped by key. Only those with equal keys can match.

    A group takes consecutive slots, in whole blocks of LANES. A key of -1 leaves a subtree out.
    There is room for `n_members` members with `n_children` children in all.
    """

    def __init__(self, Forest forest not None, keys, Py_ssize_t n_members, Py_ssize_t n_children):
        self.forest, self.keys, self.n_keys = forest, keys, keys.max(initial=-1) + 1
        cdef Py_ssize_t n_blocks = n_members // LANES + min(n_members, self.n_keys) + 1
        if n_blocks * LANES > INT32_MAX:
            raise MemoryError("too many distinct subtrees; use fewer or smaller trees at a time")
        self.firsts, self.counts = np.zeros((2, self.n_keys), dtype=np.int32)
        self.used = np.empty(n_members + 1, dtype=np.int32)
        self.slots = np.full(forest.n_subtrees, -1, dtype=np.int32)
        self.tops = np.empty(n_blocks * LANES, dtype=np.int32)
        self.earliest = np.empty(n_blocks, dtype=np.int32)
        self.starts = np.zeros(n_blocks + 1, dtype=np.int64)
        self.children = np.empty((n_children + 1, LANES), dtype=np.int32)

    cdef void arrange(self, const int32_t* members, Py_ssize_t n_members) noexcept nogil:
        # Lays out these subtrees, in their order within each group, in place of any before.
        # The children of a member must be members too.
        cdef Py_ssize_t i, key, slot, first, block
        cdef int32_t earliest
        for i in range(self.n_used):
            self.counts[self.used[i]] = 0
        self.n_used = self.n_slots = 0
        for i in range(n_members):
            key = self.keys[members[i]]
            if key >= 0:
                self.used[self.n_used] = key
                self.n_used += self.counts[key] == 0
                self.counts[key] += 1
        for i in range(self.n_used):
            key = self.used[i]
            self.firsts[key] = self.n_slots
            self.n_slots += (self.counts[key] + LANES - 1) // LANES * LANES
            self.counts[key] = 0
        for slot in range(self.n_slots):
            self.tops[slot] = -1
        for i in range(n_members):
            key = self.keys[members[i]]
            if key >= 0:
                slot = self.firsts[key] + self.counts[key]
                self.slots[members[i]], self.tops[slot] = slot, self.forest.tops[members[i]]
                self.counts[key] += 1
        for i in range(self.n_used):
            first, earliest = self.firsts[self.used[i]], INT32_MAX
            for slot in reversed(range(first, first + self.counts[self.used[i]])):
                earliest = min(earliest, self.tops[slot])
                self.earliest[slot // LANES] = earliest
        for block in range(self.n_slots // LANES):
            self._link(block)

    cdef void _link(self, Py_ssize_t block) noexcept nogil:
        cdef int32_t* rows = &self.children[self.starts[block], 0]
        cdef Py_ssize_t width = 0, lane, top, child, j, other
        for lane in range(LANES):
            top = self.tops[block * LANES + lane]
            if top < 0:
                break
            child = top + 1
            for j in range(self.forest.arities[top]):
                if j == width:
                    width += 1
                    for other in range(LANES):
                        rows[j * LANES + other] = -1
                rows[j * LANES + lane] = self.slots[self.forest.subtrees[child]]
                child += self.forest.sizes[child]
        self.starts[block + 1] = self.starts[block] + width

    cdef Py_ssize_t blocks_before(self, Py_ssize_t key, int64_t node) noexcept nogil:
        # How many of a group's first blocks hold all its members that occur before the node.
        if not 0 <= key < self.n_keys or self.counts[key] == 0:
            return 0
        cdef const int32_t* earliest = &self.earliest[self.firsts[key] // LANES]
        cdef Py_ssize_t low = 0, high = (self.counts[key] + LANES - 1) // LANES, middle
        while low < high:
            middle = (low + high) // 2
            if earliest[middle] < node:
                low = middle + 1
            else:
                high = middle
        return low
