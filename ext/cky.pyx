"""The Cocke-Kasami-Younger algorithm, for rules of any length and chains of unary ones.

A span's cell has the best score of each state: a symbol, or the beginning of a rule's right side.
A span holds at most one constituent: a chain of labels, over a branch or a tagged word.
structk/structured/rules.py builds the tables.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from structk._ext.oracles cimport Decoder, Totals

import numpy as np

cdef enum:
    CHAIN, RULE, START, STOP  # the codes of one constituent
    CODES = 4


cdef class Parser(Decoder):
    """A tree's codes are those of its constituents, in pre-order.

    Each token has its number in the lexicon, and its symbol if a branch holds it; else -1.
    """

    cdef const int32_t[::1] words, terminals
    cdef const int64_t[::1] starts
    cdef Py_ssize_t n_symbols, n_labels, n_states
    # State n_symbols + e is state lefts[e] followed by symbol rights[e]; `lefts` never falls.
    cdef const int32_t[::1] lefts, rights, onward
    # Columns: weight, label, and the state of its right side, which is -1 for a tag.
    cdef const int32_t[:, ::1] rules
    # Columns: weight, top label, bottom label. Its labels, sorted, begin at chain_starts.
    cdef const int32_t[:, ::1] chains
    cdef const int32_t[::1] chain_starts, chain_labels
    # A word's entries are (rule, weight). `roots` has each label's weight as the root, or -1.
    cdef const int32_t[::1] entry_starts, roots
    cdef const int32_t[:, ::1] entries
    cdef double[:, ::1] chart
    cdef double[::1] bottoms
    cdef int32_t[::1] bottom_rules, true_chains
    cdef int32_t[:, ::1] pending

    def __init__(self, tables, words, terminals, starts, truth):
        longest = int(np.diff(starts).max())
        super().__init__(len(starts) - 1, tables.n_weights, 2 * longest * CODES, truth)
        self.words, self.terminals, self.starts = words, terminals, starts
        self.n_symbols, self.n_labels = tables.n_symbols, len(tables.roots)
        self.n_states, self.roots = tables.n_states, tables.roots
        self.lefts, self.rights, self.rules = tables.lefts, tables.rights, tables.rules
        self.onward = np.searchsorted(self.lefts, np.arange(self.n_states + 1)).astype(np.int32)
        self.chains, self.chain_starts = tables.chains, tables.chain_starts
        self.chain_labels = tables.chain_labels
        self.entry_starts, self.entries = tables.entry_starts, tables.entries
        self.chart = np.empty((_span(0, longest + 1), self.n_states))
        self.true_chains = np.empty(_span(0, longest + 1), dtype=np.int32)
        self.bottoms = np.empty(self.n_labels)
        self.bottom_rules = np.empty(self.n_labels, dtype=np.int32)
        self.pending = np.empty((longest + 1, 3), dtype=np.int32)

    cdef Py_ssize_t search(self, Py_ssize_t i, const double* w, bint with_loss) except -1 nogil:
        cdef Py_ssize_t first = self.starts[i], n = self.starts[i + 1] - first
        cdef Py_ssize_t start, stop, t, label, root = -1
        cdef double best = -INFINITY
        if with_loss:
            self.true_chains[: _span(0, n + 1)] = -1
            t = self.truth_starts[i]
            while t < self.truth_starts[i + 1]:
                start, stop = self.truth[t + START], self.truth[t + STOP]
                self.true_chains[_span(start, stop)] = self.truth[t + CHAIN]
                t += CODES
        for stop in range(1, n + 1):
            for start in range(stop - 1, -1, -1):
                if (stop - start) * self.n_states > 4096:
                    self.pulse.beat()
                self.fill(first, start, stop, w, with_loss)
        cdef const double* whole = &self.chart[_span(0, n), 0]
        for label in range(self.n_labels):
            if self.roots[label] >= 0 and whole[label] + w[self.roots[label]] > best:
                root, best = label, whole[label] + w[self.roots[label]]
        return 0 if root < 0 else self.trace(first, n, root, w, with_loss)

    cdef void fill(self, Py_ssize_t first, Py_ssize_t start, Py_ssize_t stop, const double* w,
                   bint with_loss) noexcept nogil:
        cdef double* cell = &self.chart[_span(start, stop), 0]
        cdef double* longer = cell + self.n_symbols
        cdef const double* left
        cdef const double* right
        cdef const int32_t* onward = &self.onward[0]
        cdef const int32_t* rights = &self.rights[0]
        cdef Py_ssize_t state, cut, e, chain, top
        cdef double score
        for state in range(self.n_states):
            cell[state] = -INFINITY
        for cut in range(start + 1, stop):
            left, right = &self.chart[_span(start, cut), 0], &self.chart[_span(cut, stop), 0]
            for state in range(self.n_states):
                score = left[state]
                if score > -INFINITY:
                    for e in range(onward[state], onward[state + 1]):
                        longer[e] = max(longer[e], score + right[rights[e]])
        if stop - start == 1 and self.terminals[first + start] >= 0:
            cell[self.terminals[first + start]] = 0
        self.find_bottoms(first, start, stop, w)
        for chain in range(self.chains.shape[0]):
            top = self.chains[chain, 1]
            cell[top] = max(cell[top], self.chain_score(chain, start, stop, w, with_loss))

    cdef void find_bottoms(self, Py_ssize_t first, Py_ssize_t start, Py_ssize_t stop,
                           const double* w) noexcept nogil:
        # For each label, its best branch or tag over the span.
        cdef const double* cell = &self.chart[_span(start, stop), 0]
        cdef Py_ssize_t rule, label, state, word = self.words[first + start], entry
        cdef double score
        self.bottoms[:] = -INFINITY
        for rule in range(self.rules.shape[0]):
            label, state = self.rules[rule, 1], self.rules[rule, 2]
            if (state < 0) == (stop - start == 1):
                score = w[self.rules[rule, 0]] + (0 if state < 0 else cell[state])
                if score > self.bottoms[label]:
                    self.bottoms[label], self.bottom_rules[label] = score, rule
        if stop - start == 1 and word >= 0:
            for entry in range(self.entry_starts[word], self.entry_starts[word + 1]):
                self.bottoms[self.rules[self.entries[entry, 0], 1]] += w[self.entries[entry, 1]]

    cdef inline double chain_score(self, Py_ssize_t chain, Py_ssize_t start, Py_ssize_t stop,
                                   const double* w, bint with_loss) noexcept nogil:
        cdef double score = self.bottoms[self.chains[chain, 2]] + w[self.chains[chain, 0]]
        return score + self.chain_loss(chain, start, stop) if with_loss else score

    cdef Py_ssize_t chain_loss(self, Py_ssize_t chain, Py_ssize_t start,
                               Py_ssize_t stop) noexcept nogil:
        # Each wrong label adds 1 to the loss. Each right one takes 1 from the count of true ones.
        cdef Py_ssize_t a = self.chain_starts[chain], a_end = self.chain_starts[chain + 1]
        cdef Py_ssize_t true = self.true_chains[_span(start, stop)], loss = a_end - a, b, x, y
        if true >= 0:
            b = self.chain_starts[true]
            while a < a_end and b < self.chain_starts[true + 1]:
                x, y = self.chain_labels[a], self.chain_labels[b]
                a, b, loss = a + (x <= y), b + (y <= x), loss - 2 * (x == y)
        return loss

    cdef Py_ssize_t trace(self, Py_ssize_t first, Py_ssize_t n, Py_ssize_t root, const double* w,
                          bint with_loss) noexcept nogil:
        # Finds each choice again, from the top. Waiting spans are disjoint, so n is room enough.
        cdef Py_ssize_t depth = 0, length = 0, symbol, start, stop, chain, c, rule, state, e, cut
        cdef double best, score
        depth = self.push(depth, root, 0, n)
        while depth:
            depth -= 1
            symbol, start = self.pending[depth, 0], self.pending[depth, 1]
            stop, chain, best = self.pending[depth, 2], 0, -INFINITY
            if symbol >= self.n_labels:
                continue
            self.find_bottoms(first, start, stop, w)
            for c in range(self.chains.shape[0]):
                if self.chains[c, 1] == symbol:
                    score = self.chain_score(c, start, stop, w, with_loss)
                    if score > best:
                        chain, best = c, score
            rule = self.bottom_rules[self.chains[chain, 2]]
            self.found[length + CHAIN], self.found[length + RULE] = chain, rule
            self.found[length + START], self.found[length + STOP] = start, stop
            length += CODES
            state = self.rules[rule, 2]
            while state >= self.n_symbols:
                e, cut, best = state - self.n_symbols, start + 1, -INFINITY
                state = self.lefts[e]
                for c in range(start + 1, stop):
                    score = self.chart[_span(start, c), state]
                    score += self.chart[_span(c, stop), self.rights[e]]
                    if score > best:
                        cut, best = c, score
                depth, stop = self.push(depth, self.rights[e], cut, stop), cut
            if state >= 0:
                depth = self.push(depth, state, start, stop)
        return length

    cdef inline Py_ssize_t push(self, Py_ssize_t depth, Py_ssize_t symbol, Py_ssize_t start,
                                Py_ssize_t stop) noexcept nogil:
        self.pending[depth, 0], self.pending[depth, 1], self.pending[depth, 2] = symbol, start, stop
        return depth + 1

    cdef void count(self, Py_ssize_t i, const int32_t* codes, Py_ssize_t n, double sign,
                    Totals totals) noexcept nogil:
        cdef Py_ssize_t t = 0, rule, word, entry
        if n:
            totals.add(self.roots[self.chains[codes[CHAIN], 1]], sign)
        while t < n:
            rule, word = codes[t + RULE], self.words[self.starts[i] + codes[t + START]]
            totals.add(self.chains[codes[t + CHAIN], 0], sign)
            totals.add(self.rules[rule, 0], sign)
            if self.rules[rule, 2] < 0 and word >= 0:
                for entry in range(self.entry_starts[word], self.entry_starts[word + 1]):
                    if self.entries[entry, 0] == rule:
                        totals.add(self.entries[entry, 1], sign)
            t += CODES

    cdef double loss(self, Py_ssize_t i, Py_ssize_t n) noexcept nogil:
        cdef Py_ssize_t t, chain, total = 0
        cdef const int32_t* codes
        for t in range(self.truth_starts[i] // CODES, self.truth_starts[i + 1] // CODES):
            chain = self.truth[t * CODES + CHAIN]
            total += self.chain_starts[chain + 1] - self.chain_starts[chain]
        for t in range(n // CODES):
            codes = &self.found[t * CODES]
            total += self.chain_loss(codes[CHAIN], codes[START], codes[STOP])
        return total


cdef inline Py_ssize_t _span(Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    return stop * (stop - 1) // 2 + start
