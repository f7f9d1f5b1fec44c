"""Dense and sparse arrays. Their bytes follow each other in the order of the text: no offsets."""

from __future__ import annotations

import math
import re
import sys
from typing import Any

import numpy as np
from scipy import sparse

from structk.arrays import Array, Sparse

_DTYPE = re.compile(r"\|[biu]1|<[iuf][248]|(<U|\|S)[1-9][0-9]{0,7}")
#: Rows without columns take no bytes, so the file's size doesn't bound them.
_MAX_EMPTY_ROWS = 2**22


def pack_array(array: Array) -> tuple[str, memoryview]:
    """The name of the array's type, and its bytes: little-endian, row by row."""
    dtype = array.dtype.newbyteorder("<")
    if not _DTYPE.fullmatch(dtype.str):
        raise TypeError(f"a model file can't hold an array of {array.dtype}")
    return dtype.str, np.ascontiguousarray(array, dtype).reshape(-1).view(np.uint8).data


def unpack_array(name: str, shape: list[int], stored: memoryview) -> Array:
    """A copy of the array with which `stored` begins."""
    if not _DTYPE.fullmatch(name):
        raise ValueError(f"{name[:20]!r} isn't a type of array")
    dtype = np.dtype(name)
    size = count_cells(shape) * dtype.itemsize
    if size > len(stored):
        raise ValueError("an array is larger than the file")
    flat = np.frombuffer(stored[:size], dtype).astype(dtype.newbyteorder("="))
    if dtype.kind == "U" and flat.view(np.uint32).max(initial=0) > sys.maxunicode:
        raise ValueError("an array of text isn't Unicode")
    if dtype.kind == "b" and flat.view(np.uint8).max(initial=0) > 1:
        raise ValueError("an array of flags holds other numbers")
    return flat.reshape(shape)


def unpack_objects(shape: list[int], values: list[Any]) -> Array:
    if type(values) is not list or count_cells(shape) != len(values):
        raise ValueError("an array's shape doesn't match its content")
    return np.fromiter(values, object, len(values)).reshape(shape)


def unpack_sparse(
    is_array: bool, shape: list[int], data: Array, indices: Array, indptr: Array
) -> Sparse:
    """A CSR array or matrix. Compiled code follows its offsets, so all of them are checked."""
    _check_shape(shape)
    n_rows, n_columns = shape
    if not (
        all(isinstance(part, np.ndarray) and part.ndim == 1 for part in (data, indices, indptr))
        and data.dtype.kind in "biuf"
        and data.dtype != np.float16
        and indices.dtype.kind == indptr.dtype.kind == "i"
        and len(indptr) == n_rows + 1
        and indptr[0] == 0
        and indptr[-1] == len(indices) == len(data)
        and (indptr[:-1] <= indptr[1:]).all()
        and (len(indices) == 0 or 0 <= indices.min() <= indices.max() < n_columns)
    ):
        raise ValueError("a sparse matrix's parts don't fit together")
    kind = sparse.csr_array if is_array else sparse.csr_matrix
    return kind((data, indices, indptr), shape=(n_rows, n_columns))


def count_cells(shape: list[int]) -> int:
    _check_shape(shape)
    if 0 in shape and math.prod(shape[: shape.index(0)]) > _MAX_EMPTY_ROWS:
        raise ValueError("an empty array has too many rows")
    return math.prod(shape)


def _check_shape(shape: list[int]) -> None:
    if type(shape) is not list or len(shape) > 32:
        raise ValueError("a shape isn't a short list")
    if not all(type(n) is int and 0 <= n < 2**63 for n in shape):
        raise ValueError("a shape isn't made of sizes")
