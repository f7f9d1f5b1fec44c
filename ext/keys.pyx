"""Numbers for words, subtrees, colours and whatever else can be spelled as bytes."""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memcmp, memcpy

import numpy as np


@cython.final
cdef class KeyTable:
    """Numbers distinct keys from 0, in order of first appearance. Keys are compared in full.

    A table with a parent continues the parent's numbering and never changes the parent, so any
    number of queries can extend one index's table at once. A parent must take no more keys.
    """

    def __cinit__(self, KeyTable parent=None):
        self.parent = parent
        self.inherited = 0 if parent is None else parent.size()
        self.text_room = 256
        self.text = <char*>_resize(NULL, self.text_room)
        self._grow(64)
        self.ends[0] = 0

    def __dealloc__(self):
        free(self.slots)
        free(self.text)
        free(self.ends)

    def __len__(self):
        return self.size()

    def __getitem__(self, Py_ssize_t number):
        cdef Py_ssize_t n_bytes
        if not 0 <= number < self.size():
            raise IndexError(number)
        cdef const char* key = <const char*>self.key(number, &n_bytes)
        return key[:n_bytes]

    def add_rows(self, const int32_t[:, ::1] keys):
        """The number of each row of a matrix."""
        cdef int32_t[::1] numbers = np.empty(keys.shape[0], dtype=np.int32)
        cdef Py_ssize_t i
        with nogil:
            for i in range(keys.shape[0]):
                numbers[i] = self.add(&keys[i, 0], keys.shape[1] * sizeof(int32_t))
        return np.asarray(numbers)

    cdef Py_ssize_t size(self) noexcept nogil:
        return self.inherited + self.count

    cdef int32_t add(self, const void* key, Py_ssize_t n_bytes) except -1 nogil:
        cdef uint32_t hash = _hash(<const unsigned char*>key, n_bytes)
        cdef int32_t number
        if self.inherited:
            number = self.parent._find(key, n_bytes, hash)
            if number >= 0:
                return number
        cdef Slot* slot = self._probe(key, n_bytes, hash)
        if slot.entry:
            return self.inherited + slot.entry - 1
        if self.size() == INT32_MAX:
            with gil:
                raise MemoryError("more than 2^31 distinct features; use fewer or smaller items")
        cdef int64_t end = self.ends[self.count]
        if end + n_bytes > self.text_room:
            self.text = <char*>_resize(self.text, 2 * (end + n_bytes))
            self.text_room = 2 * (end + n_bytes)
        memcpy(self.text + end, key, n_bytes)
        self.count += 1
        self.ends[self.count] = end + n_bytes
        slot.hash, slot.entry = hash, self.count
        if 2 * self.count >= self.n_slots:
            self._grow(2 * self.n_slots)
        return self.size() - 1

    cdef int32_t find(self, const void* key, Py_ssize_t n_bytes) noexcept nogil:
        return self._find(key, n_bytes, _hash(<const unsigned char*>key, n_bytes))

    cdef const void* key(self, int32_t number, Py_ssize_t* n_bytes) noexcept nogil:
        if number < self.inherited:
            return self.parent.key(number, n_bytes)
        number -= self.inherited
        n_bytes[0] = self.ends[number + 1] - self.ends[number]
        return self.text + self.ends[number]

    cdef int32_t _find(self, const void* key, Py_ssize_t n_bytes, uint32_t hash) noexcept nogil:
        cdef int32_t entry = self._probe(key, n_bytes, hash).entry
        if entry:
            return self.inherited + entry - 1
        return self.parent._find(key, n_bytes, hash) if self.inherited else -1

    cdef inline Slot* _probe(self, const void* key, Py_ssize_t n_bytes,
                             uint32_t hash) noexcept nogil:
        # The key's slot, or the empty one where it belongs.
        cdef Py_ssize_t mask = self.n_slots - 1, at = hash & mask
        cdef int64_t start
        while self.slots[at].entry:
            if self.slots[at].hash == hash:
                start = self.ends[self.slots[at].entry - 1]
                if (self.ends[self.slots[at].entry] - start == n_bytes
                        and memcmp(self.text + start, key, n_bytes) == 0):
                    break
            at = (at + 1) & mask
        return self.slots + at

    cdef int _grow(self, Py_ssize_t n_slots) except -1 nogil:
        self.ends = <int64_t*>_resize(self.ends, (n_slots // 2 + 1) * sizeof(int64_t))
        cdef Slot* slots = <Slot*>calloc(n_slots, sizeof(Slot))
        if slots == NULL:
            with gil:
                raise MemoryError
        cdef Py_ssize_t old, at
        for old in range(self.n_slots):
            if self.slots[old].entry:
                at = self.slots[old].hash & (n_slots - 1)
                while slots[at].entry:
                    at = (at + 1) & (n_slots - 1)
                slots[at] = self.slots[old]
        free(self.slots)
        self.slots, self.n_slots = slots, n_slots
        return 0


cdef void* _resize(void* block, Py_ssize_t n_bytes) except NULL nogil:
    block = realloc(block, n_bytes)
    if block == NULL:
        with gil:
            raise MemoryError
    return block


cdef inline uint32_t _hash(const unsigned char* key, Py_ssize_t n_bytes) noexcept nogil:
    cdef uint64_t state = n_bytes, word
    while n_bytes >= 8:
        memcpy(&word, key, 8)
        state = (state ^ word) * 0x9E3779B97F4A7C15ULL
        state ^= state >> 32
        key += 8
        n_bytes -= 8
    word = 0
    while n_bytes:
        n_bytes -= 1
        word = word << 8 | key[n_bytes]
    state = (state ^ word << 8) * 0x9E3779B97F4A7C15ULL
    return ((state ^ state >> 32) * 0xD6E8FEB86659FD93ULL) >> 32
