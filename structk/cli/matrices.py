"""A precomputed matrix as DATA."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from structk.arrays import Array
from structk.cli.console import counted
from structk.cli.inputs import Examples, naming_flags
from structk.cli.options import Reading, misuse
from structk.cli.sides import Side, beside, kernel_file, read_side
from structk.errors import DataError
from structk.io.dataset import Dataset
from structk.io.labels import Spellings, is_missing
from structk.io.numerals import decimal_mark, parse_number
from structk.io.options import Options
from structk.io.source import RecordError
from structk.workflow.gramfile import read_matrix

#: The options of reading that mean something here: for a matrix as text, and for --labels.
_OPTIONS = {"header", "encoding", "decimal", "missing", "label_case"}


def read_precomputed(data: Sequence[str], reading: Reading, *, numeric: bool = False) -> Examples:
    if len(data) != 1:
        misuse("DATA", "a precomputed kernel takes one matrix")
    if reading.arguments().keys() - _OPTIONS:
        flags = "--labels, --header, --encoding, --decimal, --missing and --label-case"
        misuse("reading DATA", f"a precomputed matrix takes only {flags}")
    with naming_flags():
        matrix, y = read_matrix(data[0], header=reading.header, encoding=reading.encoding)
    path, ids = Path(data[0]), [str(i + 1) for i in range(len(matrix))]
    name = "standard input" if data[0] == "-" else data[0]
    examples = Examples(matrix, y, ids, "matrix", name, lambda i: f"{name}, row {i + 1}")
    if (own := beside(path, "rows")).is_file():
        side = _read_own(own, name, len(matrix), "row")
        examples.y = None  # LIBSVM's format has a 0 for no label
        _describe(examples, side, reading, numeric and reading.labels is None)
    if reading.labels is not None:
        side = read_side(
            reading.labels, "label", examples.ids, numeric=numeric, encoding=reading.encoding
        )
        if "label" not in side.columns:
            raise DataError(f"{side.name} has no column headed label")
        _describe(examples, side := side.matched(examples, "label"), reading, numeric)
        if not numeric:
            examples.y = _checked_classes(side, reading)
    if (columns := beside(path, "columns")).is_file():
        for role, cells in _read_own(columns, name, matrix.shape[1], "column").columns.items():
            examples.columns[role] = hashlib.sha256(repr(cells).encode()).hexdigest()
    if (kernel := kernel_file(path)).is_file():
        examples.columns["kernel"] = kernel.read_text("utf-8", "replace").strip()
    return examples


def _read_own(path: Path, matrix: str, n: int, noun: str) -> Side:
    side = read_side(path, "id")
    if len(side.lines) != n:
        raise DataError(
            f"{path} describes {counted(len(side.lines), noun)}, but {matrix} has {n:,}; "
            "if it belongs to another matrix, rename one of them"
        )
    return side


def _describe(examples: Examples, side: Side, reading: Reading, numeric: bool) -> None:
    """Gives the rows what the table says of them."""
    examples.ids = side.columns.get("id", examples.ids)
    if "group" in side.columns:
        examples.groups = np.array(side.columns["group"])
    if (labels := side.columns.get("label")) is not None:
        examples.y = _numbers(side, reading.decimal) if numeric else np.array(labels)


def _numbers(side: Side, decimal: str | None) -> Array:
    labels = side.columns["label"]
    decimal = decimal or decimal_mark(labels, None if any("," in x for x in labels) else ".")
    numbers = np.empty(len(labels))
    with naming_flags():
        for row, label in enumerate(labels):
            try:
                numbers[row] = parse_number(label, decimal)
            except RecordError as problem:
                raise DataError(f"{side.where(row)}: {problem}") from None
    return numbers


def _checked_classes(side: Side, reading: Reading) -> Array:
    """As in a table of data, none may be missing, and no two may be one class spelled twice."""
    labels, options = side.columns["label"], Options(missing=reading.missing)
    for row, label in enumerate(labels):
        if is_missing(label, options):
            raise DataError(
                f"{side.where(row)}: the label is missing ({label!r}); pass --missing '' if this "
                "is a class"
            )
    places = [f"{side.name}, line"] * len(labels)
    data = Dataset(labels, np.array(labels), _places=places, _lines=side.lines)
    with naming_flags():
        Spellings(reading.label_case).settle(data)
    return np.asarray(data.y)


def require_square(examples: Examples) -> None:
    n_rows, n_columns = examples.X.shape
    if n_rows != n_columns:
        raise DataError(
            f"{examples.name} is {n_rows:,} by {n_columns:,}, but this needs the square matrix "
            "of the items against themselves; write it with `structk gram` without --against"
        )
