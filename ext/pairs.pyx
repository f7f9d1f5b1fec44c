"""The word-pair engine: a weight for each Hamming distance, summed over all pairs of words."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from structk._ext.packed cimport MOST_LETTERS, MOST_PLANES, Words, smooth
from structk._ext.rows cimport Cursor, Pulse, RowSource

import numpy as np

cdef extern from * nogil:
    """
    #define LOOPS "pairs.h"
    #include "dispatch.h"
    """
    ctypedef struct Scan:
        const uint8_t* columns
        const int32_t* owners
        const uint16_t* weights
        const int64_t* cuts
        int n_planes, n_groups, fewest

    void scan_buckets "DISPATCH(scan_buckets)"(const Scan*, uint32_t, const int32_t*, Py_ssize_t,
                                               const uint8_t*, int, const double*, double*)


@cython.final
cdef class Buckets:
    """A collection's words, sorted by a key of some of their letters and then by item.

    The key is the letters from `start` to `stop`, and a query looks into the buckets within
    `radius` mismatches of its own. It passes over words with fewer than `fewest` mismatches before
    the key, where there may be 8 letters at most.
    """

    cdef Words words
    cdef int start, width, radius, fewest, n_groups
    cdef const int32_t[:, ::1] groups  # the first letter of each, and how many
    cdef const int32_t[::1] flips  # what turns a key into its neighbours, the nearest first
    cdef const int64_t[::1] flip_ends
    cdef int64_t[:, ::1] cuts
    cdef uint8_t[::1] columns
    cdef int32_t[::1] owners
    cdef uint16_t[::1] weights

    def __init__(self, Words words, int start, int stop, int radius, int fewest):
        if not (0 <= start <= min(8, stop) and stop <= words.length):
            raise ValueError("the key lies outside the word")
        self.words, self.start, self.width, self.fewest = words, start, stop - start, fewest
        self.radius = min(radius, self.width)
        groups = [(0, start)] if start else []
        groups += [(first, min(8, words.length - first)) for first in range(stop, words.length, 8)]
        self.groups = np.array(groups or [(0, 0)], dtype=np.int32)
        self.n_groups = self.groups.shape[0]

        keys, differ = np.arange(1 << self.width * words.n_planes, dtype=np.int32), 0
        for plane in range(words.n_planes):
            differ |= keys >> plane * self.width & (1 << self.width) - 1
        distances = np.bitwise_count(differ)
        flips = [keys[distances == distance] for distance in range(self.radius + 1)]
        self.flips = np.concatenate(flips)
        self.flip_ends = np.cumsum([0, *map(len, flips)], dtype=np.int64)

        cuts = np.zeros((len(keys), 2), dtype=np.int64)
        self.cuts = cuts
        self.move_cuts(&self.cuts[0, 1], 0, words.n_items)
        room = (cuts[:, 1] + 31) // 32 * 32
        cuts[:] = (np.cumsum(room) - room)[:, None]
        size = room.sum() + 32
        self.columns = np.zeros(size * self.n_groups * words.n_planes, dtype=np.uint8)
        self.owners = np.full(size, words.n_items, dtype=np.int32)  # padding has an owner apart
        self.weights = np.zeros(size if words.weighted else 1, dtype=np.uint16)
        with nogil:
            self.distribute()

    cdef void distribute(self) noexcept nogil:
        cdef uint32_t[MOST_PLANES] word
        cdef uint8_t[MOST_PLANES * MOST_LETTERS] letters
        cdef Py_ssize_t i, w, c, at, n_columns = self.n_groups * self.words.n_planes
        cdef uint32_t key
        for i in range(self.words.n_items):
            for w in range(self.words.offsets[i], self.words.offsets[i + 1]):
                self.words.read(w, 0, word)
                key = self.key(word)
                at = self.cuts[key, 1]
                self.cuts[key, 1] += 1
                self.owners[at] = i
                if self.words.weighted:
                    self.weights[at] = self.words.weights[w]
                self.split(word, letters)
                for c in range(n_columns):
                    self.columns[(at // 32 * n_columns + c) * 32 + at % 32] = letters[c]

    cdef inline uint32_t key(self, const uint32_t* word) noexcept nogil:
        cdef uint32_t key = 0
        cdef int p
        for p in range(self.words.n_planes):
            key = key << self.width | _field(word[p], self.start, self.width)
        return key

    cdef inline void split(self, const uint32_t* word, uint8_t* letters) noexcept nogil:
        cdef int g, p, n_planes = self.words.n_planes
        for g in range(self.n_groups):
            for p in range(n_planes):
                letters[g * n_planes + p] = _field(word[p], self.groups[g, 0], self.groups[g, 1])

    cdef double count_excess(self, Words queries, Py_ssize_t i) noexcept nogil:
        cdef uint32_t[MOST_PLANES] word
        cdef Py_ssize_t w
        cdef int strand
        cdef double total = 0, usual = self.words.n_words * 0.25 ** self.width
        for w in range(queries.offsets[i], queries.offsets[i + 1]):
            for strand in range(1 + queries.both_strands):
                queries.read(w, strand, word)
                total += self.cuts[self.key(word), 1] - self.cuts[self.key(word), 0] - usual
        return total

    cdef void move_cuts(self, int64_t* cuts, Py_ssize_t old, Py_ssize_t new) noexcept nogil:
        # Moves one cut of every bucket from just before item `old` to just before item `new`.
        cdef uint32_t[MOST_PLANES] word
        cdef Py_ssize_t w
        for w in range(self.words.offsets[min(old, new)], self.words.offsets[max(old, new)]):
            self.words.read(w, 0, word)
            cuts[2 * self.key(word)] += 1 if new > old else -1


cdef inline uint32_t _field(uint64_t plane, int start, int width) noexcept nogil:
    return plane >> start & (1 << width) - 1


@cython.final
cdef class Scanner:
    """One thread's look into buckets, narrowed to a stretch of the items."""

    cdef Buckets buckets
    cdef Scan scan
    cdef int64_t[:, ::1] cuts
    cdef Py_ssize_t start, stop

    def __init__(self, Buckets buckets):
        self.buckets, self.cuts = buckets, np.array(buckets.cuts)
        self.start, self.stop = 0, buckets.words.n_items
        self.scan.columns, self.scan.owners = &buckets.columns[0], &buckets.owners[0]
        self.scan.weights = &buckets.weights[0] if buckets.words.weighted else NULL
        self.scan.cuts, self.scan.fewest = &self.cuts[0, 0], buckets.fewest
        self.scan.n_planes, self.scan.n_groups = buckets.words.n_planes, buckets.n_groups

    cdef int add_item(self, Words queries, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                      const double* by_distance, int most, double* sums,
                      Pulse pulse) except -1 nogil:
        cdef uint32_t[MOST_PLANES] word
        cdef uint8_t[MOST_PLANES * MOST_LETTERS] letters
        cdef double[MOST_LETTERS + 1] scaled
        cdef const int64_t* ends = &self.buckets.flip_ends[0]
        cdef Py_ssize_t w
        cdef int strand, h
        cdef uint32_t key
        self.buckets.move_cuts(&self.cuts[0, 0], self.start, start)
        self.buckets.move_cuts(&self.cuts[0, 1], self.stop, stop)
        self.start, self.stop = start, stop
        for w in range(queries.offsets[i], queries.offsets[i + 1]):
            if w % 256 == 0:
                pulse.beat()
            for h in range(most + 1):
                scaled[h] = by_distance[h] * queries.weights[w]
            for strand in range(1 + queries.both_strands):
                queries.read(w, strand, word)
                key = self.buckets.key(word)
                self.buckets.split(word, letters)
                for h in range(min(self.buckets.radius, most) + 1):
                    scan_buckets(&self.scan, key, &self.buckets.flips[ends[h]],
                                 ends[h + 1] - ends[h], letters, most - h, &scaled[h], sums)
        return 0


