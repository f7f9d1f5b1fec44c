"""One input as a format's reader sees it: where it is, its options, and where faults go."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from structk.errors import DataError, warn
from structk.io.dataset import Dataset
from structk.io.opener import Text
from structk.io.options import Options

_BATCH = 1024
_LISTED = 10
_COMMENT = re.compile(r"\s*(#|$)")


class RecordError(Exception):
    """What is wrong with one record. Whoever catches it knows where the record is."""


class Entry(NamedTuple):
    line: int
    item: Any
    label: Any = None
    id: str = ""
    group: Any = None


def shown(text: str) -> str:
    """A piece of a file, fit for a one-line message."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


class Source:
    def __init__(self, name: str, options: Options, text: Text | None = None) -> None:
        self.name, self.options, self._text = name, options, text
        #: What the numbers in addresses count.
        self.unit = "line"
        self.notes: list[str] = []
        self.skipped = 0
        self._faults: list[tuple[int, str]] = []

    @property
    def is_folder(self) -> bool:
        return self._text is None

    @property
    def text(self) -> Text:
        if self._text is None:
            raise DataError(f"{self.name} is a folder; name a file in it")
        return self._text

    @property
    def consumed(self) -> int:
        return self._text.consumed if self._text else 0

    def content_lines(self) -> Iterator[tuple[int, str]]:
        """The numbered lines that are neither blank nor comments."""
        return (line for line in self.text.lines() if not _COMMENT.match(line[1]))

    def error(self, line: int, problem: str) -> DataError:
        return DataError(f"{self.name}, {self.unit} {line}: {problem}")

    def fault(self, line: int, problem: object) -> None:
        """Raises for a bad record, or notes that it is left out if the user allowed that."""
        if self.options.errors == "raise":
            raise self.error(line, str(problem)) from None
        self.skipped += 1
        if len(self._faults) < _LISTED:
            self._faults.append((line, str(problem)))

    def finish(self, count: int) -> None:
        """Accounts for what was left out, once `count` items have been read."""
        if count == 0 and self._faults:
            line, problem = self._faults[0]
            raise self.error(line, f"{problem}; and no other record is good")
        if self._faults:
            lines = ", ".join(str(line) for line, _ in self._faults)
            plural = "s" * (self.skipped > 1)
            warn(
                f"{self.name}: skipped {self.skipped} bad record{plural}, at {self.unit}{plural} "
                f"{lines}{', ...' * (self.skipped > _LISTED)} (the first: {self._faults[0][1]})"
            )

    def dataset(self, X: Any, y: Any, groups: Any, lines: list[int], kind: str) -> Dataset:
        places = [f"{self.name}, {self.unit}"] * len(lines)
        return Dataset(X, y, [""] * len(lines), groups, kind, _places=places, _lines=lines)

    def batches(
        self, entries: Iterable[Entry], kind: str, fields: dict[str, str] | None = None
    ) -> Iterator[Dataset]:
        """Gathers entries, which all have labels or all lack them, into small data sets."""
        batch: list[Entry] = []
        consumed = self.consumed
        for entry in entries:
            batch.append(entry)
            if len(batch) == _BATCH or self.consumed != consumed:
                yield self._gather(batch, kind, fields or {})
                batch, consumed = [], self.consumed
        if batch:
            yield self._gather(batch, kind, fields or {})

    def _gather(self, batch: list[Entry], kind: str, fields: dict[str, str]) -> Dataset:
        lines, X, labels, ids, groups = map(list, zip(*batch, strict=True))
        data = self.dataset(
            np.array(X, dtype=np.float64) if kind == "vector" else X,
            None if labels[0] is None else np.array(labels),
            None if groups[0] is None else np.array(groups),
            lines,
            kind,
        )
        data.ids, data._fields = ids, fields
        return data
