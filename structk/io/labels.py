"""Labels: missing ones, and classes that may be one class spelled in two ways."""

from __future__ import annotations

import re
from unicodedata import normalize

import numpy as np

from structk.errors import DataError
from structk.io.dataset import Dataset
from structk.io.numerals import parse_number
from structk.io.options import Options
from structk.io.source import RecordError, shown

#: Characters in a label or a group's name. An array of text gives each the room of the longest.
MAX_LABEL = 1000
_SPREADSHEET_ERRORS = ["#N/A", "#VALUE!", "#DIV/0!", "#REF!", "#NUM!", "#NAME?"]
MISSING = frozenset(
    ["NA", "<NA>", "N/A", "n/a", "NaN", "nan", "NULL", "null", "?", *_SPREADSHEET_ERRORS]
)
_WHOLE = re.compile(r"\+?(-?\d+)(?:[.,]0*)?")
_MOST_CLASSES = 10_000


def is_missing(text: str, options: Options) -> bool:
    missing = MISSING if options.missing is None else options.missing
    return not text or (text == missing if isinstance(missing, str) else text in missing)


def parse_label(text: str, options: Options, decimal: str | None = ".") -> str | float:
    """The label that a file spells as `text`."""
    if is_missing(text, options):
        cure = ', or missing="" if this is a class' if text and not options.numeric else ""
        raise RecordError(
            f"the label is missing{f' ({text!r})' * bool(text)}; "
            f'pass errors="skip" to leave such records out, or label=False to read no labels{cure}'
        )
    if options.numeric:
        return parse_number(text, decimal)
    return normalize("NFC", check_length(text, "label"))  # An accent may be a character of its own.


def check_length(text: str, noun: str) -> str:
    if len(text) > MAX_LABEL:
        raise RecordError(f"the {noun} {shown(text)} is longer than {MAX_LABEL:,} characters")
    return text


class Spellings:
    """Watches the text labels of one reading, across its files and chunks."""

    def __init__(self, label_case: str | None) -> None:
        self._case = label_case
        self._seen: dict[str, str] = {}

    def settle(self, data: Dataset) -> None:
        if data.y is None or data.y.dtype.kind != "U" or self._case == "keep":
            return
        labels: list[str] = data.y.tolist()
        if self._case == "lower":
            labels = [label.lower() for label in labels]
            data.y = np.array(labels)
        if len(self._seen) > _MOST_CLASSES:
            return
        for label in dict.fromkeys(labels):
            whole = _WHOLE.fullmatch(label)
            key = whole[1] if whole else normalize("NFKC", label).lower().removesuffix(".")
            other = self._seen.setdefault(key, label)
            if other == label:
                continue
            if whole:
                cause = "are the same number; pass numeric=True"
            elif other.lower() == label.lower():
                cause = 'differ only in case; pass label_case="lower"'
            else:
                cause = "are nearly the same; correct the file"
            raise DataError(
                f"{data._where(labels.index(label))}: the classes {shown(other)} and "
                f'{shown(label)} {cause} to make them one, or pass label_case="keep" to keep both'
            )
