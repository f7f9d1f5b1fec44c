"""Small tables that go beside the data, with a row for each item: its id, label or group."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from structk.arrays import Array
from structk.cli.console import counted, listed
from structk.cli.inputs import Examples, naming_flags
from structk.cli.sheets import unescape
from structk.errors import DataError
from structk.io.opener import Text, open_text
from structk.io.tables.cells import FIRST_SPACE, Row, split_rows
from structk.io.tables.delimited import find_mark
from structk.io.tables.shapes import role_of
from structk.labels import label_texts

_ROLES = "id", "label", "group"
_MOST_TITLES = 10
_OUR_HEADER = re.compile(r"id(\tlabel)?(\tgroup)?\n")
#: Lines such as `3,5`, which may be an id and a value, or a number with a decimal comma.
_TWO_NUMBERS = re.compile(r"(?:\s*[-+]?\d+,\d+(?:[eE][-+]?\d+)?\s*\n)+")


def beside(path: Path, side: str) -> Path:
    """K.rows.tsv or K.columns.tsv for K.npy."""
    return path.parent / f"{path.stem}.{side}.tsv"


def kernel_file(path: Path) -> Path:
    """K.kernel.txt for K.npy."""
    return path.parent / f"{path.stem}.kernel.txt"


def side_of(examples: Examples) -> dict[str, list[str]]:
    known = {"label": examples.y, "group": examples.groups}
    return {"id": [*examples.ids]} | {k: label_texts(v) for k, v in known.items() if v is not None}


@dataclass
class Side:
    """Such a table's columns, by role."""

    name: str
    columns: dict[str, list[str]]
    lines: list[int]

    def where(self, row: int) -> str:
        return f"{self.name}, line {self.lines[row]}"

    def matched(self, examples: Examples, role: str) -> Side:
        """A row for each item: by its id where both have ids that are more than a count."""
        ids, wanted = self.columns.get("id"), list(examples.ids)
        if ids is not None and ids != wanted:
            known = set(ids)
            absent = next((i for i, id in enumerate(wanted) if id not in known), None)
            if absent is None:
                return self._take(self._rows_of(wanted, role))
            if not (_is_count(ids) or _is_count(wanted)):
                raise DataError(
                    f"{self.name} has no {role} for the id {wanted[absent]!r} "
                    f"({examples.where(absent)})"
                )
        if (n := len(self.lines)) != len(wanted):
            advice = "give one a line, in order, or an id and a tab before each"
            if n == len(wanted) + 1:
                advice = f"if line {self.lines[0]} is a header, call the column {role}"
            raise DataError(
                f"{self.name} has {counted(n, role)}, but {examples.name} has "
                f"{counted(len(wanted), 'item')}; {advice}"
            )
        return self._take(range(n))

    def _rows_of(self, ids: list[str], role: str) -> list[int]:
        rows: dict[str, int] = {}
        values, wanted = self.columns.get(role, self.columns["id"]), set(ids)
        for row, id in enumerate(self.columns["id"]):
            if values[first := rows.setdefault(id, row)] != values[row] and id in wanted:
                raise DataError(
                    f"{self.where(row)}: the id {id!r} has both {values[first]!r} and "
                    f"{values[row]!r}"
                )
        return [rows[id] for id in ids]

    def _take(self, rows: Sequence[int]) -> Side:
        columns = {role: [cells[row] for row in rows] for role, cells in self.columns.items()}
        for role, cells in columns.items():
            if "" in cells:
                raise DataError(f"{self.where(rows[cells.index('')])}: the {role} is missing")
        return Side(self.name, columns, [self.lines[row] for row in rows])


