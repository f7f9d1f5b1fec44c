"""One input as a format's reader sees it: where it is, its options, and where faults go."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from structk.errors import DataError, warn
from structk.io.dataset import Dataset
from structk.io.opener import CONTENT, MAX_LINE, Text
from structk.io.options import Options

if TYPE_CHECKING:
    from structk.io.tables.headings import Headings

Record = TypeVar("Record")

#: Lines in a sentence or a molecule.
MAX_RECORD_LINES = 1_000_000
_BATCH = 1024
_LISTED = 10
_SORTS = {type(None): "no", str: "text as its"}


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
        #: Whether a class was given for the whole file.
        self.has_class = False
        #: Those of an earlier table, or else this one's once it is read.
        self.headings: Headings | None = None
        self.skipped = 0
        self._faults: list[tuple[int, str]] = []
        self._sorts: dict[str, str] = {}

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
        return (line for line in self.text.lines() if CONTENT.match(line[1]))

    def paragraphs(self, ends: Callable[[str], bool]) -> Iterator[tuple[int, list[str]]]:
        """The runs of lines between those that `ends` picks, each with its first line's number."""
        start, size = 1, 0
        lines: list[str] = []
        for number, line in self.text.lines():
            if ends(line):
                if lines:
                    yield start, lines
                start, size, lines = number + 1, 0, []
                continue
            lines.append(line)
            size += len(line) + 1
            if size > MAX_LINE or len(lines) > MAX_RECORD_LINES:
                raise self.error(
                    start,
                    f"a record has over {MAX_RECORD_LINES:,} lines or {MAX_LINE:,} characters",
                )
        if lines:
            yield start, lines

    def parsed(
        self, records: Iterable[tuple[int, Record]], parse: Callable[[int, Record], Entry]
    ) -> Iterator[Entry]:
        """The entries of numbered records. One that `parse` refuses is a fault."""
        for line, record in records:
            try:
                entry = parse(line, record)
            except RecordError as problem:
                self.fault(line, problem)
            else:
                yield entry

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
        """Gathers entries into small data sets."""
        batch: list[Entry] = []
        consumed = self.consumed
        for entry in entries:
            batch.append(entry)
            if len(batch) == _BATCH or self.consumed != consumed:
                yield from self._gather(batch, kind, fields or {})
                batch, consumed = [], self.consumed
        yield from self._gather(batch, kind, fields or {})

    def _gather(self, batch: list[Entry], kind: str, fields: dict[str, str]) -> Iterator[Dataset]:
        batch = self._uniform(self._uniform(batch, "label"), "group")
        if batch:
            lines, X, labels, ids, groups = map(list, zip(*batch, strict=True))
            data = self.dataset(
                np.array(X) if kind == "vector" and isinstance(X[0], list) else X,
                None if labels[0] is None else np.array(labels),
                None if groups[0] is None else np.array(groups),
                lines,
                kind,
            )
            data.ids, data._fields = ids, fields
            yield data

    def _uniform(self, batch: list[Entry], role: str) -> list[Entry]:
        """The entries whose label or group is text, a number or absent, as the first ones' are."""
        if not batch or getattr(self.options, role) is False:
            return [entry._replace(**{role: None}) for entry in batch]  # type: ignore[arg-type]
        sorts = [_SORTS.get(type(getattr(entry, role)), "a number as its") for entry in batch]
        usual = self._sorts.setdefault(role, next((s for s in sorts if s != "no"), "no"))
        if set(sorts) == {usual}:
            return batch
        for entry, sort in zip(batch, sorts, strict=True):
            if sort != usual:
                self.fault(
                    entry.line,
                    f'this record has {sort} {role}, unlike others; pass errors="skip" to leave '
                    f"it out, or {role}=False to read no {role}s",
                )
        return [entry for entry, sort in zip(batch, sorts, strict=True) if sort == usual]
