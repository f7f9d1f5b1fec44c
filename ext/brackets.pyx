"""Reads bracketed trees of any depth into flat arrays.

Text is cut into labels exactly where nltk cuts it, so that a string and the nltk.Tree made
from it are the same tree.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.unicode cimport Py_UNICODE_ISSPACE
from libc.stdint cimport INT32_MAX, int32_t, int64_t

from structk._ext.keys cimport KeyTable

import re

import numpy as np

cdef enum:
    LETTER, SPACE, OPEN, CLOSE, BACKSLASH, WIDE

cdef unsigned char[256] KINDS
for _byte in range(256):
    KINDS[_byte] = SPACE if _byte < 128 and chr(_byte).isspace() else LETTER
for _byte in (0xC2, 0xE1, 0xE2, 0xE3):  # all that can begin white space beyond ASCII
    KINDS[_byte] = WIDE
KINDS[40], KINDS[41], KINDS[92] = OPEN, CLOSE, BACKSLASH

_CODES = "|".join([f"{c:04x}" for c in range(0x3001) if Py_UNICODE_ISSPACE(c) or c == 92])
_ESCAPED = re.compile(rf"\\([()]|u(?:{_CODES}))")
_SPECIAL = re.compile(rf"[()\s]|\\(?=\Z|u(?:{_CODES}))")


class BracketError(ValueError):
    """Text that isn't one tree."""


def escape(str label):
    r"""A label as it's written: \( and \) for brackets, \u0020 and the like for white space."""
    return _SPECIAL.sub(_spell, label)


def unescape(str text):
    """The label that `escape` wrote. Any other backslash is an ordinary letter."""
    return _ESCAPED.sub(_unspell, text) if "\\" in text else text


def _spell(match):
    return "\\" + match[0] if match[0] in "()" else f"\\u{ord(match[0]):04x}"


def _unspell(match):
    return match[1] if len(match[1]) == 1 else chr(int(match[1][1:], 16))


@cython.final
cdef class TreeReader:
    """Collects trees in pre-order: each node's label, numbered by `labels`, and its parent."""

    cdef KeyTable labels
    cdef int32_t[:, ::1] nodes
    cdef Py_ssize_t count
    cdef list offsets

    def __init__(self, KeyTable labels not None):
        self.labels, self.offsets = labels, [0]
        self.nodes = np.empty((64, 2), dtype=np.int32)

    def add(self, str text not None):
        """Reads one tree, or raises BracketError."""
        cdef bytes data = text.encode("utf-8", "surrogatepass")
        cdef Py_ssize_t room = self.count + len(data) + 1
        if room > INT32_MAX:
            raise MemoryError("more than 2^31 nodes; use fewer or smaller trees at a time")
        if room > self.nodes.shape[0]:
            larger = np.empty((2 * room, 2), dtype=np.int32)
            larger[:self.count] = self.nodes[:self.count]
            self.nodes = larger
        self.count += _read(data, self.labels, &self.nodes[self.count, 0])
        self.offsets.append(self.count)

    def arrays(self):
        """Labels, parents (within the tree; -1 for a root), and where each tree starts."""
        nodes = np.asarray(self.nodes)[:self.count]
        return nodes[:, 0].copy(), nodes[:, 1].copy(), np.array(self.offsets, dtype=np.int64)


def check_tree(str text not None):
    """Raises BracketError unless the text is exactly one tree."""
    cdef bytes data = text.encode("utf-8", "surrogatepass")
    cdef const unsigned char* letters = data
    cdef Py_ssize_t start = _skip_space(letters, 0), end = _tree_end(letters, start, len(data))
    if end < 0 or _skip_space(letters, end) < len(data):
        raise _fault(data)


def top_level(str text not None):
    """The (line breaks before it, text) of each tree, or None if the text is not just trees."""
    cdef bytes data = text.encode("utf-8", "surrogatepass")
    cdef const unsigned char* letters = data
    cdef Py_ssize_t start = _skip_space(letters, 0), end, seen = 0
    cdef int64_t line = 0
    trees = []
    while start < len(data):
        PyErr_CheckSignals()
        end = _tree_end(letters, start, len(data))
        if end < 0:
            return None
        while seen < start:
            line += letters[seen] == 10
            seen += 1
        trees.append((line, _decode(data[start:end])))
        start = _skip_space(letters, end)
    return trees


