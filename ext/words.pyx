"""Numbers for the words of sequences, contiguous or with gaps."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

from structk._ext.keys cimport KeyTable
from structk._ext.rows cimport Pulse

import numpy as np

cdef enum:
    MEMO_LIMIT = 1 << 22
    BYTES_A_NUMBER = 5
    STRETCH = 2048  # positions read at a time, to stay in the cache


def number_words(const int32_t[::1] symbols, const int64_t[::1] offsets,
                 const int64_t[::1] pattern, uint32_t tag, KeyTable table):
    """For each position p, the table's number for `tag` with the symbols at p + pattern.

    The pattern ascends from 0. The number is -1 where the pattern passes the end of the item
    or meets a negative symbol. `read_word` turns a key of the table back into numbers.
    """
    cdef Py_ssize_t k = pattern.shape[0], i, p, start, stop
    cdef int32_t[::1] numbers = np.full(symbols.shape[0], -1, dtype=np.int32)
    cdef uint8_t[::1] key = np.empty(BYTES_A_NUMBER * (k + 1), dtype=np.uint8)
    # Where few words are possible, a word read as a numeral finds its number without hashing.
    cdef const int32_t[::1] digits
    cdef int bits
    digits, bits = _digits(symbols, k)
    cdef int32_t[::1] memo = np.zeros(1 << bits * k, dtype=np.int32)
    cdef int32_t code
    cdef Pulse pulse = Pulse()
    with nogil:
        for i in range(offsets.shape[0] - 1):
            stop = offsets[i]
            while stop < offsets[i + 1] - pattern[k - 1]:
                start, stop = stop, min(stop + STRETCH, offsets[i + 1] - pattern[k - 1])
                if start // STRETCH != stop // STRETCH:
                    pulse.beat()
                _read(&digits[start], &pattern[0], k, bits, stop - start, &numbers[start])
                for p in range(start, stop):
                    code = numbers[p]
                    if code < 0:
                        numbers[p] = -1
                    elif bits and memo[code]:
                        numbers[p] = memo[code] - 1
                    else:
                        numbers[p] = table.add(
                            &key[0], _spell(tag, &symbols[p], &pattern[0], k, &key[0])
                        )
                        if bits:
                            memo[code] = numbers[p] + 1
    return np.asarray(numbers)


cdef tuple _digits(const int32_t[::1] symbols, Py_ssize_t k):
    # The symbols renumbered without holes, and their bits; 0 bits if a memo wouldn't pay.
    cdef Py_ssize_t n = symbols.shape[0], room = min(MEMO_LIMIT, 2 * n), p
    cdef int32_t largest = np.max(symbols, initial=0)
    if largest >= room:
        return symbols, 0
    cdef int32_t[::1] ranks = np.zeros(largest + 2, dtype=np.int32)
    for p in range(n):
        ranks[max(symbols[p], -1) + 1] = 1
    ranks[0] = 0
    ranks = np.cumsum(ranks, dtype=np.int32) - 1
    cdef Py_ssize_t bits = int(max(ranks[largest + 1], 1)).bit_length()
    if bits * k >= int(room).bit_length():
        return symbols, 0
    cdef int32_t[::1] digits = np.empty(n, dtype=np.int32)
    for p in range(n):
        digits[p] = ranks[max(symbols[p], -1) + 1]
    return digits, bits


cdef void _read(const int32_t* digits, const int64_t* pattern, Py_ssize_t k, int bits,
                Py_ssize_t n, int32_t* codes) noexcept nogil:
    # A negative digit makes a negative code.
    cdef Py_ssize_t t, p
    cdef const int32_t* column
    cdef int shift
    for p in range(n):
        codes[p] = digits[p]
    for t in range(1, k):
        column, shift = digits + pattern[t], bits * t
        for p in range(n):
            codes[p] |= <int32_t>(<uint32_t>column[p] << shift)


cdef inline Py_ssize_t _spell(uint32_t tag, const int32_t* symbols, const int64_t* pattern,
                              Py_ssize_t k, uint8_t* key) noexcept nogil:
    # Seven bits a byte, the eighth saying that more follow.
    cdef Py_ssize_t t, used = 0
    cdef uint32_t value
    for t in range(-1, k):
        value = tag if t < 0 else <uint32_t>symbols[pattern[t]]
        while value >= 128:
            key[used] = value & 127 | 128
            used += 1
            value >>= 7
        key[used] = value
        used += 1
    return used


def read_word(bytes key):
    """The tag and then the symbols of a key that `number_words` made."""
    cdef uint32_t value = 0, shift = 0
    cdef uint8_t byte
    values = []
    for byte in key:
        value |= <uint32_t>(byte & 127) << shift
        shift += 7
        if byte < 128:
            values.append(value)
            value = shift = 0
    return values


def find_repeats(const int32_t[::1] numbers, const int64_t[::1] offsets):
    """Whether each number has come before in its item."""
    cdef int64_t[::1] latest = np.zeros(np.max(numbers, initial=0) + 1, dtype=np.int64)
    cdef uint8_t[::1] repeated = np.zeros(numbers.shape[0], dtype=np.uint8)
    cdef Py_ssize_t i, p
    with nogil:
        for i in range(offsets.shape[0] - 1):
            for p in range(offsets[i], offsets[i + 1]):
                if numbers[p] >= 0:
                    repeated[p] = latest[numbers[p]] == i + 1
                    latest[numbers[p]] = i + 1
    return np.asarray(repeated).view(np.bool_)
