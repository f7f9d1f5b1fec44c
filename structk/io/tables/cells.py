"""Delimited text as rows of cells.

The csv module won't do. It takes every opening quote at its word, so that one in an unquoted TSV
swallows the rows below, and its limit on a cell's size is a global setting.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from structk.brackets import split_trees
from structk.io.opener import MAX_LINE
from structk.io.penn import depth_change

MAX_COLUMNS = 100_000
TOO_WIDE = f"the row has over {MAX_COLUMNS:,} cells"
#: Delimiters that aren't a character: a line's first run of spaces, and every run.
FIRST_SPACE, SPACES = " ", " +"
#: The first line with which Excel is told a file's delimiter.
DECLARED = re.compile(r'"?sep=(.)"?\n')
_OPENING = re.compile(' *"')
_QUOTES = re.compile('"+')
_PADDING = re.compile(" *")
_TREE = re.compile(r"(?<!\S)\(")
_WORD = re.compile(r'"((?:[^"]++|"")*+)"(?!\S)|\S+')


class Row(NamedTuple):
    line: int
    #: Stripped of padding, and without empty cells at the end.
    cells: list[str]
    #: The number of cells as written.
    width: int
    #: Whether it starts with an unquoted "#".
    hashed: bool = False
    problem: str = ""


def make_row(line: int, cells: list[str], hashed: bool = False, problem: str = "") -> Row:
    if len(cells) > MAX_COLUMNS:
        return Row(line, ["..."], 1, hashed, TOO_WIDE)
    width = len(cells)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return Row(line, cells, width, hashed, problem)


def split_rows(lines: Iterable[tuple[int, str]], delimiter: str) -> Iterator[Row]:
    """Rows of cells. With no delimiter, a line is one cell."""
    stream = _Lines(lines)
    opens_cell = re.compile(rf'(?:^|{re.escape(delimiter) or "^"}) *"').search
    for number, line in stream:
        if number == 1 and DECLARED.match(line + "\n"):
            continue
        problem = ""
        if delimiter == FIRST_SPACE:
            cells = line.split(maxsplit=1)
        elif delimiter == SPACES:
            cells = _split_spaced(line)
        elif '"' in line and not line.startswith("# ") and opens_cell(line):
            cells, problem = _split_quoted(line, delimiter, stream)
        else:
            cells = line.split(delimiter, MAX_COLUMNS) if delimiter else [line]
            if delimiter != "\t" and "(" in line:
                cells = _join_trees(cells, delimiter)
        yield make_row(number, cells, line.lstrip(" ").startswith("#"), problem)


def _split_spaced(line: str) -> list[str]:
    """Words, quoted cells and whole trees."""
    opening = _TREE.search(line)
    if not opening or line.count('"', 0, opening.start()) % 2:
        return _words(line)
    start = opening.start()
    end = line.rfind(")", start) + 1 or len(line)
    trees = [tree for _, tree in split_trees(line[start:end])]
    return [*_words(line[:start]), *trees, *_words(line[end:])]


def _words(text: str) -> list[str]:
    if '"' not in text:
        return text.split(maxsplit=MAX_COLUMNS)
    matches = islice(_WORD.finditer(text), MAX_COLUMNS + 1)
    return [word[0] if word[1] is None else word[1].replace('""', '"') for word in matches]


def _join_trees(cells: list[str], delimiter: str) -> list[str]:
    """Puts together each unquoted tree that was cut at the delimiters inside it."""
    joined: list[str] = []
    start = depth = 0
    for cell in cells:
        joined.append(cell)
        if depth <= 0:
            if not cell.lstrip().startswith("("):
                continue
            start, depth = len(joined) - 1, 0
        depth += depth_change(cell)
        if depth <= 0 and cell.rstrip().endswith(")"):
            joined[start:] = [delimiter.join(joined[start:])]
    return joined


class _Lines:
    """Numbered lines that can be put back."""

    def __init__(self, lines: Iterable[tuple[int, str]]) -> None:
        self._lines = iter(lines)
        self.returned: deque[tuple[int, str]] = deque()

    def __iter__(self) -> _Lines:
        return self

    def __next__(self) -> tuple[int, str]:
        return self.returned.popleft() if self.returned else next(self._lines)


def _split_quoted(line: str, delimiter: str, stream: _Lines) -> tuple[list[str], str]:
    cells, at, problem = [], 0, ""
    while True:
        opening = _OPENING.match(line, at)
        quoted = opening and _quoted_cell(line, opening.end(), delimiter, stream)
        if quoted:
            cell, line, end = quoted
        else:
            if opening and delimiter not in ("\t", ""):
                problem = 'a quoted cell isn\'t closed properly; write a quote inside it as ""'
            end = line.find(delimiter, at) if delimiter else -1
            end = len(line) if end < 0 else end
            cell = line[at:end]
        cells.append(cell)
        if end == len(line) or len(cells) > MAX_COLUMNS:
            return cells, problem
        at = end + 1


def _quoted_cell(line: str, at: int, delimiter: str, stream: _Lines) -> tuple[str, str, int] | None:
    """The cell that opens before `at`, its last line and its end there; if it is well formed."""
    pieces, size = [], 0
    borrowed: list[tuple[int, str]] = []
    while True:
        odd = (run.end() - 1 for run in _QUOTES.finditer(line, at) if len(run[0]) % 2)
        close = next(odd, len(line))
        pieces.append(line[at:close])
        size += close - at + 1
        runs_on = close == len(line)
        # Had the quote swallowed a row of a TSV, the cell would hold both a line end and a tab.
        if (runs_on or borrowed) and (not delimiter or (delimiter == "\t" and "\t" in pieces[-1])):
            break
        if not runs_on:
            end = _PADDING.match(line, close + 1).end()  # type: ignore[union-attr]
            if line[end : end + 1] in ("", delimiter):
                return "\n".join(pieces).replace('""', '"'), line, end
            break
        following = list(islice(stream, size <= MAX_LINE))
        if not following:
            break
        borrowed += following
        line, at = following[0][1], 0
    stream.returned.extendleft(reversed(borrowed))
    return None
