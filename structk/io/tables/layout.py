"""Where a table starts below any title, and whether it has a header, judged by its first rows."""

from __future__ import annotations

import re
from collections import Counter

from structk.io.options import Options
from structk.io.source import Source, shown
from structk.io.tables.cells import Row
from structk.io.tables.shapes import (
    STRUCTURED,
    heading,
    may_be_smiles,
    repeats,
    role_of,
    shape,
    usual_shape,
)

_TITLE_ROWS = 20
_CAPITALS = re.compile(r"[A-Z*-]+")


class Layout:
    """Made from the first rows that aren't empty. Columns are counted from 0."""

    def __init__(self, rows: list[Row], source: Source) -> None:
        widths = Counter(row.width for row in [row for row in rows if not row.hashed] or rows)
        width = max(widths, key=lambda w: (widths[w] * (1 if w > 1 else 0.5), -w))
        first, has_header = _find_start(rows, width, source)
        #: The position among the rows at which the data starts.
        self.start = first + has_header
        self.header: list[str] = []
        if has_header:
            row = rows[first]
            self.header = _over_columns(row, rows[self.start :], width)
            if row.hashed:
                self.header[0] = self.header[0].lstrip("# ")
            width = max(len(self.header), min(width, row.width))
            self.header += [""] * (width - len(self.header))
        self.width = width
        #: The first cells of each column, and what they look like.
        self.samples = _samples(rows[self.start :], width)
        self.shapes = [usual_shape(sample) for sample in self.samples]
        for column, name in enumerate(self.header):
            if role_of(name) == "molecule":
                self.shapes[column] = "molecule"

    def name(self, column: int) -> str:
        return (self.header[column] if self.header else "") or f"column{column + 1}"

    def describe(self, columns: list[int]) -> str:
        names = [shown(self.name(c)) if self.header else f"column {c + 1}" for c in columns[:8]]
        return ", ".join(names) + ", ..." * (len(columns) > 8)


def _over_columns(header: Row, below: list[Row], width: int) -> list[str]:
    """A header's cells. R writes no heading over its row names, which are all different."""
    body = [row.cells for row in below if not row.hashed]
    short = header.width == width - 1 and all(len(cells) == width for cells in body)
    if not short or len(set(names := [cells[0] for cells in body])) < len(body):
        return header.cells
    # Else every row has an unquoted comma, be it in a sentence or in a number.
    are_names = usual_shape(names) in ("word", "number")
    return [""] * are_names + header.cells


def _samples(rows: list[Row], width: int) -> list[list[str]]:
    plain = [row for row in rows if not row.hashed] or rows
    fitting = [row for row in plain if len(row.cells) <= width <= row.width] or plain[:10]
    return [[row.cells[c] if c < len(row.cells) else "" for row in fitting] for c in range(width)]


def _find_start(rows: list[Row], width: int, source: Source) -> tuple[int, bool]:
    """The position of the table's first row, and whether that is a header."""
    options = source.options
    full = (
        i
        for i, row in enumerate(rows)
        if (not row.hashed or options.comments is False)
        and sum(map(bool, row.cells)) >= min(width, 2)
    )
    first = next(full, 0)
    wanted = _wanted(options)
    if options.header is not False:
        for i in range(max(first - _TITLE_ROWS, 0), min(first + _TITLE_ROWS, len(rows))):
            cells = rows[i].cells
            if wanted and wanted <= set(map(heading, cells)) and len(cells) >= min(width, 2):
                return i, True
            # Below other full rows it takes more to be a header, since those will be dropped.
            known = len({cell for cell in cells if role_of(cell)})
            if known >= 2 and len(cells) >= width - 1 and not _under_data(rows, i, width):
                return i, True
        if (below := _header_below_title(rows, first, width)) is not None:
            return below, True
    has_header = options.header
    if has_header is None and source.headings:
        names = {name for name in source.headings.data_names if shape(name) != "number"}
        has_header = True if names and names <= set(rows[first].cells) else None
    if has_header is None:
        has_header = bool(wanted) or _is_header(rows[first], rows[first + 1 :], width, source)
    if has_header:
        # numpy writes its header as a comment.
        hashed = first and rows[first - 1].hashed and rows[first - 1].width == width > 1
        is_data = hashed and not wanted and _judge(rows[first], rows[first + 1 :], width) is False
        return first - bool(is_data), True
    # Without a header, a title may be a damaged row, unless a gap or its shape says otherwise.
    above = [row.cells[0] for row in rows[:first] if not row.hashed]
    if not above or not all(cell and shape(cell) in ("word", "prose") for cell in above):
        return 0, False
    samples = _samples(rows[first:], width)
    shapes = set(map(usual_shape, samples))
    unlike = shapes & STRUCTURED and not any(cell in sample for cell in above for sample in samples)
    gap = rows[first].line > rows[first - 1].line + 1
    return (first if gap or (unlike and "prose" not in shapes) else 0), False


