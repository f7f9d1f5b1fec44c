"""Checks and repairs of Gram matrices."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from structk.arrays import Array, Floats
from structk.checks import check_number
from structk.errors import DataError

_ROWS_AT_A_TIME = 256


@dataclass(frozen=True)
class GramReport:
    """What `check_gram` found. The eigenvalues are those of the matrix's symmetric part."""

    symmetric: bool
    min_eigenvalue: float
    max_eigenvalue: float
    is_psd: bool


def check_gram(K: Any, *, tol: float | None = None) -> GramReport:
    """Whether a square matrix is symmetric and positive semi-definite, in n^3 steps.

    Parameters
    ----------
    K : array of shape (n, n)
    tol : float, optional
        What is put down to rounding, as a share of the largest entry or eigenvalue.
        By default 1e-9, or 1e-6 for float32.

    Examples
    --------
    >>> check_gram([[1, 2], [2, 1]])
    GramReport(symmetric=True, min_eigenvalue=-1.0, max_eigenvalue=3.0, is_psd=False)
    """
    given = _as_matrix(K, square=True)
    if tol is None:
        tol = 1e-6 if given.dtype == np.float32 else 1e-9
    check_number("tol", tol, at_least=0)
    half = given.astype(np.float64) / 2
    symmetric = bool(np.abs(half - half.T).max() <= tol * np.abs(half).max())
    lowest, highest = np.linalg.eigvalsh(half + half.T)[[0, -1]].tolist()
    return GramReport(symmetric, lowest, highest, symmetric and lowest >= -tol * abs(highest))


def nearest_psd(K: Any) -> Floats:
    """The positive semi-definite matrix nearest in Frobenius norm (Higham 1988), in n^3 steps.

    It is the symmetric part of K with its negative eigenvalues set to 0.

    >>> nearest_psd([[1, 2], [2, 1]])
    array([[1.5, 1.5],
           [1.5, 1.5]])
    """
    half = _as_matrix(K, square=True).astype(np.float64) / 2
    matrix: Floats = half + half.T
    values, vectors = np.linalg.eigh(matrix)
    if values[0] >= 0:
        return matrix
    roots = vectors[:, values > 0] * np.sqrt(values[values > 0] / 2)
    half = roots @ roots.T
    return np.asarray(half + half.T)


def normalize_gram(K: Any, row_diag: Any = None, column_diag: Any = None) -> Array:
    """K[i, j] / sqrt(row_diag[i] column_diag[j]), and 0 where either is 0.

    Parameters
    ----------
    K : array
    row_diag, column_diag : arrays, optional
        The values of the row items and of the column items against themselves. Leave out both
        if K compares a collection with itself.

    Examples
    --------
    >>> normalize_gram([[4, 2], [2, 16]])
    array([[1.  , 0.25],
           [0.25, 1.  ]])
    """
    matrix = _as_matrix(K)
    own = row_diag is None and column_diag is None and matrix.shape[0] == matrix.shape[1]
    if own:
        row_diag = column_diag = matrix.diagonal()
    elif row_diag is None or column_diag is None:
        raise DataError(
            "a matrix between two collections needs both row_diag and column_diag: their items' "
            "values against themselves"
        )
    rows = _scales("the diagonal" if own else "row_diag", row_diag, matrix.shape[0])
    columns = _scales("column_diag", column_diag, matrix.shape[1])
    result = np.empty(matrix.shape, matrix.dtype)
    for first in range(0, len(matrix), _ROWS_AT_A_TIME):
        strip = slice(first, first + _ROWS_AT_A_TIME)
        # One product of the two scales keeps a symmetric matrix so to the bit.
        norms = np.outer(rows[strip], columns)
        result[strip] = np.divide(matrix[strip], norms, out=np.zeros_like(norms), where=norms > 0)
    if own:
        np.fill_diagonal(result, rows > 0)
    return result


def _as_matrix(K: Any, square: bool = False) -> Array:
    """A float32 or float64 matrix of finite values."""
    matrix = _numbers("K", K.toarray() if sparse.issparse(K) else K)
    if matrix.ndim != 2 or not matrix.size or (square and matrix.shape[0] != matrix.shape[1]):
        kind = "a square matrix" if square else "a matrix"
        raise DataError(f"K must be {kind} of at least one value, but its shape is {matrix.shape}")
    return matrix


def _numbers(name: str, values: Any) -> Array:
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cUS":
            raise TypeError(f"its type is {array.dtype}")
        array = array if array.dtype == np.float32 else array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must hold real numbers: {error}") from None
    if not (finite := np.isfinite(array)).all():
        where = np.unravel_index(np.argmin(finite), array.shape)
        raise DataError(f"{name}{list(map(int, where))} is {array[where]}; values must be finite")
    return array


def _scales(name: str, values: Any, length: int) -> Floats:
    diagonal = _numbers(name, values).astype(np.float64)
    if diagonal.shape != (length,):
        raise DataError(f"{name} has shape {diagonal.shape}, but K needs {length} values there")
    if (diagonal < 0).any():
        i = int(np.argmax(diagonal < 0))
        raise DataError(
            f"entry {i} of {name} is negative ({diagonal[i]:.3g}), so K can't be normalised; "
            "nearest_psd repairs a square matrix"
        )
    return np.sqrt(diagonal)
