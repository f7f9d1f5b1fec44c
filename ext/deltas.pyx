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
from structk._ext.similarity cimport Similarity

import numpy as np

from structk.errors import ItemError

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

    ctypedef struct Partial:
        double decay, depth_decay, terminal_factor
        Py_ssize_t cap

    void subset_deltas "DISPATCH(subset_deltas)"(Match, double)
    void partial_deltas "DISPATCH(partial_deltas)"(Match, Partial, bint, double*)

cdef enum:
    STEPS_PER_BEAT = 1 << 18
    MAX_HELD = 1 << 28  # numbers on one stack: 2 GB
    SURELY_CHEAP = 1000  # nodes

cdef double MAX_STEPS = 2e10  # a minute or two


cdef class Rule:
    """How Delta follows from the children's: the subset-tree kernel's recurrence."""

    def __init__(self, double decay):
        self.decay = decay


cdef class PartialRule(Rule):
    """The partial-tree kernel's recurrence, over subsequences of at most `cap` children."""

    def __init__(self, double decay, double depth_decay, double terminal_factor, Py_ssize_t cap):
        self.partial, self.cap = True, cap
        self.decay, self.depth_decay, self.terminal_factor = decay, depth_decay, terminal_factor


@cython.final
cdef class Matcher:
    """One thread's scratch space for matching the trees of `queries` against `groups`.

    `keys` gives the group of each subtree of the queries. With a similarity, all nodes that have
    a word are in one group.
    """

    def __init__(self, Rule rule not None, Forest queries not None, keys, Groups groups not None,
                 Similarity similarity):
        self.rule, self.queries, self.keys, self.groups = rule, queries, keys, groups
        self.similarity, self.pulse = similarity, Pulse()
        cdef Py_ssize_t widest = groups.forest.widest if rule.partial else 0
        cdef Py_ssize_t layers = rule.cap if 0 < rule.cap < min(widest, queries.widest) else 1
        cdef Py_ssize_t n_scratch = LANES * (widest + 2) * layers
        if similarity is not None:
            similarity.prepare()
            n_scratch = max(n_scratch, similarity.n_scratch)
        self.scratch = np.empty(n_scratch)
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
        cdef Py_ssize_t root = self.queries.offsets[tree], step, node, key, child, i, n_blocks
        cdef double work = 0
        cdef Span* spans = <Span*>self.spans
        cdef Held* held
        cdef Room* own
        cdef Room* below
        cdef double* out
        self.stacks[0].used = self.stacks[1].used = 0
        for step in range(root, self.queries.offsets[tree + 1]):
            node = self.queries.upwards[step]
            # Levels take turns on two stacks, so that a node never lies on top of its children.
            own = &self.stacks[self.queries.odd_depth[node]]
            below = &self.stacks[1 - self.queries.odd_depth[node]]
            child = node + 1
            for i in range(self.queries.arities[node]):
                held = &self.held[child - root]
                below.used = min(below.used, held.offset)
                spans[i] = Span(NULL, 0, 0)
                if held.count and (self.rule.partial or self.queries.arities[child]):
                    spans[i] = Span(below.values + held.offset, held.first, held.count)
                child += self.queries.sizes[child]
            key = self.keys[self.queries.subtrees[node]]
            n_blocks = self.groups.blocks_before(key, before)
            held = &self.held[node - root]
            held.offset, held.count = own.used, n_blocks * LANES
            if n_blocks == 0:
                continue
            held.first = self.groups.firsts[key]
            if self.reach[key] == 0:
                self.reach[key], self.touched[self.n_touched] = held.count, key
                self.n_touched += 1
            out = _push(own, held.count + LANES, tree)
            out[held.count] = 0
            self._compute(node, key, n_blocks, out)
            if self.shares != NULL:
                for i in range(held.count):
                    self.shares[node - root] += out[i] * self.weights[held.first + i]
            work += self._steps(node, key, n_blocks)
            if work > STEPS_PER_BEAT:
                work = 0
                self.pulse.beat()
        return 0

    cdef inline void _compute(self, Py_ssize_t node, Py_ssize_t key, Py_ssize_t n_blocks,
                              double* out) noexcept nogil:
        cdef Py_ssize_t first = self.groups.firsts[key], count
        cdef Match match = Match(
            <Span*>self.spans, self.queries.arities[node], n_blocks,
            &self.groups.starts[first // LANES], &self.groups.children[0, 0], out,
            &self.totals[first],
        )
        if not self.rule.partial:
            subset_deltas(match, self.rule.decay)
            return
        cdef bint weighted = self.similarity is not None and self.similarity.query_words[node] >= 0
        if weighted:
            count = min(n_blocks * LANES, self.groups.counts[key])
            self.similarity.weigh(node, &self.groups.tops[first], count, &self.scratch[0], out)
            memset(out + count, 0, (n_blocks * LANES - count) * sizeof(double))
        cdef Partial rule = Partial(
            self.rule.decay, self.rule.depth_decay, self.rule.terminal_factor, self.rule.cap
        )
        partial_deltas(match, rule, weighted, &self.scratch[0])

    cdef inline double _steps(self, Py_ssize_t node, Py_ssize_t key,
                              Py_ssize_t n_blocks) noexcept nogil:
        # About how many operations on a block `_compute` takes.
        cdef const int64_t* starts = &self.groups.starts[self.groups.firsts[key] // LANES]
        cdef double rows = starts[n_blocks] - starts[0], arity = self.queries.arities[node]
        if self.rule.partial:
            rows *= arity * (self.rule.cap if self.rule.cap < arity else 1)
        return n_blocks + rows

    cdef int check_cost(self, Py_ssize_t tree) except -1 nogil:
        # Refuses at once a tree that `match` would take too much time or memory for.
        cdef Py_ssize_t node, key, child, n_blocks, held, most_held = 0, _
        cdef double steps = 0
        for node in range(self.queries.offsets[tree], self.queries.offsets[tree + 1]):
            key = self.keys[self.queries.subtrees[node]]
            n_blocks = self.groups.blocks_before(key, INT64_MAX)
            if n_blocks:
                steps += self._steps(node, key, n_blocks)
            held, child = 0, node + 1
            for _ in range(self.queries.arities[node]):
                key = self.keys[self.queries.subtrees[child]]
                held += LANES * self.groups.blocks_before(key, INT64_MAX)
                child += self.queries.sizes[child]
            most_held = max(most_held, held)
        if steps > MAX_STEPS or most_held > MAX_HELD:
            _refuse(tree)
        return 0

    cdef void clear(self) noexcept nogil:
        cdef Py_ssize_t i, key
        for i in range(self.n_touched):
            key = self.touched[i]
            memset(&self.totals[self.groups.firsts[key]], 0, self.reach[key] * sizeof(double))
            self.reach[key] = 0
        self.n_touched = 0


cdef inline double* _push(Room* room, Py_ssize_t count, Py_ssize_t tree) except NULL nogil:
    cdef double* values = room.values
    cdef Py_ssize_t size = min(2 * (room.used + count), MAX_HELD)
    if room.used + count > room.size:
        if room.used + count > size:
            _refuse(tree)
        values = <double*>realloc(values, size * sizeof(double))
        if values == NULL:
            with gil:
                raise MemoryError
        room.values, room.size = values, size
    room.used += count
    return values + room.used - count


cdef int _refuse(Py_ssize_t tree) except -1 with gil:
    raise ItemError(
        tree,
        "the tree has too many nodes that match one another: comparing them would take minutes, "
        "or over 2 GB; split it into smaller trees, or use Subtree",
    )


def self_values(Rule rule not None, Forest forest not None, keys, Similarity similarity):
    """Each tree's value against itself, from matching it against its own subtrees alone."""
    cdef Groups groups = Groups(forest, keys, forest.largest, forest.largest)
    cdef Matcher matcher = Matcher(rule, forest, keys, groups, similarity)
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
            if forest.offsets[tree + 1] - forest.offsets[tree] > SURELY_CHEAP:
                matcher.check_cost(tree)
            matcher.match(tree, INT64_MAX)
            for node in range(forest.offsets[tree], forest.offsets[tree + 1]):
                slot = groups.slots[forest.subtrees[node]]
                if slot >= 0:
                    values[tree] += matcher.totals[slot]
            matcher.clear()
    return np.asarray(values)
