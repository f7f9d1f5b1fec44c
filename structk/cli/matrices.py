"""A precomputed matrix as DATA."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from structk.arrays import Array, Floats
from structk.cli.console import counted
from structk.cli.inputs import Examples
from structk.cli.options import Reading, misuse
from structk.cli.sides import beside, kernel_file, read_side
from structk.errors import DataError
from structk.workflow.gramfile import read_matrix


def read_precomputed(data: Sequence[str], reading: Reading, *, numeric: bool = False) -> Examples:
    if len(data) != 1:
        misuse("DATA", "a precomputed kernel takes one matrix")
    path = Path(data[0])
    matrix, y = read_matrix(path)
    ids = [str(i + 1) for i in range(len(matrix))]
    examples = Examples(matrix, y, ids, "matrix", str(path), lambda i: f"{path}, row {i + 1}")
    own = beside(path, "rows")
    for table in filter(None, [own if own.is_file() else None, reading.labels]):
        side = read_side(table, "label")
        if (n := len(next(iter(side.values())))) != len(matrix):
            raise DataError(
                f"{table} describes {counted(n, 'row')}, but {path} has {len(matrix):,}"
            )
        examples.ids = side.get("id", examples.ids)
        examples.y = np.array(side["label"]) if "label" in side else None
        examples.groups = np.array(side["group"]) if "group" in side else examples.groups
    if numeric and examples.y is not None:
        examples.y = _numbers(examples.y, examples)
    if (columns := beside(path, "columns")).is_file():
        side = read_side(columns, "label")
        examples.columns = {
            k: hashlib.sha256(repr(v).encode()).hexdigest() for k, v in side.items()
        }
    if (kernel := kernel_file(path)).is_file():
        examples.columns["kernel"] = kernel.read_text("utf-8", "replace").strip()
    return examples


def _numbers(labels: Array, examples: Examples) -> Floats:
    numbers = np.full(len(labels), np.nan)
    for i, label in enumerate(labels.tolist()):
        with suppress(ValueError):
            numbers[i] = float(label)
        if not np.isfinite(numbers[i]):
            raise DataError(f"{examples.where(i)}: its label {label!r} isn't a number")
    return numbers


def require_square(examples: Examples) -> None:
    n_rows, n_columns = examples.X.shape
    if n_rows != n_columns:
        raise DataError(
            f"{examples.name} is {n_rows:,} by {n_columns:,}, but this needs the square matrix "
            "of the items against themselves; write it with `structk gram` without --against"
        )
