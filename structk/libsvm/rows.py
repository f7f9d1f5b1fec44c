"""Lines of `index:value` pairs, with the indices as they are written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from structk._ext.pairs_text import format_pairs
from structk._ext.svmlight import parse_rows
from structk.arrays import Floats, Integers, Sparse
from structk.errors import DataError, ItemError
from structk.io.opener import Text


class FormatError(DataError):
    """A fault in one line. The message begins as LIBSVM's does, for scripts that look for it."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"Wrong input format at line {line}: {problem}")


@dataclass(frozen=True)
class Rows:
    """Column i of `X` holds index i, written zeros included. A missing qid is -1."""

    labels: Floats
    queries: Integers
    X: Sparse
    lines: Integers

    def __len__(self) -> int:
        return len(self.labels)

    def require(self, good: np.ndarray, problem: str) -> None:
        if not good.all():
            raise FormatError(self.lines[good.argmin()], problem)

    @contextmanager
    def naming_lines(self) -> Iterator[None]:
        """Makes an error about one of these rows give its line."""
        try:
            yield
        except ItemError as error:
            raise FormatError(self.lines[error.position], error.problem) from None

    def part(self, start: int, stop: int) -> Rows:
        span = slice(start, stop)
        return Rows(self.labels[span], self.queries[span], self.X[span], self.lines[span])


def parse(text: str, first_line: int) -> Rows:
    labels, queries, offsets, indices, values, lines, faults = parse_rows(text.encode(), first_line)
    if faults:
        raise FormatError(*faults[0])
    X = sparse.csr_array((values, indices, offsets), (len(lines), int(indices.max(initial=0)) + 1))
    rows = Rows(labels, queries, X, lines)
    rows.require(~np.isnan(labels), "the row has no label; if it is unknown, write 0")
    return rows


def read_blocks(text: Text) -> Iterator[Rows]:
    """A file's rows, a run at a time."""
    empty = True
    for first, block in text.blocks():
        if rows := parse(block, first):
            empty = False
            yield rows
    if empty:
        raise DataError(f"{text.name} has no rows")


def read_rows(text: Text) -> Rows:
    blocks = list(read_blocks(text))
    width = max(block.X.shape[1] for block in blocks)
    for block in blocks:
        block.X.resize(len(block), width)
    return Rows(
        np.concatenate([block.labels for block in blocks]),
        np.concatenate([block.queries for block in blocks]),
        sparse.vstack([block.X for block in blocks], format="csr"),
        np.concatenate([block.lines for block in blocks]),
    )


def serial_numbers(rows: Rows) -> Integers:
    """What precomputed rows have at index 0: each one's column in the others."""
    starts = rows.X.indptr[:-1]
    problem = "first column must be 0:sample_serial_number"
    rows.require(np.diff(rows.X.indptr) > 0, problem)
    rows.require(rows.X.indices[starts] == 0, problem)
    serials = rows.X.data[starts]
    rows.require(
        (serials >= 1) & (serials < 2**31) & (serials % 1 == 0),
        "sample_serial_number out of range; it counts from 1",
    )
    return np.asarray(serials, dtype=np.int64)


def kernel_values(rows: Rows, serials: Integers) -> Floats:
    """The columns of precomputed rows that belong to these training items."""
    X, last = rows.X, int(serials.max(initial=0))
    problem = f"a precomputed row needs every index from 0 to {last}, zeros included"
    rows.require(np.diff(X.indptr) > last, problem)
    starts = X.indptr[:-1].astype(np.int64)
    rows.require(X.indices[starts + last] == last, problem)  # the indices are sorted and distinct
    matrix = np.empty((len(rows), len(serials)))
    for row, start in zip(matrix, starts.tolist(), strict=True):
        X.data[start : start + last + 1].take(serials, out=row)
    return matrix


def format_rows(heads: Sequence[str], X: Sparse, digits: int) -> Iterator[str]:
    """A line for each row: its head, then its entries to so many significant digits."""
    rows = format_pairs(X.indptr.astype(np.int64), X.indices.astype(np.int64), X.data, digits)
    return (f"{head} {pairs}\n" for head, pairs in zip(heads, rows, strict=True))


def content_lines(text: Text) -> Iterator[tuple[int, str]]:
    """Numbered lines, in which a comment is left blank."""
    return ((number, line.partition("#")[0]) for number, line in text.lines())


def numbers(words: Sequence[str]) -> Floats:
    """The words as finite numbers, or a ValueError."""
    values = np.array(words, dtype=np.float64)
    if not np.isfinite(values).all():
        raise ValueError("a number isn't finite")
    return values
