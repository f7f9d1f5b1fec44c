"""The tables that commands write: TSV, or CSV if the file's name says so."""

from __future__ import annotations

import csv
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias

from structk.atomic import replacing
from structk.cli.console import printable

#: Writes rows that are given as columns of text.
WriteColumns: TypeAlias = Callable[[Sequence[Sequence[str]]], None]

_NEEDS_ESCAPE = re.compile('[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\\\\"]')
_ESCAPE = re.compile(r"\\(?:[\\tnr]|x[0-9a-f]{2}|u[0-9a-f]{4})")
_FORMULA = re.compile(r"(?![+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\Z|[+-]\Z)\s*[=+\-@]")


@contextmanager
def open_sheet(path: Path | None) -> Iterator[WriteColumns]:
    """A table for `path`, or for standard output. Unless the block succeeds, nothing is written."""
    if path is None or str(path) == "-":
        with tempfile.SpooledTemporaryFile(2**24, "w+", encoding="utf-8", newline="") as held:
            yield _tsv_writer(held)
            held.seek(0)
            shutil.copyfileobj(held, sys.stdout)
        return
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield _csv_writer(file) if path.suffix.lower() == ".csv" else _tsv_writer(file)


def header(names: Iterable[str]) -> list[list[str]]:
    return [[name] for name in names]


def numbers(values: Iterable[float]) -> list[str]:
    return [f"{value + 0.0:.8g}" for value in values]


def _tsv_writer(file: IO[str]) -> WriteColumns:
    def write(columns: Sequence[Sequence[str]]) -> None:
        safe = [map(escape, c) if _NEEDS_ESCAPE.search("".join(c)) else c for c in columns]
        file.write("".join("\t".join(row) + "\n" for row in zip(*safe, strict=True)))

    return write


def _csv_writer(file: IO[str]) -> WriteColumns:
    def write(columns: Sequence[Sequence[str]]) -> None:
        safe = (["'" + c if _FORMULA.match(c) else c for c in map(printable, x)] for x in columns)
        csv.writer(file, lineterminator="\n").writerows(zip(*safe, strict=True))

    return write


def escape(cell: str) -> str:
    r"""A TSV cell that stays one cell, for `cut` and for readers that know quotes alike.

    >>> print(escape("a\tb"), escape("a\\b"), escape('"a'))
    a\tb a\\b \x22a
    """
    cell = printable(cell.replace("\\", "\\\\"))
    return r"\x22" + cell[1:] if cell.startswith('"') else cell


def unescape(cell: str) -> str:
    return _ESCAPE.sub(lambda found: found[0].encode().decode("unicode_escape"), cell)
