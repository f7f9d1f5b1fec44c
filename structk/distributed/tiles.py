"""A Gram matrix computed in tiles, each written to the store by whoever computed it."""

from __future__ import annotations

import math
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from structk.arrays import Array, Integers, Items
from structk.distributed.digests import digest_items, digest_kernel
from structk.errors import DataError
from structk.gramstore import Store, Tile, open_store, require_space
from structk.items import BLOCK, count_items, excerpt, in_blocks, numbered_from
from structk.kernels.base import Kernel, check_kernel
from structk.kernels.gram import check_output, fill_matrix, warn_of_blanks
from structk.kernels.index import Index
from structk.progress import track
from structk.threads import count_threads, run_tasks

# Larger tiles share more work between items. The largest takes 134 MB, and its thread twice that.
_SMALLEST_SIDE, _LARGEST_SIDE = 64, 4096
_TILES_A_THREAD = 16
_NO_ROOM = "choose a larger disk or float32; SVC and PrimalSVC need no matrix"


def gram(
    kernel: Kernel,
    X: Any,
    Y: Any = None,
    *,
    client: Any,
    out: str | os.PathLike[str],
    dtype: Any = np.float64,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Any:
    """Writes `kernel(X, Y)` to a Zarr array, or finishes one that an earlier call began.

    Parameters
    ----------
    kernel : Kernel
    X, Y : collections of items
        Without Y, one triangle is computed, and both are written.
    client : dask.distributed.Client or None
        None computes on this machine.
    out : path
        The array's folder. It is made absolute here, and every worker must reach it by that path.
    dtype : float64 or float32
    n_jobs : int, optional
        Threads, if there is no client.
    progress : bool
        Whether to show progress on standard error.

    Returns
    -------
    zarr.Array
        Read-only. Estimators with `kernel="precomputed"` take it as X.

    Raises
    ------
    DataError
        If `out` holds anything but this very matrix, finished or not. It is left untouched.
    """
    if client is None:
        n_threads = count_threads(n_jobs)
    else:
        from structk.distributed import cluster

        n_threads = cluster.count_threads(client)
    if "://" in os.fspath(out):
        raise ValueError(f"out must be a folder that every worker can reach, not the URL {out}")
    check_kernel("kernel", kernel)
    check_output((0, 0), dtype, None)
    kernel = kernel._self_contained()
    rows = kernel._items(X)
    columns = rows if Y is None or Y is X else kernel._items(Y)
    job = _Job(kernel, rows, columns, Path(out).resolve())

    is_new = not job.path.exists() or (job.path.is_dir() and not any(job.path.iterdir()))
    store = job.create(np.dtype(dtype), n_threads) if is_new else job.open()
    if store.array.dtype != dtype:
        raise DataError(
            f"{job.path} holds {store.array.dtype}; ask for that, remove it, or name another path"
        )
    if tiles := store.missing():
        size = store.chunk_bytes * sum(len(store.chunks_of(tile)) for tile in tiles)
        require_space(job.path, size, "the rest of the matrix", _NO_ROOM)
        store.mark(complete=False)
        job.chunks, job.dtype = store.array.chunks, store.array.dtype
        try:
            _compute(job, tiles, client, n_threads, progress)
        except DataError:
            if is_new:  # it can never be finished, and would refuse the mended data
                shutil.rmtree(job.path, ignore_errors=True)
            raise
        if lost := len(store.missing()):
            raise OSError(f"{job.path} lacks {lost:,} tiles that were written; run this again")
    store.mark(complete=True)
    return open_store(job.path)


def _compute(job: _Job, tiles: list[Tile], client: Any, n_threads: int, progress: bool) -> None:
    with track("Gram matrix", len(tiles), progress) as done:
        if client is None:

            def work(tile: Tile) -> None:
                job(tile)
                done.advance()

            run_tasks(work, tiles, n_threads)
        else:
            from structk.distributed import cluster

            cluster.run(client, job, tiles, lambda *_: done.advance())


class _Job:
    """All that a worker needs. Calling it on a tile computes and writes that tile."""

    chunks: tuple[int, int]
    dtype: np.dtype[Any]

    def __init__(self, kernel: Kernel, rows: Items, columns: Items, path: Path) -> None:
        self.kernel, self.rows, self.columns, self.path = kernel, rows, columns, path
        self.shape = count_items(rows), count_items(columns)
        if 0 in self.shape:
            raise DataError(f"{'Y' if self.shape[0] else 'X'} has no items; at least 1 is needed")
        self.digests: Mapping[str, str] = {
            "kernel": digest_kernel(kernel),
            "rows": (of_rows := digest_items(rows)),
            "columns": of_rows if columns is rows else digest_items(columns),
        }
        # Tiles come column by column, so the latest index is the one worth keeping.
        self._latest: tuple[int, Index] | None = None

    def open(self) -> Store:
        return Store(self.path, self.digests)

    def create(self, dtype: np.dtype[Any], n_threads: int) -> Store:
        """A store without tiles, once the matrix is known to fit and every item to be sound."""
        (n_rows, n_columns), symmetric = self.shape, self.columns is self.rows
        what = f"a {n_rows:,} by {n_columns:,} matrix"
        require_space(self.path.parent, n_rows * n_columns * dtype.itemsize, what, _NO_ROOM)
        of_columns = None if symmetric else self._blanks(self.columns)
        warn_of_blanks(self._blanks(self.rows), of_columns)
        self._probe()
        chunks = _choose_chunks(self.shape, (1 + symmetric) * _TILES_A_THREAD * max(2, n_threads))
        name = repr(self.kernel)
        return Store.create(self.path, self.digests, name, self.shape, dtype, chunks, symmetric)

    def _blanks(self, items: Items) -> Integers:
        blank = []
        for first, block in in_blocks(items):
            with numbered_from(first):
                blank.append(first + self.kernel._index(block).square.blank)
        return np.concatenate(blank)

    def _probe(self) -> None:
        """Lets the kernel refuse the data as a whole, which it does by refusing every block."""
        for items in self.columns, self.rows:
            for _, block in in_blocks(items):
                try:
                    self.kernel._index(block).square.row(0, 0, 1)
                    return
                except DataError as error:
                    refusal = error
        raise refusal

    def __call__(self, tile: Tile) -> None:
        with excerpt():
            values = self._values(tile)
        # Opened only now, so that a tile that outlives its run can't land in a later store.
        if not self.path.exists():
            raise FileNotFoundError(
                f"a worker can't find {self.path}; put it on a file system that all workers share"
            )
        self.open().write(tile, values)

    def _values(self, tile: Tile) -> Array:
        height, width = self.chunks
        top, left = tile[0] * height, tile[1] * width
        if (latest := self._latest) is None or latest[0] != left:
            with numbered_from(left):
                index = self.kernel._index(self.columns[left : left + width])
            self._latest = latest = left, index
        index, symmetric = latest[1], self.columns is self.rows and top == left
        with numbered_from(top):
            source = index.square if symmetric else index.rows(self.rows[top : top + height])
            return fill_matrix(source, np.empty(source.shape, self.dtype), symmetric=symmetric)


def _choose_chunks(shape: tuple[int, int], n_chunks: int) -> tuple[int, int]:
    """The shape of about `n_chunks` chunks that cover the matrix evenly; square if it is."""
    area = min(max(shape[0] * shape[1] // n_chunks, _SMALLEST_SIDE**2), _LARGEST_SIDE**2)
    longest = max(math.isqrt(area), min(area // min(shape), BLOCK))
    height, width = (math.ceil(n / math.ceil(n / longest)) for n in shape)
    return height, width