cdef class PairRows(RowSource):
    """Queries against the words in one or two sets of buckets, which find each near pair once.

    A query of more than `most_scanned` words is smoothed into a table of all DNA words instead,
    where the indexed words are looked up. So is a long one whose own buckets hold over
    `most_excess` words more than they would for random DNA, as those of a repeat do.
    """

    cdef Words queries
    cdef tuple buckets
    cdef const double[::1] by_distance, eigenvalues
    cdef double most_scanned, most_excess

    def __init__(self, Words queries, buckets, by_distance, eigenvalues, double most_scanned,
                 diagonal, double most_excess=INFINITY):
        self.queries, self.buckets = queries, tuple(buckets)
        self.most_scanned, self.most_excess = most_scanned, most_excess
        self.by_distance, self.eigenvalues = by_distance, eigenvalues
        if not 1 <= self.by_distance.shape[0] <= queries.length + 1:
            raise ValueError("the weights don't fit the words")
        super().__init__(diagonal, (<Buckets?>buckets[0]).words.n_items)

    def cursor(self):
        return PairCursor(self)


cdef class PairCursor(Cursor):
    cdef PairRows source
    cdef Words queries, indexed
    cdef Scanner first, second
    cdef Pulse pulse
    cdef double[::1] sums, table

    def __init__(self, PairRows source):
        self.source, self.queries, self.pulse = source, source.queries, Pulse()
        self.first = Scanner(source.buckets[0])
        self.second = Scanner(source.buckets[1]) if len(source.buckets) > 1 else None
        self.indexed = self.first.buckets.words
        self.sums, self.table = np.zeros(source.n_columns + 1), np.empty(0)

    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil:
        cdef Py_ssize_t n_words = self.queries.offsets[i + 1] - self.queries.offsets[i]
        if n_words > self.source.most_scanned or (
            n_words > 256
            and self.first.buckets.count_excess(self.queries, i) > self.source.most_excess
        ):
            return self.fill_by_table(i, start, stop, out)
        cdef const double* weights = &self.source.by_distance[0]
        cdef int most = self.source.by_distance.shape[0] - 1
        cdef double* sums = &self.sums[0]
        memset(sums + start, 0, (stop - start) * sizeof(double))
        self.first.add_item(self.queries, i, start, stop, weights, most, sums, self.pulse)
        if self.second is not None:
            self.second.add_item(self.queries, i, start, stop, weights, most, sums, self.pulse)
        memcpy(out, sums + start, (stop - start) * sizeof(double))
        return 0

    cdef int fill_by_table(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                           double* out) except -1 nogil:
        cdef Py_ssize_t j
        if self.table.shape[0] == 0:
            with gil:
                self.table = np.empty(1 << 2 * self.queries.length)
        memset(&self.table[0], 0, self.table.shape[0] * sizeof(double))
        self.queries.deposit(i, 1, &self.table[0])
        smooth(&self.table[0], self.queries.length, &self.source.eigenvalues[0])
        for j in range(start, stop):
            out[j - start] = self.indexed.look_up(j, &self.table[0])
        return 0
