"""A Gram matrix as a Zarr array, filled a tile at a time. docs/large-data.md has the format.

Zarr reads a missing chunk as the fill value. So that is NaN, every chunk is written, even one of
zeros, and the matrix is marked complete last of all.
"""

from __future__ import annotations

import errno
import itertools
import math
import os
import shutil
import tempfile
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import numpy as np

from structk.arrays import Array
from structk.errors import DataError

FORMAT = 1
#: A tile's place among the tiles: its block of rows, and its block of columns.
Tile = tuple[int, int]
_SOURCES = {"kernel": "another kernel", "rows": "other data", "columns": "other data"}
_COPIED_SIDE = 1024  # at least, of the pieces in which a chunked array is read


def import_extra(name: str) -> Any:
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs the package {error.name}; install structk with its dask extra: "
            "pip install '.[dask]' in its folder",
            name=error.name,
        ) from None


class Store:
    """A store that is known to be made from the given kernel and data, by their digests."""

    def __init__(self, path: Path, digests: Mapping[str, str]) -> None:
        self.path, self.array = path, _open(path, "r+")
        if (record := _record(self.array, str(path))) is None:
            raise DataError(f"{path} is a Zarr array that structk didn't make; name another path")
        for name, other in _SOURCES.items():
            if record["digests"].get(name) != digests[name]:
                raise DataError(
                    f"{path} was made from {other} (it has {self.array.shape[0]:,} by "
                    f"{self.array.shape[1]:,} values of {record['kernel']}); "
                    "remove it, or name another path"
                )
        self.record, self.symmetric = record, bool(record["symmetric"])
        self.chunk_bytes: int = math.prod(self.array.chunks) * self.array.dtype.itemsize

    @classmethod
    def create(
        cls,
        path: Path,
        digests: Mapping[str, str],
        kernel: str,
        shape: tuple[int, int],
        dtype: Any,
        chunks: tuple[int, int],
        symmetric: bool,
    ) -> Store:
        record = {
            "format": FORMAT,
            "complete": False,
            "symmetric": symmetric,
            "kernel": kernel[:500],
            "digests": dict(digests),
        }
        zarr = import_extra("zarr")
        path.mkdir(exist_ok=True)
        zarr.create_array(
            path,
            shape=shape,
            dtype=dtype,
            chunks=chunks,
            fill_value=np.nan,
            compressors=None,  # so that a chunk's size tells whether it is whole
            zarr_format=3,
            attributes={"structk": record},
        )
        return cls(path, digests)

    def missing(self) -> list[Tile]:
        """The tiles still to compute, column by column; of a symmetric matrix, the lower ones."""
        n_rows, n_columns = self.array.cdata_shape
        tiles = ((i, j) for j in range(n_columns) for i in range(j * self.symmetric, n_rows))
        return [tile for tile in tiles if not all(map(self._is_whole, self.chunks_of(tile)))]

    def chunks_of(self, tile: Tile) -> list[Tile]:
        return [tile, tile[::-1]] if self.symmetric and tile[0] != tile[1] else [tile]

    def _is_whole(self, chunk: Tile) -> bool:
        try:
            return self.path.joinpath("c", *map(str, chunk)).stat().st_size == self.chunk_bytes
        except FileNotFoundError:
            return False

    def write(self, tile: Tile, values: Array) -> None:
        """Writes a tile, and its mirror image if there is one."""
        array = self.array.with_config({"write_empty_chunks": True})
        array.blocks[tile] = values
        for mirror in self.chunks_of(tile)[1:]:
            array.blocks[mirror] = _transposed(values)

    def mark(self, *, complete: bool) -> None:
        if complete:
            for draft in self.path.glob("c/*/*.partial"):  # left by a writer that was killed
                draft.unlink(missing_ok=True)
        if self.record["complete"] != complete:
            self.record = self.record | {"complete": complete}
            self.array.update_attributes({"structk": self.record})


def _transposed(values: Array) -> Array:
    # In strips that stay in the cache, which is several times faster than one copy.
    turned = np.empty(values.shape[::-1], values.dtype)
    for first in range(0, len(values), 32):
        turned[:, first : first + 32] = values[first : first + 32].T
    return turned


