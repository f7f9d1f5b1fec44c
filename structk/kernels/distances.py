"""Distances in a kernel's feature space."""

from __future__ import annotations

from typing import Any

import numpy as np

from structk.arrays import Floats
from structk.errors import DataError
from structk.items import count_items
from structk.kernels.base import Kernel, check_kernel
from structk.kernels.gram import check_output, fill_matrix, warn_of_blanks
from structk.kernels.wrappers import require_finite
from structk.threads import count_threads

_ROWS_AT_A_TIME = 256


def kernel_distances(kernel: Kernel, X: Any, Y: Any = None, *, n_jobs: int | None = None) -> Floats:
    """sqrt(K(x, x) + K(y, y) - 2 K(x, y)), for X against Y or against itself.

    The result suits any estimator with `metric="precomputed"`. Raises DataError if a square is
    negative beyond rounding, as it can be under a kernel that isn't positive semi-definite.

    >>> from structk.kernels import Linear
    >>> kernel_distances(Linear(), [[0, 0], [3, 4]])
    array([[0., 5.],
           [5., 0.]])
    """
    check_kernel("kernel", kernel)
    symmetric = Y is None or Y is X
    rows = kernel._items(X)
    columns = rows if symmetric else kernel._items(Y)
    shape, n_threads = (count_items(rows), count_items(columns)), count_threads(n_jobs)
    check_output(shape, np.float64, None)
    if 0 in shape:
        return np.empty(shape)
    index = kernel._index(columns)
    source = index.square if symmetric else index.rows(rows)
    own, others = source.diagonal, index.square.diagonal
    for diagonal in (own, others):
        require_finite(diagonal)
    warn_of_blanks(source.blank, None if symmetric else index.square.blank)
    if exact := index.distances(None if symmetric else rows, near=1e-4 * float(others.max())):
        matrix = fill_matrix(exact[0], symmetric=symmetric, n_threads=n_threads)
        matrix += exact[1][:, None]
    else:
        matrix = fill_matrix(source, symmetric=symmetric, n_threads=n_threads)
        for first in range(0, len(matrix), _ROWS_AT_A_TIME):
            strip = slice(first, first + _ROWS_AT_A_TIME)
            matrix[strip] = _squares(matrix[strip], own[strip], others, first)
    if symmetric:
        np.fill_diagonal(matrix, 0)
    return np.sqrt(matrix, out=matrix)


def _squares(values: Floats, own: Floats, others: Floats, first: int) -> Floats:
    squares = np.add.outer(own, others) - 2 * values
    sizes = np.add.outer(np.abs(own), np.abs(others))
    if (negative := squares < -1e-9 * sizes).any():
        i, j = np.argwhere(negative)[0]
        raise DataError(
            f"the squared distance between items {first + i} and {j} is {squares[i, j]:.3g}; "
            "distances need a positive semi-definite kernel"
        )
    # The root would turn rounding between equal items into a distance of 1e-8.
    return np.where(squares > 2e-15 * sizes, squares, 0.0)
