"""Writes sparse rows as `index:value` pairs, with each value exactly as C's %g has it."""

from cpython.conversion cimport PyOS_double_to_string
from cpython.mem cimport PyMem_Free
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, strlen

# An index of 19 digits, a colon, a value like -1.234567891e-308 and a space take 38 bytes.
cdef int64_t LONGEST_PAIR = 40
cdef double[14] POWERS = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13]


cdef inline char* put_decimal(char* at, uint64_t number, int decimals) noexcept:
    """Writes number / 10^decimals, and returns its end."""
    cdef uint64_t rest = number // 10
    cdef int place, length = 1
    while rest:
        rest, length = rest // 10, length + 1
    length = max(length, decimals + 1) + (decimals > 0)
    for place in range(length):
        if 0 < decimals == place:
            at[length - 1 - place] = c'.'
        else:
            at[length - 1 - place] = c'0' + number % 10
            number //= 10
    return at + length


cdef char* put_value(char* at, double value, int digits) except NULL:
    cdef double scaled, size = fabs(value)
    cdef int decimals = 0
    cdef uint64_t rounded
    cdef char* text
    if 1e-4 <= size < POWERS[digits]:
        while decimals < digits + 3 and size * POWERS[decimals] < POWERS[digits - 1]:
            decimals += 1
        scaled = size * POWERS[decimals]
        rounded = <uint64_t>(scaled + 0.5)
        # The product is off by under 1e-5, so away from a tie it rounds as the true one does.
        if fabs(scaled - rounded) < 0.499 and rounded < POWERS[digits]:
            while decimals and rounded % 10 == 0:
                rounded, decimals = rounded // 10, decimals - 1
            at[0] = c'-'
            return put_decimal(at + (value < 0), rounded, decimals)
    text = PyOS_double_to_string(value, c'g', digits, 0, NULL)
    memcpy(at, text, strlen(text))
    at += strlen(text)
    PyMem_Free(text)
    return at


def format_pairs(const int64_t[::1] offsets, const int64_t[::1] indices, const double[::1] values,
                 int digits):
    """A string for each row of a CSR matrix, in which every pair is followed by a space."""
    cdef Py_ssize_t row, entry, longest = 0, n_rows = offsets.shape[0] - 1
    cdef char* start
    cdef char* at
    if not 1 <= digits <= 10:
        raise ValueError("digits must be from 1 to 10")
    for row in range(n_rows):
        if not 0 <= offsets[row] <= offsets[row + 1] <= min(indices.shape[0], values.shape[0]):
            raise ValueError("the offsets don't fit the entries")
        longest = max(longest, offsets[row + 1] - offsets[row])
    space, rows = bytearray(LONGEST_PAIR * longest), []
    start = space
    for row in range(n_rows):
        at = start
        for entry in range(offsets[row], offsets[row + 1]):
            at = put_decimal(at, indices[entry], 0)
            at[0] = c':'
            at = put_value(at + 1, values[entry], digits)
            at[0] = c' '
            at += 1
        rows.append(start[:at - start].decode("ascii"))
    return rows
