"""Word pairs by masks, for short words over many letters.

A mask keeps some of a word's positions. Words at a small distance agree under some masks, so a
weight for each distance is a weighted sum of spectrum kernels, one for each mask.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memset

from structk._ext.packed cimport MOST_PLANES, Words
from structk._ext.rows cimport Cursor, Pulse, RowSource

import numpy as np

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void*) nogil

cdef enum:
    CHUNK = 256  # words whose buckets are fetched together
    AHEAD = 4


@cython.final
cdef class Masked:
    """For each mask, the items' words sorted by their kept letters and then by item.

    `digits[m, place]` is what a letter there is multiplied by in mask m's key, 0 if it is dropped.
    """

    cdef Words words
    cdef const int32_t[:, ::1] digits
    cdef const double[::1] weights
    cdef const int64_t[::1] firsts  # where each mask's keys begin
    cdef int64_t[::1] cuts
    cdef int32_t[::1] owners

    def __init__(self, Words words, int n_letters, kept, weights):
        ranks = np.cumsum(kept, axis=1)
        sizes = n_letters ** ranks[:, kept.shape[1] - 1]
        if kept.shape != (len(weights), words.length) or sizes.sum() >= 2**31:
            raise ValueError("the masks don't fit the words, or keep too many letters")
        self.words, self.weights, self.firsts = words, weights, np.cumsum(sizes) - sizes
        self.digits = (kept * n_letters**ranks // n_letters).astype(np.int32)
        # Counted two places on and filled one place on, each bucket ends at the next one's start.
        cuts = np.zeros(sizes.sum() + 2, dtype=np.int64)
        self.cuts = cuts
        self.owners = np.empty(len(weights) * words.n_words + 1, dtype=np.int32)
        letters = np.empty((words.length, words.n_words), dtype=np.uint8)
        self.spell(words, 0, words.n_words, letters)
        self.distribute(letters, False)
        np.cumsum(cuts, out=cuts)
        self.distribute(letters, True)

    cdef void spell(self, Words words, Py_ssize_t first, Py_ssize_t count,
                    uint8_t[:, ::1] letters) noexcept nogil:
        cdef uint32_t[MOST_PLANES] word
        cdef Py_ssize_t w
        cdef int place, p, letter
        for w in range(count):
            words.read(first + w, 0, word)
            for place in range(words.length):
                letter = 0
                for p in range(words.n_planes):
                    letter |= (word[p] >> place & 1) << p
                letters[place, w] = letter

    cdef inline void find_keys(self, Py_ssize_t m, uint8_t[:, ::1] letters, Py_ssize_t first,
                               Py_ssize_t count, int32_t* keys) noexcept nogil:
        cdef Py_ssize_t place, w
        cdef int32_t digit
        cdef const uint8_t* column
        for w in range(count):
            keys[w] = self.firsts[m]
        for place in range(self.words.length):
            digit, column = self.digits[m, place], &letters[place, first]
            for w in range(count):
                keys[w] += digit * column[w]
        for w in range(count):
            prefetch(&self.cuts[keys[w]])

    cdef void distribute(self, uint8_t[:, ::1] letters, bint filling) noexcept nogil:
        cdef int32_t[CHUNK] keys
        cdef Py_ssize_t m, i, first, count, w
        for m in range(self.weights.shape[0]):
            for i in range(self.words.n_items):
                first = self.words.offsets[i]
                while first < self.words.offsets[i + 1]:
                    count = min(<Py_ssize_t>CHUNK, self.words.offsets[i + 1] - first)
                    self.find_keys(m, letters, first, count, keys)
                    for w in range(count):
                        if filling:
                            self.owners[self.cuts[keys[w] + 1]] = i
                        self.cuts[keys[w] + 2 - filling] += 1
                    first += count


cdef class MaskRows(RowSource):
    """Queries on one strand against masked words, all of weight 1."""

    cdef Words queries
    cdef Masked index

    def __init__(self, Words queries, Masked index, diagonal):
        if (queries.length, queries.n_planes) != (index.words.length, index.words.n_planes):
            raise ValueError("the queries don't fit the indexed words")
        super().__init__(diagonal, index.words.n_items)
        self.queries, self.index = queries, index

    def cursor(self):
        return MaskCursor(self)


cdef class MaskCursor(Cursor):
    cdef Words queries
    cdef Masked index
    cdef Pulse pulse
    cdef uint8_t[:, ::1] letters

    def __init__(self, MaskRows source):
        self.queries, self.index, self.pulse = source.queries, source.index, Pulse()
        self.letters = np.empty((source.queries.length, CHUNK), dtype=np.uint8)

    cdef int fill(self, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop,
                  double* out) except -1 nogil:
        cdef int32_t[CHUNK] keys
        cdef const int64_t* cuts = &self.index.cuts[0]
        cdef const int32_t* owners = &self.index.owners[0]
        cdef Py_ssize_t first, count, m, w, at, end
        cdef double weight
        memset(out, 0, (stop - start) * sizeof(double))
        first = self.queries.offsets[i]
        while first < self.queries.offsets[i + 1]:
            self.pulse.beat()
            count = min(<Py_ssize_t>CHUNK, self.queries.offsets[i + 1] - first)
            self.index.spell(self.queries, first, count, self.letters)
            for m in range(self.index.weights.shape[0]):
                self.index.find_keys(m, self.letters, 0, count, keys)
                weight = self.index.weights[m]
                for w in range(count):
                    at = cuts[keys[min(w + AHEAD, count - 1)]]
                    prefetch(owners + at)
                    prefetch(owners + at + 16)
                    prefetch(owners + at + 32)
                    at, end = cuts[keys[w]], cuts[keys[w] + 1]
                    while at < end and owners[at] < start:
                        at += 1
                    while at < end and owners[at] < stop:
                        out[owners[at] - start] += weight
                        at += 1
            first += count
        return 0
