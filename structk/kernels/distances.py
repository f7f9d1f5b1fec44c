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
    rows, columns = kernel._sides(X, Y)
    symmetric = Y is None or Y is X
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
    squares, beyond = index.distances(None if symmetric else rows, 1e-4 * float(others.max()))
    matrix: Floats = fill_matrix(squares, symmetric=symmetric, n_threads=n_threads)
    matrix += beyond[:, None]
    for i in np.flatnonzero(matrix.min(axis=1) < 0):
        j = np.argmin(room := matrix[i] + 1e-9 * (abs(own[i]) + np.abs(others)))
        if room[j] < 0:
            raise DataError(
                f"the squared distance between items {i} and {j} is {matrix[i, j]:.3g}; "
                "distances need a positive semi-definite kernel"
            )
        matrix[i].clip(min=0, out=matrix[i])
    return np.sqrt(matrix, out=matrix)
