"""Small files that go beside the data, with a line for each item: its id, label or group."""

from __future__ import annotations

from itertools import dropwhile
from pathlib import Path

import numpy as np

from structk.arrays import Array
from structk.cli.console import counted
from structk.cli.inputs import Examples
from structk.cli.sheets import Sheet, unescape
from structk.errors import DataError
from structk.io.opener import open_text
from structk.labels import label_texts

_NAMES = {"id", "label", "group"}


def beside(path: Path, side: str) -> Path:
    """K.rows.tsv or K.columns.tsv for K.npy."""
    return path.with_name(f"{path.stem}.{side}.tsv")


def kernel_file(path: Path) -> Path:
    """K.kernel.txt for K.npy."""
    return path.with_name(f"{path.stem}.kernel.txt")


def write_side(sheet: Sheet, examples: Examples) -> None:
    known = {"label": examples.y, "group": examples.groups}
    columns = {"id": examples.ids} | {k: label_texts(v) for k, v in known.items() if v is not None}
    sheet.write(columns)


def read_side(path: Path, name: str) -> dict[str, list[str]]:
    """The columns of such a table. Without a header they are `name`, perhaps after the id."""
    with open_text(path, None) as text:
        lines = [(n, line) for n, line in text.lines() if line.strip()]
    lines = list(dropwhile(lambda line: line[1].startswith("# ") and "\t" not in line[1], lines))
    if not lines:
        raise DataError(f"{path} is empty")
    first = lines[0][1]
    mark = "," if "\t" not in first and (path.suffix == ".csv" or first.startswith("id,")) else "\t"
    rows = [[unescape(cell.strip()) for cell in line.split(mark)] for _, line in lines]
    names = ["id", name] if len(rows[0]) > 1 else [name]
    if set(rows[0]) <= _NAMES or (len(rows[0]) == 2 and rows[0][0] == "id"):
        names = [cell if cell in _NAMES else name for cell in rows[0]]
        rows, lines = rows[1:], lines[1:]
    for row, (number, line) in zip(rows, lines, strict=True):
        if len(row) != len(names) or not all(row):
            raise DataError(
                f"{path}, line {number}: expected {' and '.join(names)}, but found {line[:60]!r}"
            )
    return {column: [row[i] for row in rows] for i, column in enumerate(names)}


def read_groups(path: Path, examples: Examples) -> Array:
    """A group for each item: by its id, or else in order."""
    side = read_side(path, "group")
    groups, ids = side.get("group") or side.get("label", []), side.get("id")
    if ids is None or ids == list(examples.ids) or not groups:
        if len(groups) != len(examples):
            raise DataError(
                f"{path} has {counted(len(groups), 'group')}, but there are {len(examples):,} "
                "items; give one a line, in order, or an id and a tab before each"
            )
        return np.array(groups)
    by_id: dict[str, str] = {}
    for id, group in zip(ids, groups, strict=True):
        if by_id.setdefault(id, group) != group:
            raise DataError(f"{path}: the id {id!r} is in both {by_id[id]!r} and {group!r}")
    for position, id in enumerate(examples.ids):
        if id not in by_id:
            raise DataError(f"{path} has no group for the id {id!r} ({examples.where(position)})")
    return np.array([by_id[id] for id in examples.ids])