def read_side(
    path: str | Path,
    role: str,
    ids: Sequence[str] = (),
    *,
    numeric: bool = False,
    encoding: str | None = None,
) -> Side:
    """A list of values of the `role`, or a table of them. The items' `ids` help to tell which."""
    with naming_flags(), open_text(path, encoding) as text:
        is_ours = _OUR_HEADER.match(text.head)
        delimiter = "\t" if is_ours else _delimiter(text, ids, numeric)
        rows = [row for row in split_rows(text.lines(), delimiter) if _has_content(row)]
    if not rows:
        raise DataError(f"{text.name} is empty")
    margin = min(next(c for c, cell in enumerate(row.cells) if cell) for row in rows)
    table, lines = [row.cells[margin:] for row in rows], [row.line for row in rows]
    width = Counter(map(len, reversed(table))).most_common(1)[0][0]
    start = 1 if is_ours else _after_header(table, width)
    header, table, lines = table[start - 1] if start else [], table[start:], lines[start:]
    width = len(header) or width
    for row, cells in zip(rows[start:], table, strict=True):
        if row.problem or len(cells) > width:
            found = f"expected {counted(width, 'cell')}, but found {len(cells)}"
            raise DataError(f"{text.name}, line {row.line}: {row.problem or found}")
        cells += [""] * (width - len(cells))
    columns = [[cells[c] for cells in table] for c in range(width)]
    if is_ours:
        columns = [list(map(unescape, cells)) for cells in columns]
    places = _by_heading(header, role) if header else _by_content(columns, role, ids)
    if places is None:
        raise DataError(
            f"{text.name}: can't tell which of {listed(header) or f'{width} columns'} holds the "
            f"{role}s; head the columns id and {role}"
        )
    return Side(text.name, {name: columns[c] for name, c in places.items()}, lines)


def read_groups(path: str, examples: Examples) -> Array:
    side = read_side(path, "group", examples.ids)
    if "group" not in side.columns:
        raise DataError(f"{side.name} has no column headed group")
    return np.array(side.matched(examples, "group").columns["group"])


def _has_content(row: Row) -> bool:
    is_comment = row.hashed and len(row.cells) == 1 and not row.cells[0].lstrip("#")[:1].strip()
    return bool(row.cells) and not is_comment


def _is_count(ids: Sequence[str]) -> bool:
    first = int(ids[:1] != ["0"])
    return all(id == str(number) for number, id in enumerate(ids, first))


def _delimiter(text: Text, ids: Sequence[str], numeric: bool) -> str:
    head, found = text.head, find_mark(text.head)
    if not found:
        return FIRST_SPACE if set(re.findall(r"^(\S+) +\S", head, re.MULTILINE)) & set(ids) else ""
    if not numeric or found != "," or re.search(r"\D,|,\D", head):
        return found
    if not _TWO_NUMBERS.fullmatch(head):
        return ""
    if _is_count([line.partition(",")[0] for line in head.split()]):
        return ","
    raise DataError(
        f"{text.name}: can't tell whether its commas are decimal marks; add the header `label` if "
        "they are, or `id,label` if they aren't"
    )


def _after_header(table: list[list[str]], width: int) -> int:
    """Where the rows of items start. A word such as `target` that recurs is a class."""
    for number, cells in enumerate(table[:_MOST_TITLES]):
        headings = [c for c, cell in enumerate(cells) if role_of(cell) in _ROLES or not cell]
        if len(cells) >= width and any(
            sum(cells[c] in row[c : c + 1] for row in table) == 1 for c in headings
        ):
            return number + 1
        if len(cells) >= width > 1:
            break
    return 0


def _by_heading(header: list[str], role: str) -> dict[str, int] | None:
    roles = [role_of(cell) if cell else "id" for cell in header]
    places = {name: roles.index(name) for name in _ROLES if name in roles}
    if "id" in map(str.lower, header):  # before a nameless count of the rows
        places["id"] = [*map(str.lower, header)].index("id")
    others = [c for c, name in enumerate(roles) if name not in _ROLES]
    if role not in places and len(header) == 1 + ("id" in places) and set(roles) != {"id"}:
        places = {"id": places["id"]} if "id" in places else {}
        places[role] = next(c for c, name in enumerate(roles) if name != "id")
    elif "id" not in places and len(header) == 2 and role in places and others:
        places["id"] = others[0]
    ambiguous = roles.count(role) > 1 or (role not in places and others)
    return None if ambiguous else places


def _by_content(columns: list[list[str]], role: str, ids: Sequence[str]) -> dict[str, int] | None:
    """Of two columns, the ids are the one with more of the items', or else that varies more."""
    if len(columns) != 2:
        return {role: 0} if len(columns) == 1 else None
    named = set() if _is_count(ids) else set(ids)
    first, second = ((len(values & named), len(values)) for values in map(set, columns))
    if max(first, second) < (0, len(columns[0])):  # perhaps one value with a comma in it
        return None
    return {"id": 0, role: 1} if first >= second else {"id": 1, role: 0}
