"""FASTA: a `>` line with the record's name, then its letters."""

from __future__ import annotations

import re
import string
from collections.abc import Iterator
from itertools import pairwise

from structk.io.dataset import Dataset
from structk.io.headers import Headers
from structk.io.opener import MAX_LINE
from structk.io.source import Entry, RecordError, Source, shown

_LAYOUT = str.maketrans("", "", string.whitespace + string.digits + "\xa0")
_STRAY = re.compile(r"[^A-Za-z*.-]")


def recognise(lines: list[str]) -> bool:
    lines = [line for line in lines if not line.startswith(";")]
    if all("\t" in line for line in lines):
        return False
    # Under a stray line or two it is still FASTA, though faulty.
    return lines[0].startswith(">") or any(
        header.startswith(">") and letters.isalpha() for header, letters in pairwise(lines[:6])
    )


def read(source: Source) -> Iterator[Dataset]:
    headers = Headers(source.options)

    def parse(line: int, record: tuple[str, list[str]]) -> Entry:
        return headers.entry(line, record[0], "".join(record[1]))

    return source.batches(source.parsed(_records(source), parse), "sequence")


def letters(line: str) -> str:
    """A line of a sequence without the spaces and numbers that lay it out."""
    if line.isascii() and line.isalpha():
        return line
    line = line.translate(_LAYOUT)
    if stray := _STRAY.search(line):
        raise RecordError(f"{stray[0]!r} can't be part of a sequence")
    return line


def _records(source: Source) -> Iterator[tuple[int, tuple[str, list[str]]]]:
    start, header, good, size = 0, "", False, 0
    pieces: list[str] = []
    for number, line in source.text.lines():
        line = line.strip()
        if line.startswith(">"):
            if good:
                yield start, (header, pieces)
            start, header, good, size, pieces = number, line[1:], True, 0, []
        elif not line or line[0] in ";#":
            continue
        elif not start:
            source.fault(number, f"expected a '>' line before {shown(line)}")
        elif good:
            try:
                pieces.append(letters(line))
            except RecordError as problem:
                source.fault(number, problem)
                good = False
            size += len(line)
            if size > MAX_LINE:
                raise source.error(start, f"the sequence is longer than {MAX_LINE:,} letters")
    if good:
        yield start, (header, pieces)
