"""The Gram driver: threads, symmetry, progress, Ctrl-C and the memory check, for every kernel."""

from __future__ import annotations

import mmap
import operator
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import numpy as np

from structk._ext.rows import RowSource
from structk._ext.strips import StripWriter
from structk.arrays import Array, Floats, Integers, Items
from structk.errors import ItemError, warn
from structk.items import in_blocks, numbered_from
from structk.memory import memory_limit
from structk.progress import Progress
from structk.threads import run_tasks

Result = TypeVar("Result")
_STRIP = 48
# Mirroring a strip writes a stretch of every earlier row. On disk that should be whole pages.
_STRIP_ON_DISK = 1056
_ALWAYS_FITS = 2**26


def check_output(shape: tuple[int, int], dtype: Any, out: Array | None) -> None:
    """Refuses, before any work, a matrix that can't be made."""
    if out is not None:
        if not isinstance(out, np.ndarray) or not out.flags.writeable:
            raise ValueError("out must be a writable array or memory map")
        if out.shape != shape:
            raise ValueError(f"out has shape {out.shape}, but the matrix has shape {shape}")
        dtype = out.dtype
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise ValueError(f"the matrix must be float32 or float64, not {np.dtype(dtype)}")
    size = shape[0] * shape[1] * np.dtype(dtype).itemsize
    if out is None and size > _ALWAYS_FITS and size > (limit := memory_limit()):
        raise MemoryError(
            f"a {shape[0]:,} by {shape[1]:,} matrix takes {size / 1e9:,.1f} GB, but memory is "
            f"{limit / 1e9:,.1f} GB. Give the kernel to SVC, which computes rows as it needs "
            "them, or to PrimalSVC, which needs none; or write to disk with `structk gram` or "
            "out=numpy.lib.format.open_memmap(...), or on a cluster with structk.distributed.gram"
        )


def while_mapping(matrix: Array, prepare: Callable[[], Result], n_threads: int) -> Result:
    """Calls `prepare`, while the other threads have the system back a new matrix with memory.

    Indexing is serial, and clearing fresh pages takes about as long, so the two go side by side.
    """
    if n_threads == 1 or matrix.nbytes < _ALWAYS_FITS // 4:
        return prepare()
    one_a_page = matrix.reshape(-1)[:: mmap.PAGESIZE // matrix.itemsize]
    # In few parts, since a thread that has done one must wait for the GIL to take the next.
    touches = [partial(part.fill, 0) for part in np.array_split(one_a_page, n_threads)]
    tasks: list[Callable[[], Any]] = [prepare, *touches]
    result: Result = run_tasks(operator.call, tasks, n_threads)[0]
    return result


def fill_matrix(
    source: RowSource,
    out: Array | None = None,
    *,
    symmetric: bool = False,
    n_threads: int = 1,
    done: Progress | None = None,
) -> Array:
    """All of a source, in `out` or a new array. If `symmetric`, one triangle is computed.

    In all, `done` advances by the number of rows.
    """
    n_rows, n_columns = source.shape
    matrix = np.empty(source.shape) if out is None else out
    if n_columns == 0:
        return matrix
    height = _STRIP_ON_DISK if symmetric and isinstance(matrix, np.memmap) else _STRIP
    own = threading.local()

    def write(first: int) -> None:
        if not hasattr(own, "writer"):
            own.writer = StripWriter(source)
        last = min(first + height, n_rows)
        if (bad := own.writer.write(matrix, first, last, symmetric)) >= 0:
            raise ItemError(
                bad,
                f"a kernel value is NaN or overflows {matrix.dtype}; "
                "normalise the kernel, or scale the data down",
            )
        if done is not None:
            done.advance((last - first) * ((first + last) / n_rows if symmetric else 1))

    # The longest strips go first, so that the threads finish together.
    run_tasks(write, range(0, n_rows, height)[:: -1 if symmetric else 1], n_threads)
    return matrix


def fill_blocks(
    source_of: Callable[[Items], RowSource], items: Items, n_threads: int, done: Progress
) -> Iterator[tuple[Floats, Floats]]:
    """A block of the items at a time: their rows, and their values against themselves."""
    blank = []
    for first, block in in_blocks(items):
        with numbered_from(first):
            source = source_of(block)
            matrix = fill_matrix(source, n_threads=n_threads, done=done)
        blank.append(first + source.blank)
        yield matrix, source.diagonal
    warn_of_blanks(np.concatenate(blank))


def warn_of_blanks(blank: Integers, of_others: Integers | None = None) -> None:
    """The one warning about items without features, in X and perhaps in Y."""
    others = () if of_others is None else of_others
    places = [f"item {i}" for i in blank[:3]] + [f"item {i} of Y" for i in others[:3]]
    count = len(blank) + len(others)
    if count:
        warn(
            f"{count} {'item has' if count == 1 else 'items have'} no features under this kernel, "
            f"being empty or too short, and will match nothing: {', '.join(places)}"
            + (" and more" if count > len(places) else "")
        )