cdef Py_ssize_t _read(bytes data, KeyTable labels, int32_t* nodes) except -1:
    # Writes a (label, parent) pair for each node, and returns their number.
    cdef const unsigned char* text = data
    cdef Py_ssize_t size = len(data), at = _skip_space(text, 0), end, count = 0, wrappers = 0, i
    cdef int32_t parent = -1
    cdef bint opens, escaped
    cdef bytes plain
    if KINDS[text[at]] != OPEN:
        raise _fault(data)
    while True:
        if at == size:
            raise _fault(data)
        if KINDS[text[at]] == CLOSE:
            parent = nodes[2 * parent + 1]
            at = _skip_space(text, at + 1)
            if parent < 0:
                break
            continue
        opens = KINDS[text[at]] == OPEN
        if opens:
            at = _skip_space(text, at + 1)
        escaped = False
        end = _label_end(text, at, size, &escaped)
        if escaped:
            plain = unescape(_decode(data[at:end])).encode("utf-8", "surrogatepass")
            nodes[2 * count] = labels.add(<const char*>plain, len(plain))
        else:
            nodes[2 * count] = labels.add(text + at, end - at)
        nodes[2 * count + 1] = parent
        # Unlabelled brackets around the whole tree are no nodes. One with a second child is.
        if parent + 1 < min(count, wrappers + 1):
            wrappers = parent
        elif end == at and count == wrappers:
            wrappers += 1
        if opens:
            parent = count
        count += 1
        at = _skip_space(text, end)
    if at < size:
        raise _fault(data)
    wrappers = min(wrappers, count - 1)
    if wrappers:
        for i in range(count - wrappers):
            nodes[2 * i] = nodes[2 * (i + wrappers)]
            nodes[2 * i + 1] = nodes[2 * (i + wrappers) + 1] - wrappers
    return count - wrappers


cdef inline Py_ssize_t _wide_space(const unsigned char* text) noexcept:
    # The length of the white space that a WIDE byte begins, or 0.
    if text[0] == 0xC2:
        return 2 * Py_UNICODE_ISSPACE(text[1])
    return 3 * Py_UNICODE_ISSPACE((text[0] & 15) << 12 | (text[1] & 63) << 6 | text[2] & 63)


cdef inline Py_ssize_t _skip_space(const unsigned char* text, Py_ssize_t at) noexcept:
    # The NUL that ends every bytes object stops this.
    while True:
        if KINDS[text[at]] == SPACE:
            at += 1
        elif KINDS[text[at]] == WIDE and _wide_space(text + at):
            at += _wide_space(text + at)
        else:
            return at


cdef inline Py_ssize_t _label_end(const unsigned char* text, Py_ssize_t at, Py_ssize_t size,
                                  bint* escaped) noexcept:
    while at < size:
        if KINDS[text[at]] == LETTER or (KINDS[text[at]] == WIDE and not _wide_space(text + at)):
            at += 1
        elif KINDS[text[at]] == BACKSLASH:
            escaped[0] = True
            at += 2 if KINDS[text[at + 1]] in (OPEN, CLOSE) else 1
        else:
            break
    return at


cdef Py_ssize_t _tree_end(const unsigned char* text, Py_ssize_t start, Py_ssize_t size) noexcept:
    # Just past the bracket that closes the one at `start`, or -1.
    cdef Py_ssize_t at, depth = 1
    if KINDS[text[start]] != OPEN:
        return -1
    for at in range(start + 1, size):
        if KINDS[text[at - 1]] != BACKSLASH:
            depth += (KINDS[text[at]] == OPEN) - (KINDS[text[at]] == CLOSE)
            if depth == 0:
                return at + 1
    return -1


cdef object _fault(bytes data):
    cdef Py_ssize_t start = _skip_space(data, 0), end = _tree_end(data, start, len(data))
    if start == len(data):
        return BracketError("the tree is empty; write one in brackets, as in (NP (D a) (N dog))")
    if data[start] != 40:
        return BracketError(
            f"expected a tree in brackets, as in (NP (D a) (N dog)), not {_excerpt(data, start)}"
        )
    if end < 0:
        missing = data.count(b"(") - data.count(b"\\(") - data.count(b")") + data.count(b"\\)")
        advice = " (a backslash makes the bracket after it a letter)" * (b"\\)" in data)
        return BracketError(
            f"unbalanced brackets: the tree {_excerpt(data, start)} lacks {missing} closing "
            f"bracket{'s' * (missing > 1)}{advice}"
        )
    end = _skip_space(data, end)
    rest = data[end:]
    if rest.count(b")") > rest.count(b"("):
        problem = f"unbalanced brackets: a closing bracket too many, at {_excerpt(data, end)}"
    else:
        problem = f"{_excerpt(data, end)} follows the end of the tree; give one tree at a time"
    return BracketError(problem)


cdef str _excerpt(bytes data, Py_ssize_t start):
    text = " ".join(data[start:start + 200].decode("utf-8", "ignore").split())
    return repr(text if len(text) <= 40 else text[:37] + "...")


cdef str _decode(bytes data):
    return data.decode("utf-8", "surrogatepass")
