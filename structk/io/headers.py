"""What the header line of a FASTA or FASTQ record says about it."""

from __future__ import annotations

import re
from collections.abc import Callable

from structk.io.labels import check_length, parse_label
from structk.io.options import Column, Options
from structk.io.source import Entry, RecordError, shown

_FIELD = re.compile(r"[^\s|]+")


class Headers:
    """The options `label`, `id` and `group` each pick a part of the header."""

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
