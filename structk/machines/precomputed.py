"""A matrix from elsewhere in the place of a kernel."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse

from structk._ext.matrix import Stored
from structk._ext.rows import RowSource
from structk.arrays import Array
from structk.errors import DataError, ItemError, warn
from structk.gramstore import copy_to_map


def as_matrix(X: Any) -> Array:
    """A finite float32 or float64 matrix. One that is so already is not copied.

    A Zarr array, or another that lies in chunks, is copied to a memory map.
    """
    if hasattr(X, "chunks"):
        X = copy_to_map(X)
    if sparse.issparse(X):
        raise DataError("a precomputed kernel matrix can't be sparse; pass X.toarray()")
    try:
        matrix = np.asarray(X)
        if matrix.dtype not in (np.float32, np.float64) or not matrix.flags.aligned:
            matrix = matrix.astype(
                np.float64, casting="unsafe" if matrix.dtype == "O" else "same_kind"
            )
    except (TypeError, ValueError):
        raise DataError(
            "a precomputed kernel must be a matrix of real numbers; for other items, "
            "pass a kernel such as Spectrum()"
        ) from None
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise DataError(f"a precomputed kernel must be a matrix, but has shape {matrix.shape}")
    height = max(1, 2**18 // matrix.shape[1])
    for first in range(0, len(matrix), height):
        finite = np.isfinite(matrix[first : first + height])
        if not finite.all():
            row, column = np.argwhere(~finite)[0]
            kind = "NaN" if np.isnan(matrix[first + row, column]) else "infinity"
            raise ItemError(first + row, f"its row contains {kind}, in column {column}")
    return matrix


def square_source(matrix: Array) -> RowSource:
    """The training items against themselves."""
    n, width = matrix.shape
    if n != width:
        raise DataError(
            f"a precomputed kernel must be a square matrix, of the training items against "
            f"themselves, but has shape {matrix.shape}"
        )
    sample = np.unique(np.linspace(0, n - 1, 40).astype(np.intp))
    block = matrix[np.ix_(sample, sample)]
    if np.abs(block / 2 - block.T / 2).max() > 1e-4 * np.abs(block).max():
        warn("the precomputed matrix isn't symmetric; rows and columns must be the same items")
    return Stored(matrix)


def query_source(matrix: Array, n_train: int, columns: Array) -> RowSource:
    """Test items against some of the training items."""
    if matrix.shape[1] != n_train:
        hint = "; this looks like its transpose" if matrix.shape[0] == n_train else ""
        raise DataError(
            f"X has {matrix.shape[1]} features, but structk is expecting {n_train} features as "
            f"input: a precomputed matrix needs a column for each training item{hint}"
        )
    return Stored(matrix, np.full(len(matrix), np.nan), columns=columns.astype(np.intp))