def open_store(path: Path) -> Any:
    """The Zarr array at `path`, to be read."""
    return _open(path, "r")


def _open(path: Path, mode: str) -> Any:
    zarr = import_extra("zarr")
    try:
        if (path / "zarr.json").is_file() or (path / ".zarray").is_file():
            return zarr.open_array(path, mode=mode)
    except (ValueError, TypeError, LookupError) as error:
        raise DataError(f"{path} can't be read as a Zarr array: {error!s:.200}") from None
    raise DataError(f"{path} isn't a Zarr array; name another path")


def _record(array: Any, name: str) -> dict[str, Any] | None:
    """What structk noted in an array's attributes, or None if the array is from elsewhere."""
    match getattr(array, "attrs", {}).get("structk"):
        case None:
            return None
        case {"format": int(version)} if version > FORMAT:
            raise DataError(
                f"{name} has format {version}, and this structk reads up to format {FORMAT}; "
                "upgrade structk"
            )
        case {
            "format": 1,
            "complete": bool(),
            "symmetric": bool(),
            "kernel": str(),
            "digests": dict(),
        } as record:
            return dict(record)
    raise DataError(f"{name} has damaged attributes; remove it, and compute it again")


def read_store(path: Path) -> Array:
    """A copy of the Zarr array at `path`, in a memory map."""
    return copy_to_map(open_store(path), str(path))


def copy_to_map(array: Any, name: str = "the chunked array") -> Array:
    """A Zarr, Dask or HDF5 matrix in a memory map, whose temporary file goes when the map does."""
    record, shape = _record(array, name), tuple(array.shape)
    again = "run the same `structk gram` or structk.distributed.gram again"
    if record is not None and not record["complete"]:
        raise DataError(f"{name} is unfinished; {again} to finish it")
    if len(shape) != 2 or not all(n > 0 for n in shape) or array.dtype.kind not in "fiub":
        raise DataError(f"{name} isn't a matrix of numbers, but {array.dtype} of shape {shape}")
    dtype = np.dtype(np.float32 if array.dtype == np.float32 else np.float64)
    size, folder = shape[0] * shape[1] * dtype.itemsize, Path(tempfile.gettempdir())
    require_space(folder, size, f"a copy of {name}", "set TMPDIR to a folder on a larger disk")
    with tempfile.TemporaryFile() as file:
        claim_space(file, size)
        matrix = np.memmap(file, dtype, "w+", shape=shape)
    for piece in itertools.product(*map(_stretches, shape, array.chunks or (1, 1))):
        try:
            matrix[piece] = values = np.asarray(array[piece])
        except (ValueError, RuntimeError) as error:  # what Zarr's codecs raise
            mend = "" if record is None else f"; {again} to mend it"
            raise DataError(f"{name} is damaged ({error!s:.200}){mend}") from None
        if record is not None and np.isnan(values).any():
            raise DataError(f"{name} has lost a tile; {again} to mend it")
    matrix.flags.writeable = False
    return matrix


def _stretches(length: int, chunk: int | tuple[int, ...]) -> list[slice]:
    """Whole chunks along one axis. Dask lists their sizes, where others give one."""
    step = max(chunk) if isinstance(chunk, tuple) else chunk
    step *= -(-_COPIED_SIDE // step)
    return [slice(first, first + step) for first in range(0, length, step)]


def claim_space(file: IO[bytes], size: int) -> None:
    """Before the file is mapped, since a disk that fills up under a map kills the process."""
    if hasattr(os, "posix_fallocate"):
        os.posix_fallocate(file.fileno(), 0, size)


def require_space(folder: Path, size: int, what: str, advice: str) -> None:
    if size > (free := shutil.disk_usage(folder).free):
        raise OSError(
            errno.ENOSPC,
            f"{what} takes {size / 1e9:,.1f} GB, but {folder} has {free / 1e9:,.1f} GB free; "
            f"{advice}",
        )
