"""Tables: a row for each item, with columns for its label, its id, its group and its data."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from structk.errors import DataError
from structk.io import penn
from structk.io.cells import DELIMITERS, Row, find_delimiter, split_rows
from structk.io.columns import Layout, find_layout, usual_shape
from structk.io.dataset import Dataset
from structk.io.labels import check_length, parse_label
from structk.io.numerals import decimal_mark, parse_number
from structk.io.source import Entry, RecordError, Source

_SAMPLE_ROWS = 1000
_SAMPLE_TEXT = 4 << 20


def read(source: Source) -> Iterator[Dataset]:
    delimiter = source.options.delimiter
    if delimiter is None:
        delimiter = find_delimiter(source.text.head)
    delimiter = DELIMITERS.get(delimiter, delimiter)
    if not isinstance(delimiter, str) or len(delimiter) > 1 or delimiter in ('"', "\n"):
        raise ValueError(f'delimiter must be one character, "tab" or "none", not {delimiter!r}')
    names = {"\t": "tabs", ",": "commas", ";": "semicolons", " ": "the first space"}
    split = f"cells split at {names.get(delimiter, repr(delimiter))}"
    source.notes.append(split if delimiter else "one cell a line")
    return _read_rows(split_rows(source.text.lines(), delimiter), delimiter, source)


def _read_rows(rows: Iterator[Row], delimiter: str, source: Source) -> Iterator[Dataset]:
    rows = (row for row in rows if row.cells)
    sample: list[Row] = []
    size = plain = 0
    for row in rows:
        sample.append(row)
        size += sum(map(len, row.cells)) + row.width
        plain += not row.hashed
        if plain == _SAMPLE_ROWS or (size > _SAMPLE_TEXT and len(sample) > 2):
            break
    if not sample or not (plain or source.options.comments is False):
        return
    layout = find_layout(sample, source)
    if layout.data:
        table = _Table(layout, delimiter, source)
        above = sample[: layout.start]
        if layout.header:
            source.notes.append(f"the header is {source.unit} {above.pop().line}")
        if titles := [str(row.line) for row in above if not row.hashed]:
            source.notes.append(f"left out as a title: {source.unit} {', '.join(titles)}")
        source.notes.extend(table.describe())
        entries = table.entries(chain(sample[layout.start :], rows))
        yield from source.batches(entries, table.kind, table.fields)


class _Table:
    """Turns rows into entries."""

    def __init__(self, layout: Layout, delimiter: str, source: Source) -> None:
        self._layout, self._delimiter, self._source = layout, delimiter, source
        self._kinds = [self._kind_of(column) for column in layout.data]
        self._names = [layout.name(column) for column in layout.data]
        numeric = [c for c, kind in zip(layout.data, self._kinds, strict=True) if kind == "vector"]
        if "label" in layout.roles and source.options.numeric:
            numeric.append(layout.roles["label"])
        # "1.234" is a thousand and more in the places whose spreadsheets write semicolons.
        cells = [cell for column in numeric for cell in layout.samples[column]]
        usual = None if delimiter == ";" or any("," in cell for cell in cells) else "."
        self._decimal = source.options.decimal or decimal_mark(cells, usual)
        self._parsers = [self._parser(kind) for kind in self._kinds]
        first_shape = usual_shape(layout.samples[0])
        self._starts_with_text = 0 in layout.data and first_shape in ("word", "prose")
        alike = len(self._kinds) == 1 or set(self._kinds) == {"vector"}
        self.kind = self._kinds[0] if alike else "record"
        self.fields = {} if alike else dict(zip(self._names, self._kinds, strict=True))
        if not alike and len(self.fields) < len(self._names):
            raise DataError(f"{source.name}: two columns have one heading; pass column=NUMBER")

    def describe(self) -> list[str]:
        layout = self._layout
        notes = [f"{role}: {layout.describe([column])}" for role, column in layout.roles.items()]
        notes.append(f"data: {layout.describe(layout.data)}")
        used = {*layout.data, *layout.roles.values()}
        if unused := [c for c in range(layout.width) if c not in used and any(layout.samples[c])]:
            notes.append(f"not used: {layout.describe(unused)}")
        return notes + ["decimal commas"] * (self._decimal == ",")

    def entries(self, rows: Iterator[Row]) -> Iterator[Entry]:
        header = self._layout.header
        heading = [name for name in header if name] if header else None
        started = False
        for row in rows:
            if row.hashed and self._is_comment(row, started):
                continue
            started = True
            if heading and row.cells[-1] == heading[-1] and [*filter(None, row.cells)] == heading:
                continue  # Files joined end to end repeat their header.
            try:
                yield self._entry(row)
            except RecordError as problem:
                self._source.fault(row.line, problem)

    def _kind_of(self, column: int) -> str:
        shape = usual_shape(self._layout.samples[column])
        return {"tree": "tree", "number": "vector"}.get(shape, "sequence")

    def _parser(self, kind: str) -> Callable[[str], Any]:
        if kind == "tree":
            return partial(penn.parse_tree, options=self._source.options)
        if kind == "vector":
            return partial(parse_number, decimal=self._decimal)
        return str.split if self._source.options.tokens else str

    def _is_comment(self, row: Row, started: bool) -> bool:
        if self._source.options.comments is not None:
            return self._source.options.comments
        layout, first = self._layout, row.cells[0]
        if row.width != layout.width or len(row.cells) < min(layout.width, 2):
            return True
        if layout.roles.get("id") == 0 and first[1:].isdecimal():
            return False
        if not first.lstrip("#")[:1].strip():
            # "# words" is a comment, unless it could as well be a text with its label.
            label = layout.roles.get("label")
            if label is None:
                like_data = started
            else:
                like_data = label < len(row.cells) and row.cells[label] in layout.samples[label]
            if not (like_data and self._starts_with_text):
                return True
        raise self._source.error(
            row.line,
            "can't tell whether this is a comment or a row that starts with '#'; "
            "pass comments=True or comments=False",
        )

    def _entry(self, row: Row) -> Entry:
        layout, cells = self._layout, row.cells
        if row.problem:
            raise RecordError(row.problem)
        if len(cells) != layout.width:
            if len(cells) > layout.width or row.width <= max(layout.data):
                raise RecordError(self._ragged(row))
            cells = cells + [""] * (layout.width - len(cells))
        label = group = None
        if "label" in layout.roles:
            label = parse_label(cells[layout.roles["label"]], self._source.options, self._decimal)
        if "group" in layout.roles:
            group = check_length(cells[layout.roles["group"]], "group")
            if not group:
                raise RecordError("the group is missing; pass group=False to read no groups")
        values = [parse(cells[c]) for parse, c in zip(self._parsers, layout.data, strict=True)]
        item: Any = values if self.kind == "vector" else values[0]
        if self.kind == "record":
            item = {
                name: {name: value} if kind == "vector" else value
                for name, kind, value in zip(self._names, self._kinds, values, strict=True)
            }
        id = cells[layout.roles["id"]] if "id" in layout.roles else ""
        return Entry(row.line, item, label, id, group)

    def _ragged(self, row: Row) -> str:
        width = self._layout.width
        count = f"expected {width} cell{'s' * (width > 1)}, but found {row.width}"
        if row.width < width:
            return f'{count}; if each line is one item, pass delimiter="none"'
        return f"{count}; quote a cell that holds {self._delimiter!r}, or pass delimiter=CHARACTER"
