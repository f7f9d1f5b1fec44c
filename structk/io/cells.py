"""Delimited text as rows of cells.

The csv module won't do. It takes every opening quote at its word, so that one in an unquoted TSV
swallows the rows below, and its limit on a cell's size is a global setting.
"""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from structk.io.opener import CONTENT, MAX_LINE
from structk.io.shapes import usual_shape

MAX_COLUMNS = 100_000
_TOO_WIDE = f"the row has over {MAX_COLUMNS:,} cells"
#: The values of the `delimiter` option that are names. With "none", a line is one cell.
DELIMITERS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " ", "none": ""}
_DECLARED = re.compile(r'"?sep=(.)"?\n')
_OPENING = re.compile(' *"')
_QUOTES = re.compile('"+')
_SPACES = re.compile(" *")
_SPACED = re.compile(r"\s*[^\s(,;]+ +(?:\(.*\)|[ACGTUNacgtun]{8,}|[A-Z]{15,})\s*")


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
        return Row(line, ["..."], 1, hashed, _TOO_WIDE)
    width = len(cells)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return Row(line, cells, width, hashed, problem)


def find_delimiter(head: str) -> str:
    """The delimiter that splits most lines, and splits them most evenly."""
    if declared := _DECLARED.match(head):
        return declared[1]
    start = CONTENT.search(head)
    lines = list(enumerate(head[start.start() if start else 0 :].split("\n", 400)[:400], 1))
    content = [line for _, line in lines if line.strip() and not line.lstrip().startswith("#")]
    if _is_spaced(content):
        return " "
    best, best_share = "", 0.0
    for delimiter in "\t;,|":
        rows = [row for row in split_rows(lines, delimiter) if row.cells and not row.hashed]
        widths = Counter(row.width for row in rows if row.width > 1)
        if any(row.problem == _TOO_WIDE for row in rows):
            return delimiter
        if widths and 2 * widths.total() >= len(rows):
            share = max(widths.values()) / len(rows) + (delimiter == "\t") * 0.4
            if share > best_share:
                best, best_share = delimiter, share
    return best


def is_punctuation(head: str, delimiter: str) -> bool:
    """Whether the delimiter is mostly followed by a space, as it is in a sentence."""
    return delimiter in (",", ";") and 2 * head.count(delimiter + " ") > head.count(delimiter)


def _is_spaced(lines: list[str]) -> bool:
    """Whether lines are a word and then a tree or a sequence, or a molecule and then its name."""
    lines = lines[1:] or lines  # The first may be a header.
    words = [line.split(maxsplit=1) for line in lines]
    if not lines or any("\t" in line for line in lines) or any(len(two) < 2 for two in words):
        return False
    starts = [first for first, _ in words]
    return all(map(_SPACED.fullmatch, lines)) or usual_shape(starts) == "molecule"


def split_rows(lines: Iterable[tuple[int, str]], delimiter: str) -> Iterator[Row]:
    """Rows of cells. With a space as the delimiter, a row is its first word and the rest."""
    stream = _Lines(lines)
    for number, line in stream:
        hashed = line.lstrip(" ").startswith("#")
        if number == 1 and _DECLARED.match(line + "\n"):
            continue
        if delimiter == " ":
            yield make_row(number, line.split(maxsplit=1), hashed)
        elif '"' not in line or line.startswith("# "):
            yield make_row(
                number, line.split(delimiter, MAX_COLUMNS) if delimiter else [line], hashed
            )
        else:
            cells, problem = _split_quoted(line, delimiter, stream)
            yield make_row(number, cells, hashed, problem)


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
            end = _SPACES.match(line, close + 1).end()  # type: ignore[union-attr]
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
