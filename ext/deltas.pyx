"""Delta, the weight of the fragments that two nodes share, for one tree against many subtrees.

The query tree is walked bottom-up. Each node gets one vector, its Delta against every member of
its group, from the vectors of its children, which are then dropped.
"""

cimport cython
from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint32_t
from libc.stdlib cimport free, malloc, realloc
from libc.string cimport memset

from structk._ext.forest cimport LANES, Forest, Groups
from structk._ext.rows cimport Pulse

import numpy as np

cdef extern from * nogil:
    """
    #define LOOPS "deltas.h"
    #include "dispatch.h"
    """
    ctypedef struct Span:
        const double* values
        uint32_t first, count

    ctypedef struct Match:
        const Span* spans
        Py_ssize_t arity, n_blocks
        const int64_t* starts
        const int32_t* children
        double* out
        double* totals

    void subset_deltas "DISPATCH(subset_deltas)"(Match, double)

cdef enum:
    WORK_PER_BEAT = 1 << 18


cdef class Rule:
    """How Delta follows from the children's: the subset-tree kernel's recurrence."""

    def __init__(self, double decay):
        self.decay = decay


@cython.final
cdef class Matcher:
    """One thread's scratch space for matching the trees of `queries` against `groups`.

    `keys` gives the group of each subtree of the queries.
    """

    def __cinit__(self, Rule rule not None, Forest queries not None, keys, Groups groups not None):
        self.rule, self.queries, self.keys, self.groups = rule, queries, keys, groups
        self.pulse = Pulse()
        self.totals = np.zeros(groups.tops.shape[0])
        self.reach = np.zeros(groups.n_keys, dtype=np.int32)
        self.touched = np.empty(queries.largest, dtype=np.int32)
        self.held = <Held*>malloc((queries.largest + 1) * sizeof(Held))
        self.spans = malloc((queries.largest + 1) * sizeof(Span))
        if self.held == NULL or self.spans == NULL:
            raise MemoryError

    def __dealloc__(self):
        free(self.stacks[0].values)
        free(self.stacks[1].values)
        free(self.held)
        free(self.spans)

    cdef int match(self, Py_ssize_t tree, int64_t before) except -1 nogil:
        # Fills `totals`, rightly for the members that occur before the given node.
        cdef Py_ssize_t root = self.queries.offsets[tree], step, node, key, child, i, work = 0
        cdef Span* spans = <Span*>self.spans
        cdef Held* held
        cdef Room* own
        cdef Room* below
        cdef Match match
        match.spans, match.children = spans, &self.groups.children[0, 0]
        self.stacks[0].used = self.stacks[1].used = 0
        for step in range(root, self.queries.offsets[tree + 1]):
            node = self.queries.upwards[step]
            # Levels take turns on two stacks, so that a node never lies on top of its children.
            own = &self.stacks[self.queries.odd_depth[node]]
            below = &self.stacks[1 - self.queries.odd_depth[node]]
            match.arity, child = self.queries.arities[node], node + 1
            for i in range(match.arity):
                held = &self.held[child - root]
                below.used = min(below.used, held.offset)
                spans[i].values, spans[i].first = below.values + held.offset, held.first
                spans[i].count = held.count if self.queries.arities[child] else 0
                child += self.queries.sizes[child]
            key = self.keys[self.queries.subtrees[node]]
            match.n_blocks = self.groups.blocks_before(key, before)
            held = &self.held[node - root]
            held.offset, held.first, held.count = own.used, 0, match.n_blocks * LANES
            if held.count == 0:
                continue
            held.first = self.groups.firsts[key]
            if self.reach[key] == 0:
                self.reach[key], self.touched[self.n_touched] = held.count, key
                self.n_touched += 1
            match.out = _push(own, held.count + LANES)
            match.out[held.count] = 0
            match.starts = &self.groups.starts[held.first // LANES]
            match.totals = &self.totals[held.first]
            subset_deltas(match, self.rule.decay)
            work += match.n_blocks
            if work > WORK_PER_BEAT:
                work = 0
                self.pulse.beat()
        return 0

    cdef void clear(self) noexcept nogil:
        cdef Py_ssize_t i, key
        for i in range(self.n_touched):
            key = self.touched[i]
            memset(&self.totals[self.groups.firsts[key]], 0, self.reach[key] * sizeof(double))
            self.reach[key] = 0
        self.n_touched = 0


cdef inline double* _push(Room* room, Py_ssize_t count) except NULL nogil:
    cdef double* values = room.values
    if room.used + count > room.size:
        values = <double*>realloc(values, 2 * (room.used + count) * sizeof(double))
        if values == NULL:
            with gil:
                raise MemoryError
        room.values, room.size = values, 2 * (room.used + count)
    room.used += count
    return values + room.used - count


def self_values(Rule rule not None, Forest forest not None, keys):
    """Each tree's value against itself, from matching it against its own subtrees alone."""
    cdef Groups groups = Groups(forest, keys, forest.largest, forest.largest)
    cdef Matcher matcher = Matcher(rule, forest, keys, groups)
    cdef double[::1] values = np.zeros(forest.n_trees)
    cdef int32_t[::1] members = np.empty(forest.largest, dtype=np.int32)
    cdef int32_t[::1] last_seen = np.full(forest.n_subtrees, -1, dtype=np.int32)
    cdef Py_ssize_t tree, node, n_members, slot
    with nogil:
        for tree in range(forest.n_trees):
            if tree % 256 == 0:
                matcher.pulse.beat()
            n_members = 0
            for node in range(forest.offsets[tree], forest.offsets[tree + 1]):
                members[n_members] = forest.subtrees[node]
                n_members += last_seen[forest.subtrees[node]] != tree
                last_seen[forest.subtrees[node]] = tree
            groups.arrange(&members[0], n_members)
            matcher.match(tree, INT64_MAX)
            for node in range(forest.offsets[tree], forest.offsets[tree + 1]):
                slot = groups.slots[forest.subtrees[node]]
                if slot >= 0:
                    values[tree] += matcher.totals[slot]
            matcher.clear()
    return np.asarray(values)
