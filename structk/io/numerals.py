"""Numbers as people and spreadsheets write them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

from structk.io.source import RecordError, shown


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} '\u2019\xa0\u202f]\d{{3}})+"
    mantissa = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[-+\u2212]?(?:{mantissa})(?:[eE][-+]?\d+)?", re.ASCII)


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}
_USUAL = re.compile(r"-?\d{1,99}(?:\.\d*)?", re.ASCII)
_PLAIN = {
    mark: str.maketrans({"\u2212": "-", mark: "."} | dict.fromkeys(other + " '\u2019\xa0\u202f"))
    for mark, other in (".,", ",.")
}


def is_number(text: str) -> bool:
    return any(spelling.fullmatch(text) for spelling in _SPELLINGS.values())


def decimal_mark(cells: Iterable[str], default: str | None) -> str | None:
    """The decimal mark that the first telling cell shows."""
    for cell in cells:
        marks = [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(cell)]
        if len(marks) == 1:
            return marks[0]
    return default


def parse_number(text: str, decimal: str | None = ".") -> float:
    """A finite number. With no `decimal` mark known, it must mean the same under both."""
    if decimal == "." and _USUAL.fullmatch(text):
        return float(text)
    values = {
        float(text.translate(_PLAIN[mark]))
        for mark in decimal or ".,"
        if _SPELLINGS[mark].fullmatch(text)
    }
    if len(values) > 1:
        raise RecordError(
            f"{shown(text)} may have a decimal mark or a thousands separator; "
            'pass decimal="," or decimal="."'
        )
    if not values and is_number(text):
        raise RecordError(f"{shown(text)} doesn't have the decimal mark {decimal!r} of the others")
    if not values or not math.isfinite(value := values.pop()):
        raise RecordError(f"{shown(text)} is not a finite number")
    return value
