"""The tables that commands write: TSV, or CSV if the file's name says so."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Mapping, Sequence
from typing import IO

import numpy as np

from structk.arrays import Array
from structk.cli.console import printable

_NEEDS_ESCAPE = re.compile('[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\\\\"]')
_ESCAPE = re.compile(r"\\(?:[\\tnr]|x[0-9a-f]{2}|u[0-9a-f]{4})")
_FORMULA = re.compile(r"(?![+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\Z|[+-]\Z)\s*[=+\-@]")


class Sheet:
    """A table that is written a block of rows at a time, under the first block's headings."""

    def __init__(
        self, file: IO[str], *, commas: bool = False, held_back: int = 0, header: bool = True
    ) -> None:
        self._file, self._commas, self._room = file, commas, held_back
        self._held: list[str] = []
        self._headed = not header

    def write(self, columns: Mapping[str, Sequence[str] | Array]) -> None:
        if not self._headed:
            self._headed = True
            self.write({name: [name] for name in columns})
        cells = [_texts(column) for column in columns.values()]
        self._held.append(_as_csv(cells) if self._commas else _as_tsv(cells))
        self._room -= len(self._held[-1])
        if self._room < 0:
            self.flush()

    def flush(self) -> None:
        self._file.writelines(self._held)
        self._held.clear()


def _texts(column: Sequence[str] | Array) -> Sequence[str]:
    if not isinstance(column, np.ndarray):
        return column
    if column.dtype.kind == "f":
        return list(map("{:.10g}".format, (column + 0.0).tolist()))  # adding 0 turns -0 into 0
    return list(map(str, column.tolist()))


def _as_tsv(columns: Sequence[Sequence[str]]) -> str:
    safe = [map(escape, c) if _NEEDS_ESCAPE.search("".join(c)) else c for c in columns]
    return "".join("\t".join(row) + "\n" for row in zip(*safe, strict=True))


def _as_csv(columns: Sequence[Sequence[str]]) -> str:
    safe = (["'" + c if _FORMULA.match(c) else c for c in map(printable, x)] for x in columns)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(zip(*safe, strict=True))
    return text.getvalue()


def escape(cell: str) -> str:
    r"""A TSV cell that stays one cell, for `cut` and for readers that know quotes alike.

    >>> print(escape("a\tb"), escape("a\\b"), escape('"a'))
    a\tb a\\b \x22a
    """
    cell = printable(cell.replace("\\", "\\\\"))
    return r"\x22" + cell[1:] if cell.startswith('"') else cell


def unescape(cell: str) -> str:
    return _ESCAPE.sub(lambda found: found[0].encode().decode("unicode_escape"), cell)
