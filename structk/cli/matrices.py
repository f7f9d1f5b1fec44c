"""A precomputed matrix as DATA, with the tables of ids and labels that lie beside it."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from structk.cli.console import counted
from structk.cli.inputs import Examples
from structk.cli.options import Reading, misuse
from structk.cli.sheets import WriteColumns, header, unescape
from structk.errors import DataError
from structk.gramfile import read_matrix
from structk.labels import label_texts

_HEADERS = ["id"], ["label"], ["id", "label"]


def beside(path: Path, side: str) -> Path:
    """K.rows.tsv or K.columns.tsv for K.npy."""
    return path.with_name(f"{path.stem}.{side}.tsv")


def write_side(write: WriteColumns, examples: Examples) -> None:
    columns = {"id": examples.ids}
    if examples.y is not None:
        columns["label"] = label_texts(examples.y)
    write(header(columns))
    write(list(columns.values()))


def read_side(path: Path) -> dict[str, list[str]]:
    """The columns of such a table. A file without its header has a label a line."""
    lines = [line for line in path.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    rows = [[unescape(cell.strip()) for cell in line.split("\t")] for line in lines]
    names = rows.pop(0) if rows and rows[0] in _HEADERS else ["label"]
    for row in rows:
        if len(row) != len(names) or not row[-1]:
            raise DataError(
                f"{path}: expected a label a line, or the columns id and label under that header, "
                f"but found {' '.join(row)[:60]!r}"
            )
    return {name: [row[i] for row in rows] for i, name in enumerate(names)}


def read_precomputed(data: Sequence[str], reading: Reading) -> Examples:
    if len(data) != 1:
        misuse("DATA", "a precomputed kernel takes one matrix")
    path = Path(data[0])
    matrix, y = read_matrix(path)
    ids = [str(i + 1) for i in range(len(matrix))]
    own = beside(path, "rows")
    for table in filter(None, [own if own.is_file() else None, reading.labels]):
        side = read_side(table)
        if (n := len(next(iter(side.values())))) != len(matrix):
            raise DataError(
                f"{table} describes {counted(n, 'row')}, but {path} has {len(matrix):,}"
            )
        ids, y = side.get("id", ids), np.array(side["label"]) if "label" in side else None
    examples = Examples(matrix, y, ids, "matrix", str(path), lambda i: f"{path}, row {i + 1}")
    if (columns := beside(path, "columns")).is_file():
        examples.columns = hashlib.sha256(repr(read_side(columns)).encode()).hexdigest()
    return examples


def require_square(examples: Examples) -> None:
    n_rows, n_columns = examples.X.shape
    if n_rows != n_columns:
        raise DataError(
            f"{examples.name} is {n_rows:,} by {n_columns:,}, but training needs the square matrix "
            "of the items against themselves; write it with `structk gram` without --against"
        )