def _header_below_title(rows: list[Row], first: int, width: int) -> int | None:
    """A title that holds the delimiter looks like a row, but for a gap or its own width."""
    for i in range(first + 1, min(first + _TITLE_ROWS, len(rows)) if width > 1 else 0):
        above, row = rows[i - 1], rows[i]
        if row.width == width and (row.line > above.line + 1 or above.width != width):
            is_header = _judge(row, rows[i + 1 :], width) and not _under_data(rows, i, width)
            return i if is_header and row.cells != rows[first].cells else None
    return None


def _wanted(options: Options) -> set[str]:
    """The headings that the user has named."""
    picks = [options.label, options.id, options.group, *options.columns]
    return {heading(pick) for pick in picks if isinstance(pick, str) and not pick.isdecimal()}


def _under_data(rows: list[Row], position: int, width: int) -> bool:
    """Whether a row above `position` is like the rows below, as a title wouldn't be."""
    header = rows[position].cells
    below = _samples([row for row in rows[position + 1 :] if row.cells != header], width)
    return any(
        cell and (cell in column or shape(cell) in STRUCTURED)
        for row in rows[:position]
        if len(row.cells) == width > 1 and not row.hashed
        for cell, column in zip(row.cells, below, strict=True)
    )


def _is_header(row: Row, below: list[Row], width: int, source: Source) -> bool:
    verdict = _judge(row, below, width)
    if verdict is None:
        raise source.error(
            row.line,
            f"can't tell whether {shown(', '.join(row.cells))} is a header or data; "
            "pass header=True or header=False",
        )
    return verdict


def _judge(row: Row, below: list[Row], width: int) -> bool | None:
    samples = _samples([other for other in below if other.cells != row.cells], width)
    columns = [
        (cell, sample, usual_shape(sample))
        for cell, sample in zip(_over_columns(row, below, width), samples, strict=False)
        if cell
    ]
    cells = [cell for cell, _, _ in columns]
    shapes = {shape(cell) for cell in cells if not role_of(cell)}
    stands_out = any(_stands_out(cell, usual) for cell, _, usual in columns)
    if len(cells) > 1 and cells == [str(i) for i in range(len(cells))]:
        # pandas numbers the columns that have no names. A row of data may count up by chance.
        if len(cells) > 4 or any(usual not in ("number", "empty") for *_, usual in columns):
            return True
        if len(cells) > 2:
            return None
    recurs = {usual for cell, sample, usual in columns if cell in sample}
    if not cells or recurs or shapes & STRUCTURED:
        return False
    named = any(map(role_of, cells))
    if "number" in shapes:
        return None if stands_out or named else False
    if named or (stands_out and width > 1):
        return True
    if stands_out or (width == 1 and _is_odd_one(cells[0], samples[0])):
        return None
    if "prose" in shapes or (width == 1 and (" " in cells[0] or "word" in map(shape, samples[0]))):
        return False
    # Short words over sentences or over classes, and none of them met again.
    suspect = any(usual == "prose" or repeats(sample, 6) for _, sample, usual in columns)
    return None if suspect else False


def _is_odd_one(cell: str, others: list[str]) -> bool:
    """Whether it is a lone word over sentences, or has other signs than capitals over capitals."""
    if len(others) < 5 or " " in cell:
        return False
    if sum(" " in other for other in others) >= 0.95 * len(others):
        return True
    return not _CAPITALS.fullmatch(cell) and all(map(_CAPITALS.fullmatch, others))


def _stands_out(cell: str, usual: str) -> bool:
    if usual == "molecule":
        return not may_be_smiles(cell)
    return usual in ("tree", "letters", "number") and shape(cell) not in (usual, "prose")
