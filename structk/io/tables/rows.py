"""From a table's rows to items, each with its label, id and group."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, compress
from typing import Any

from structk.errors import DataError
from structk.io.dataset import Dataset
from structk.io.labels import check_length, is_missing, parse_label
from structk.io.molecules import parse_smiles
from structk.io.numerals import decimal_mark, parse_number
from structk.io.penn import parse_tree
from structk.io.source import Entry, RecordError, Source, shown
from structk.io.tables.cells import SPACES, Row
from structk.io.tables.columns import Columns
from structk.io.tables.layout import Layout
from structk.io.tables.shapes import STRUCTURED, repeats

_SAMPLE_ROWS = 1000
_SAMPLE_TEXT = 4 << 20
_TOTALS = frozenset(["total", "totals", "grand total", "subtotal", "sum", "mean", "average"])
#: A cell of the line that Markdown and databases draw under a header.
_RULE = re.compile(r":?-{3,}:?|")
_NAMED = {",": "comma", ";": "semicolon"}
#: What a column gives, by its shape or by the option `structure`. Any other gives sequences.
_KINDS = {"tree": "tree", "number": "vector", "vector": "vector", "molecule": "graph"}


def read_rows(rows: Iterator[Row], delimiter: str, source: Source) -> Iterator[Dataset]:
    rows = (row for row in rows if row.cells)
    sample = _sample(rows, source)
    if not sample:
        return
    layout = Layout(sample, source)
    if layout.start == len(sample):
        return
    if _may_be_sentences(layout, delimiter, source):
        raise DataError(
            f"{source.name}: can't tell whether {delimiter!r} parts cells or clauses; "
            f'pass delimiter="none" if each line is one item, or delimiter="{_NAMED[delimiter]}"'
        )
    table = _Table(layout, delimiter, source)
    above = sample[: layout.start]
    if layout.header:
        source.notes.append(f"the header is {source.unit} {above.pop().line}")
    if titles := [str(row.line) for row in above if not row.hashed]:
        source.notes.append(f"left out as a title: {source.unit} {', '.join(titles)}")
    source.notes.extend(table.describe())
    entries = source.parsed(table.body(chain(sample[layout.start :], rows)), table.entry)
    yield from source.batches(entries, table.kind, table.fields)


def _sample(rows: Iterator[Row], source: Source) -> list[Row]:
    """Takes the first rows, which decide the layout. A file of comments alone gives none."""
    sample: list[Row] = []
    size = plain = 0
    for row in rows:
        if row.width > 1 and any(row.cells[1:]) and all(map(_RULE.fullmatch, row.cells)):
            continue
        sample.append(row)
        plain += not row.hashed or source.options.comments is False
        if not plain:
            del sample[:-_SAMPLE_ROWS]  # The last comments at the top may hold the header.
            continue
        size += sum(map(len, row.cells)) + row.width + 50
        if plain == _SAMPLE_ROWS or (size > _SAMPLE_TEXT and len(sample) > 3):
            break
    return sample if plain else []


def _may_be_sentences(layout: Layout, delimiter: str, source: Source) -> bool:
    """Whether lines of prose were split at their punctuation, with no sign of a table."""
    options = source.options
    if layout.header or options.delimiter is not None or options.label or options.columns:
        return False
    if not set(layout.shapes) <= {"word", "prose", "empty"}:
        return False
    if not any(" " in cell for sample in layout.samples for cell in sample):
        return False
    wants_labels = not source.has_class and options.label is not False
    if wants_labels and any(all(sample) and repeats(sample, 4) for sample in layout.samples):
        return False
    if delimiter not in _NAMED:
        return False
    head = source.text.head
    return 2 * head.count(delimiter + " ") > head.count(delimiter)


class _Table:
    """Turns rows into entries."""

    def __init__(self, layout: Layout, delimiter: str, source: Source) -> None:
        self._layout, self._delimiter, self._source = layout, delimiter, source
        columns, options = Columns(layout, source), source.options
        self._roles, self._data, self._names = columns.roles, columns.data, columns.names
        self._kinds = [
            _KINDS.get(options.structure or layout.shapes[c], "sequence") for c in self._data
        ]
        alike = len(self._kinds) == 1 or set(self._kinds) == {"vector"}
        self.kind = self._kinds[0] if alike else "record"
        self.fields = {} if alike else dict(zip(self._names, self._kinds, strict=True))
        if not alike and len(self.fields) < len(self._names):
            raise DataError(f"{source.name}: two columns have one heading; pass column=NUMBER")
        self._decimal = options.decimal or self._find_decimal()
        self._parsers = [
            (c, self._parser(c, k)) for c, k in zip(self._data, self._kinds, strict=True)
        ]
        self._classes = self._known_classes()
        #: Whether a row that starts with a word such as "Total" can't be an item.
        self._no_words_first = self._roles.get("id") == 0 or (
            0 in self._data and layout.shapes[0] in STRUCTURED
        )

    def _find_decimal(self) -> str | None:
        numeric = [c for c, kind in zip(self._data, self._kinds, strict=True) if kind == "vector"]
        if "label" in self._roles and self._source.options.numeric:
            numeric.append(self._roles["label"])
        cells = [cell for column in numeric for cell in self._layout.samples[column]]
        # "1.234" is a thousand and more in the places whose spreadsheets write semicolons.
        in_doubt = self._delimiter == ";" or any("," in cell for cell in cells)
        return decimal_mark(cells, None if in_doubt else ".")

    def _parser(self, column: int, kind: str) -> Callable[[str], Any]:
        options = self._source.options
        if kind == "tree":
            return partial(parse_tree, options=options)
        if kind == "vector":
            return partial(parse_number, decimal=self._decimal)
        if kind == "graph":
            return parse_smiles
        if options.tokens:
            return str.split
        return self._letters if self._layout.shapes[column] == "letters" else str

    def _letters(self, cell: str) -> str:
        """R and spreadsheets write NA in an empty cell, which would pass for a short sequence."""
        if cell and is_missing(cell, self._source.options):
            raise RecordError(
                f'the sequence is missing ({cell!r}); pass errors="skip" to leave such records '
                'out, or missing="" if this is a sequence'
            )
        return cell

    def _known_classes(self) -> set[str] | None:
        """The classes of the first texts. No other sort of item can be empty."""
        label, samples = self._roles.get("label"), self._layout.samples
        if label is None or self._source.options.numeric or self._kinds[0] != "sequence":
            return None
        return {"", *compress(samples[label], samples[self._data[0]])}

    def describe(self) -> list[str]:
        layout = self._layout
        notes = [f"{role}: {layout.describe([column])}" for role, column in self._roles.items()]
        notes.append(f"data: {layout.describe(self._data)}")
        used = {*self._data, *self._roles.values()}
        if unused := [c for c in range(layout.width) if c not in used and any(layout.samples[c])]:
            notes.append(f"not used: {layout.describe(unused)}")
        return notes + ["decimal commas"] * (self._decimal == ",")

    def body(self, rows: Iterator[Row]) -> Iterator[tuple[int, Row]]:
        """The numbered rows, without comments and the headers of files joined end to end."""
        header = [name.lower() for name in self._layout.header if name]
        started = False
        for row in rows:
            if row.hashed and self._is_comment(row, started):
                continue
            started = True
            may_be_header = header and row.cells[-1].lower() == header[-1]
            if not may_be_header or [cell.lower() for cell in row.cells if cell] != header:
                yield row.line, row

    def entry(self, line: int, row: Row) -> Entry:
        width, roles, cells = self._layout.width, self._roles, row.cells
        if row.problem:
            raise RecordError(row.problem)
        if len(cells) != width:
            if len(cells) > width or row.width <= max(self._data):
                raise RecordError(self._ragged(row))
            cells = cells + [""] * (width - len(cells))
        if self._is_margin(cells):
            raise RecordError(
                f"{shown(next(filter(None, cells)))} looks like a title or a total, not an item; "
                'pass errors="skip" to leave it out'
            )
        label = group = None
        if "label" in roles:
            label = parse_label(cells[roles["label"]], self._source.options, self._decimal)
        if "group" in roles:
            group = check_length(cells[roles["group"]], "group")
            if not group:
                raise RecordError("the group is missing; pass group=False to read no groups")
        values = [parse(cells[column]) for column, parse in self._parsers]
        item: Any = values if self.kind == "vector" else values[0]
        if self.kind == "record":
            item = {
                name: {name: value} if kind == "vector" else value
                for name, kind, value in zip(self._names, self._kinds, values, strict=True)
            }
        return Entry(line, item, label, cells[roles["id"]] if "id" in roles else "", group)

    def _is_margin(self, cells: list[str]) -> bool:
        """Whether a row sums the others up, or has no text and a class that no other has."""
        if cells[0].lower() in _TOTALS and self._no_words_first:
            return True
        if cells[self._data[0]] or any(cells[c] for c in self._data):
            return False
        return self._classes is not None and cells[self._roles["label"]] not in self._classes

    def _is_comment(self, row: Row, started: bool) -> bool:
        if self._source.options.comments is not None:
            return self._source.options.comments
        layout, first = self._layout, row.cells[0]
        if row.width != layout.width or len(row.cells) < min(layout.width, 2):
            return True
        if self._roles.get("id") == 0 and first[1:].isdecimal():
            return False
        if not first.lstrip("#")[:1].strip():
            # "# words" is a comment, unless it could as well be a text with its label.
            label = self._roles.get("label")
            like_data = started
            if label is not None:
                like_data = label < len(row.cells) and row.cells[label] in layout.samples[label]
            if not (like_data and 0 in self._data and layout.shapes[0] in ("word", "prose")):
                return True
        raise self._source.error(
            row.line,
            "can't tell whether this is a comment or a row that starts with '#'; "
            "pass comments=True or comments=False",
        )

    def _ragged(self, row: Row) -> str:
        width = self._layout.width
        count = f"expected {width} cell{'s' * (width > 1)}, but found {row.width}"
        if row.width < width:
            return (
                f'{count}; pass errors="skip" to leave it out, '
                'or delimiter="none" if each line is one item'
            )
        mark = "a space" if self._delimiter == SPACES else repr(self._delimiter)
        return f"{count}; quote a cell that holds {mark}, or pass delimiter=CHARACTER"
