"""FASTA: a `>` line with the record's name, then its letters."""

from __future__ import annotations

import re
import string
from collections.abc import Callable, Iterator
from itertools import pairwise

from structk.io.dataset import Dataset
from structk.io.labels import check_length, parse_label
from structk.io.opener import MAX_LINE
from structk.io.options import Column, Options
from structk.io.source import Entry, RecordError, Source, shown

_LAYOUT = str.maketrans("", "", string.whitespace + string.digits + "\xa0")
_FIELD = re.compile(r"[^\s|]+")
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
        elif line == "--" and len(pieces) == 1 and "-" not in pieces[0]:
            continue  # between the records that grep -A1 finds, and no gap of an alignment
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


class Headers:
    """The options `label`, `id` and `group` each pick a part of a record's header line."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._label, self._id, self._group = (
            _picker(role, getattr(options, role)) for role in ("label", "id", "group")
        )

    def entry(self, line: int, header: str, sequence: str) -> Entry:
        return Entry(
            line,
            sequence.upper(),
            parse_label(self._label(header), self._options) if self._label else None,
            self._id(header) if self._id else (header.split(maxsplit=1) or [""])[0],
            check_length(self._group(header), "group") if self._group else None,
        )


def _picker(role: str, pick: Column | None) -> Callable[[str], str] | None:
    """A number picks a field, a name the value of `name=value`; all else is a pattern."""
    if pick is None or pick is False:
        return None
    if str(pick).isdecimal():
        pattern, position = _FIELD, max(int(pick), 1) - 1
    elif re.fullmatch(r"[\w-]+", str(pick)):
        pattern, position = re.compile(rf"(?:^|[\s|;\[]){pick}[=:]([^\s|;\]]+)"), 0
    else:
        try:
            pattern, position = re.compile(str(pick)), 0
        except re.error as error:
            raise ValueError(f"{role}={pick!r} is not a regular expression: {error}") from None
        if pattern.groups > 1:
            raise ValueError(f"the pattern {role}={pick!r} may have one group at most")

    def find(header: str) -> str:
        found: list[str] = pattern.findall(header)
        if position >= len(found):
            raise RecordError(f"{role}={pick!r} finds nothing in the header {shown(header)}")
        return found[position].strip()

    return find
