"""Gram matrices on disk: `.npy`, `.csv` and LIBSVM's precomputed format."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from structk.arrays import Array
from structk.atomic import scratch_beside
from structk.errors import DataError
from structk.gramstore import claim_space, read_store, require_space
from structk.io.opener import Text, open_text
from structk.libsvm.rows import FormatError, kernel_values, read_rows
from structk.memory import memory_limit
from structk.progress import track

SUFFIXES = ".npy", ".csv", ".libsvm"
_NOT_OURS = "isn't a matrix that `structk gram` could have written"
#: A line that is neither empty nor a comment. A spreadsheet's #N/A or #DIV/0! is a bad cell.
_CONTENT = re.compile(r"^[ \t,;]*(?:[^#\s,;]|#N/A|#[A-Z/0]+[!?]).*", re.MULTILINE)


def write_matrix(
    fill: Callable[[Array], object],
    shape: tuple[int, int],
    dtype: Any,
    draft: Path,
    target: Path,
    *,
    labels: Sequence[str] | None,
    progress: bool,
) -> Array:
    """Has an array filled, and writes it to the `draft` of `target`. A large one lies on disk.

    `labels` are the numbers that begin the lines of LIBSVM's format.
    """
    size, binary = shape[0] * shape[1] * np.dtype(dtype).itemsize, target.suffix.lower() == ".npy"
    if size <= memory_limit() // 8:
        fill(matrix := np.empty(shape, dtype))
    else:
        what, advice = f"a {shape[0]:,} by {shape[1]:,} matrix", "`structk train` needs no matrix"
        require_space(target.resolve().parent, size, what, advice)
        if binary and draft.is_file():
            return _fill_on_disk(fill, shape, dtype, draft)
        with scratch_beside(target) as scratch:
            matrix = _fill_on_disk(fill, shape, dtype, scratch)
    if binary:
        with draft.open("wb") as file:  # not np.save, which can't write to a pipe
            header = np.lib.format.header_data_from_array_1_0(matrix)
            np.lib.format.write_array_header_1_0(file, header)
            file.write(matrix.data)
    else:
        _write_text(draft, matrix, labels, progress)
    return matrix


def _fill_on_disk(
    fill: Callable[[Array], object], shape: tuple[int, int], dtype: Any, path: Path
) -> Array:
    mapped: np.memmap[Any, Any] = np.lib.format.open_memmap(path, "w+", dtype, shape)
    with path.open("r+b") as file:
        claim_space(file, path.stat().st_size)
    fill(mapped)
    mapped.flush()
    return mapped


def _write_text(path: Path, matrix: Array, labels: Sequence[str] | None, progress: bool) -> None:
    number = "%r" if matrix.dtype == np.float64 else "%.9g"
    columns = range(1, matrix.shape[1] + 1)
    cells = ",".join([number] * len(columns))
    if labels is not None:
        cells = " ".join(f"{j}:{number}" for j in columns)
    with path.open("w", encoding="ascii") as file, track("Writing", len(matrix), progress) as done:
        for i, row in enumerate(matrix):
            start = "" if labels is None else f"{labels[i]} 0:{i + 1} "
            file.write(f"{start}{cells % tuple(row.tolist())}\n")
            done.advance()


def is_binary_matrix(name: str) -> bool:
    """Whether this is a `.npy` file, whatever its name, or a Zarr array."""
    if (path := Path(name)).is_file():
        with path.open("rb") as file:
            return file.read(6) == b"\x93NUMPY"
    return path.suffix.lower() == ".zarr"


def read_matrix(
    name: str, *, header: bool | None, encoding: str | None
) -> tuple[Array, Array | None]:
    """The matrix in a file, and its rows' labels if the format has them. `.npy` is mapped."""
    if Path(name).is_dir():
        return read_store(Path(name)), None
    if not is_binary_matrix(name):
        with open_text(name, encoding) as text:
            if (first := _CONTENT.search(text.head)) is None:
                raise DataError(f"{text.name} is empty")
            if re.match(r"\s*[^\s,;]+\s+\d+:", first[0]):
                return _read_libsvm(text)
            return _read_table(text, header), None
    try:
        matrix = np.load(name, mmap_mode="r")
    except (ValueError, EOFError) as error:
        raise DataError(f"{name} {_NOT_OURS}: {error!s:.200}") from None
    if matrix.ndim != 2 or matrix.size == 0 or matrix.dtype.kind not in "fiub":
        raise DataError(
            f"{name}: expected a matrix of numbers, not {matrix.dtype} of shape {matrix.shape}"
        )
    return matrix, None


def _read_libsvm(text: Text) -> tuple[Array, Array]:
    try:
        rows = read_rows(text)
        width = rows.X.shape[1]
        matrix = kernel_values(rows, np.arange(1, width))
        serials, in_order = rows.X.data[::width], np.arange(1, len(rows) + 1)
        if len(rows) == width - 1 and (np.sort(serials) == in_order).all():
            rows.require(serials == in_order, "the rows must be in the order of their numbers")
    except FormatError as error:
        raise DataError(f"{text.name} {_NOT_OURS}. {error}") from None
    if width == 1:
        raise DataError(f"{text.name} {_NOT_OURS}: its rows have no values")
    return matrix, rows.labels


def _read_table(text: Text, header: bool | None) -> Array:
    lines = ((n, line.strip().rstrip(",;")) for n, line in text.lines() if _CONTENT.match(line))
    number, first = next(lines)
    cells = re.split(r'[\s,;"]+', first.strip('"'))
    if header:
        number, first = next(lines, (number, ""))
    elif header is None and len(cells) > 2 and cells == list(map(str, range(len(cells)))):
        raise DataError(
            f"{text.name}, line {number}: can't tell whether this row numbers the columns; "
            "pass header=True or header=False"
        )
    delimiter = next((mark for mark in ";," if mark in first), None)

    def rows() -> Iterator[str]:
        nonlocal number
        for at, line in chain([(number, first)], lines):
            number = at  # numpy asks for a line at a time, so a fault lies in the latest
            yield line.replace(",", ".") if delimiter == ";" else line

    try:
        if not first:
            raise ValueError("there is only a header")
        return np.loadtxt(rows(), delimiter=delimiter, comments=None, quotechar='"', ndmin=2)
    except DataError:
        raise
    except ValueError as error:
        problem = re.sub(r" (to float64 )?at row .*", "", str(error))
        raise DataError(f"{text.name} {_NOT_OURS}; line {number}: {problem:.200}") from None
