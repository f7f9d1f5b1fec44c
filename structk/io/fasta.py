"""FASTA: a `>` line with the record's name, then its letters."""

from __future__ import annotations

import re
import string
from collections.abc import Iterator

from structk.io.dataset import Dataset
from structk.io.opener import MAX_LINE
from structk.io.source import Entry, Source, shown

_LAYOUT = str.maketrans("", "", string.whitespace + string.digits + "\xa0")
_STRAY = re.compile(r"[^A-Za-z*.-]")


def recognise(lines: list[str]) -> bool:
    return next((line for line in lines if not line.startswith(";")), "").startswith(">")


def read(source: Source) -> Iterator[Dataset]:
    return source.batches(_records(source), "sequence")


def _records(source: Source) -> Iterator[Entry]:
    start, header, good, size = 0, "", False, 0
    pieces: list[str] = []
    for number, line in source.text.lines():
        if not (start and line.isascii() and line.isalpha()):
            line = line.strip()
            if line.startswith(">"):
                if good:
                    yield _entry(start, header, pieces)
                start, header, good, size, pieces = number, line[1:], True, 0, []
                continue
            if not line or line.startswith((";", "#")):
                continue
            if not start:
                source.fault(number, f"expected a '>' line before {shown(line)}")
                continue
            line = line.translate(_LAYOUT)
            if good and (stray := _STRAY.search(line)):
                source.fault(number, f"{stray[0]!r} can't be part of a sequence")
                good = False
        pieces.append(line)
        size += len(line)
        if size > MAX_LINE:
            raise source.error(start, f"the sequence is longer than {MAX_LINE:,} letters")
    if good:
        yield _entry(start, header, pieces)


def _entry(line: int, header: str, pieces: list[str]) -> Entry:
    words = header.split(maxsplit=1)
    return Entry(line, "".join(pieces).upper(), None, words[0] if words else "")
