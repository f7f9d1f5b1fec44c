"""Rows of LIBSVM and SVM-light text: `[label] [qid:N] index:value ... [# comment]`."""

from cpython.conversion cimport PyOS_string_to_double
from libc.math cimport NAN, isfinite
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memchr, memcmp

import numpy as np

cdef int64_t LARGEST_INDEX = 2147483647
cdef int64_t LARGEST_QUERY = 9223372036854775807
cdef double[16] POWERS = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15
]


cdef inline bint is_space(char c) noexcept:
    return c == c' ' or c'\t' <= c <= c'\r'


cdef inline bint is_digit(char c) noexcept:
    return c'0' <= c <= c'9'


cdef int64_t whole_number(const char* at, const char* end, int64_t largest) noexcept:
    """The digits from `at` to `end`, or -1 if they aren't digits or exceed `largest`."""
    cdef int64_t value = 0
    if at == end:
        return -1
    while at < end:
        if not is_digit(at[0]) or value > (largest - (at[0] - c'0')) // 10:
            return -1
        value = 10 * value + (at[0] - c'0')
        at += 1
    return value


cdef double number(const char* start, const char* end) noexcept:
    """The correctly rounded number from `start` to `end`, or NaN."""
    cdef const char* at = start + (start < end and (start[0] == c'-' or start[0] == c'+'))
    cdef const char* point = NULL
    cdef char* stop = NULL
    cdef uint64_t digits = 0
    cdef Py_ssize_t count = 0
    cdef double value
    while at < end:
        if is_digit(at[0]):
            digits = 10 * digits + (at[0] - c'0')
            count += 1
        elif at[0] == c'.' and point == NULL:
            point = at
        else:
            break
        at += 1
    if count == 0:
        return NAN
    if at == end and count <= 15:
        # Both operands are exact, so the quotient is rounded once.
        value = <double>digits / POWERS[0 if point == NULL else end - point - 1]
        return -value if start[0] == c'-' else value
    # There is a digit, so this can't fail; and no number runs on past a word's end.
    value = PyOS_string_to_double(start, &stop, NULL)
    return value if stop == end else NAN


cdef str shown(const char* start, const char* end):
    cdef str text = start[:min(end - start, 40)].decode("utf-8", "replace")
    return repr(text + "..." if end - start > 40 else text)


cdef class Rows:
    cdef double[::1] labels, values
    cdef int64_t[::1] queries, offsets, indices, lines
    cdef Py_ssize_t count

    def __init__(self, Py_ssize_t rows, Py_ssize_t entries):
        self.labels, self.values = np.empty(rows), np.empty(entries)
        self.queries, self.lines = np.empty(rows, np.int64), np.empty(rows, np.int64)
        self.offsets, self.indices = np.zeros(rows + 1, np.int64), np.empty(entries, np.int64)

    cdef str add(self, const char* at, const char* end, int64_t line):
        """Adds the row on one line, if it has one, or returns what is wrong with it."""
        cdef int64_t first = self.offsets[self.count], used = first, query = -1, index
        cdef double label = NAN, value
        cdef bint empty = True, ordered = True
        cdef const char* word
        cdef const char* colon
        while True:
            while at < end and is_space(at[0]):
                at += 1
            if at == end or at[0] == c'#':
                break
            word, colon = at, NULL
            while at < end and not is_space(at[0]) and at[0] != c'#':
                if at[0] == c':':
                    colon = at
                at += 1
            if colon == NULL:
                if not empty:
                    return f"expected index:value, not {shown(word, at)}"
                label = number(word, at)
                if not isfinite(label):
                    return f"the label must be one finite number, not {shown(word, at)}"
            elif colon - word == 3 and memcmp(word, b"qid", 3) == 0:
                if query >= 0:
                    return "the row has two qid fields"
                query = whole_number(colon + 1, at, LARGEST_QUERY)
                if query < 0:
                    return f"a qid must be a whole number: {shown(word, at)}"
            else:
                index, value = whole_number(word, colon, LARGEST_INDEX), number(colon + 1, at)
                if index < 0:
                    return (
                        f"an index must be a whole number from 0 to {LARGEST_INDEX}: "
                        f"{shown(word, at)}"
                    )
                if not isfinite(value):
                    return f"a value must be a finite number, like 0.5: {shown(word, at)}"
                ordered &= used == first or index > self.indices[used - 1]
                self.indices[used], self.values[used] = index, value
                used += 1
            empty = False
        if empty:
            return None
        if not ordered:
            index = self.sort(first, used)
            if index >= 0:
                return f"index {index} occurs twice"
        self.labels[self.count], self.queries[self.count] = label, query
        self.lines[self.count] = line
        self.count += 1
        self.offsets[self.count] = used
        return None

    cdef int64_t sort(self, int64_t first, int64_t stop) except -2:
        """Sorts a row's entries, and returns a repeated index or -1."""
        cdef int64_t i
        indices, values = self.indices.base[first:stop], self.values.base[first:stop]
        order = indices.argsort()
        indices[:], values[:] = indices[order], values[order]
        for i in range(first + 1, stop):
            if self.indices[i] == self.indices[i - 1]:
                return self.indices[i]
        return -1


def parse_rows(bytes data not None, int64_t first_line=1):
    """Labels, qids, row offsets, indices, values and line numbers of the good rows; and faults.

    A missing label is NaN and a missing qid -1. Indices are as written, sorted within a row.
    A fault is a line number and a problem.
    """
    cdef const char* at = data
    cdef const char* end = at + len(data)
    cdef const char* stop
    cdef int64_t line = first_line
    cdef Rows rows = Rows(data.count(b"\n") + 1, data.count(b":"))
    faults = []
    while at < end:
        stop = <const char*>memchr(at, c'\n', end - at)
        if stop == NULL:
            stop = end
        problem = rows.add(at, stop, line)
        if problem is not None:
            faults.append((line, problem))
        at, line = stop + 1, line + 1
    count, used = rows.count, rows.offsets[rows.count]
    return (
        rows.labels.base[:count],
        rows.queries.base[:count],
        rows.offsets.base[:count + 1],
        rows.indices.base[:used],
        rows.values.base[:used],
        rows.lines.base[:count],
        faults,
    )
