"""Gram matrices on disk: `.npy`, `.csv` and LIBSVM's precomputed format."""

from __future__ import annotations

import errno
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from structk.arrays import Array
from structk.atomic import scratch_beside
from structk.errors import DataError
from structk.io import read
from structk.io.opener import open_text
from structk.memory import memory_limit
from structk.progress import track

SUFFIXES = ".npy", ".csv", ".libsvm"


@contextmanager
def writing_matrix(
    path: Path,
    suffix: str,
    shape: tuple[int, int],
    dtype: Any,
    *,
    labels: Sequence[str],
    progress: bool = False,
) -> Iterator[Array]:
    """Yields an array to fill, and writes it to `path`. A large one lies on disk from the start.

    `labels` are the numbers that begin the lines of LIBSVM's format.
    """
    size = shape[0] * shape[1] * np.dtype(dtype).itemsize
    if size <= memory_limit() // 8 or not path.is_file():
        matrix = np.empty(shape, dtype)
        yield matrix
        if suffix == ".npy":
            with path.open("wb") as file:
                np.lib.format.write_array_header_1_0(
                    file, np.lib.format.header_data_from_array_1_0(matrix)
                )
                file.write(matrix.data)
        else:
            _write_text(path, matrix, labels if suffix == ".libsvm" else None, progress)
    elif suffix == ".npy":
        mapped = _map(path, shape, dtype, size)
        yield mapped
        mapped.flush()
    else:
        with scratch_beside(path) as scratch:
            mapped = _map(scratch, shape, dtype, size)
            yield mapped
            _write_text(path, mapped, labels if suffix == ".libsvm" else None, progress)


def _map(path: Path, shape: tuple[int, int], dtype: Any, size: int) -> np.memmap[Any, Any]:
    if size > (free := shutil.disk_usage(path).free):
        raise OSError(
            errno.ENOSPC,
            f"a {shape[0]:,} by {shape[1]:,} matrix takes {size / 1e9:,.1f} GB, but the disk has "
            f"{free / 1e9:,.1f} GB free; `structk train` needs no matrix",
        )
    mapped: np.memmap[Any, Any] = np.lib.format.open_memmap(path, "w+", dtype, shape)
    # A disk that fills up under a memory map kills the process, so claim the space now.
    if hasattr(os, "posix_fallocate"):
        with path.open("r+b") as file:
            os.posix_fallocate(file.fileno(), 0, path.stat().st_size)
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


def is_npy(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(6) == b"\x93NUMPY"


def read_matrix(path: Path) -> tuple[Array, Array | None]:
    """The matrix in a file, and its rows' labels if the format has them. `.npy` is mapped."""
    if path.is_dir():
        from structk.gramstore import read_store

        return read_store(path), None
    try:
        matrix, labels = (np.load(path, mmap_mode="r"), None) if is_npy(path) else _read_text(path)
    except DataError:
        raise
    except (ValueError, EOFError) as error:
        problem = str(error).partition("; use `usecols`")[0].rstrip(".")
        raise DataError(
            f"{path} isn't a matrix that `structk gram` could have written: {problem:.200}"
        ) from None
    if matrix.ndim != 2 or matrix.size == 0 or matrix.dtype.kind not in "fiub":
        raise DataError(
            f"{path}: expected a matrix of numbers, not {matrix.dtype} of shape {matrix.shape}"
        )
    return matrix, labels


def _read_text(path: Path) -> tuple[Array, Array | None]:
    with open_text(path) as text:
        lines = (line for _, line in text.lines() if line.strip() and line[0] != "#")
        if not (first := next(lines, "")):
            raise ValueError("it is empty")
        if ":" not in first:
            delimiter = next((mark for mark in ";," if mark in first), None)
            rows: Iterable[str] = chain([first], lines)
            if delimiter == ";":
                rows = (row.replace(",", ".") for row in rows)
            return np.loadtxt(rows, delimiter=delimiter, ndmin=2), None
    if " 0:" not in first.replace("\t", " "):
        raise ValueError("a line of LIBSVM's precomputed format goes `label 0:number 1:value`")
    data = read(path, format="libsvm")
    return data.X[:, 1:].toarray(), data.y
