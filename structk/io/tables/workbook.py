"""An Excel workbook's sheet as a table."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from structk.errors import DataError
from structk.io.dataset import Dataset
from structk.io.opener import reporting
from structk.io.source import Source
from structk.io.tables.cells import Row, make_row
from structk.io.tables.rows import read_rows

#: Bytes in a workbook once it is unpacked.
MAX_UNPACKED = 1 << 30
_EXCEL_ROWS = 1 << 20


def is_workbook(source: Source) -> bool:
    return "xl/workbook.xml" in source.text.archive.namelist()


def read(source: Source) -> Iterator[Dataset]:
    import openpyxl

    archive = source.text.archive
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
        raise DataError(f"{source.name} unpacks to over 1 GiB; save the sheet as CSV")
    with _guarded(source):
        book = openpyxl.load_workbook(archive.fp, read_only=True, data_only=True)
    sheet = _choose_sheet(book, source)
    source.unit = "row"
    source.notes.append(f"sheet {sheet.title!r}")
    rows = _rows(sheet, source)
    # A sheet doesn't store the empty cells at the end of a row.
    first = list(islice(rows, 1000))
    width = max((len(row.cells) for row in first), default=0)
    padded = (row._replace(width=max(width, len(row.cells))) for row in chain(first, rows))
    return read_rows(padded, "\t", source)


@contextmanager
def _guarded(source: Source) -> Iterator[None]:
    """openpyxl raises errors of every type on a damaged file, and warns about styles."""
    with reporting(source.name, Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def _choose_sheet(book: Any, source: Source) -> Any:
    wanted = source.options.sheet
    titles = ", ".join(repr(sheet.title) for sheet in book.worksheets)
    if wanted is None:
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        sheets = [sheet for sheet in visible if next(_rows(sheet, source), None)]
        if len(sheets) > 1:
            raise DataError(f"{source.name} has the sheets {titles}; pass sheet=NAME")
        if not sheets:
            raise DataError(f"{source.name} holds no data")
        return sheets[0]
    named = [sheet for sheet in book.worksheets if sheet.title == wanted]
    named += [sheet for i, sheet in enumerate(book.worksheets, 1) if str(i) == str(wanted)]
    if not named:
        raise DataError(f"{source.name}: sheet={wanted!r} names no sheet; there are {titles}")
    return named[0]


def _rows(sheet: Any, source: Source) -> Iterator[Row]:
    """The rows that aren't empty."""
    sheet.reset_dimensions()  # The size that a sheet declares is often wrong.
    numbered = enumerate(sheet.iter_rows(values_only=True), 1)
    while True:
        with _guarded(source):
            batch = list(islice(numbered, 256))
        if not batch:
            return
        if batch[-1][0] > _EXCEL_ROWS:
            raise DataError(f"{source.name}: a sheet can't have over {_EXCEL_ROWS:,} rows")
        for number, values in batch:
            cells = [_text(value) for value in values]
            hashed = bool(cells) and cells[0].startswith("#") and cells[0] != "#N/A"
            if (row := make_row(number, cells, hashed)).cells:
                yield row


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value)
