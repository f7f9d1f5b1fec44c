"""Turns an estimator's X and kernel into what the machines take."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Number
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import validate_data

from structk.arrays import Floats, Items
from structk.checks import check_choice
from structk.errors import DataError
from structk.items import count_items
from structk.kernels.base import Kernel
from structk.kernels.vector_index import as_vectors, scale_gamma
from structk.kernels.vectors import RBF, Linear, Polynomial, Sigmoid
from structk.machines.precomputed import as_matrix

KERNEL_NAMES = ("linear", "poly", "rbf", "sigmoid", "precomputed")


def is_precomputed(kernel: object) -> bool:
    return isinstance(kernel, str) and kernel == "precomputed"


def takes_vectors(kernel: object) -> bool:
    return (
        kernel._structure == "vector" if isinstance(kernel, Kernel) else not is_precomputed(kernel)
    )


@contextmanager
def as_data_errors() -> Iterator[None]:
    """scikit-learn's complaints about data, as DataError."""
    try:
        yield
    except DataError:
        raise
    except ValueError as error:
        raise DataError(str(error).partition("\n")[0] + _last_hint(str(error))) from None


def _last_hint(message: str) -> str:
    # Between its first line and its last, a message may print the whole array.
    lines = message.strip().splitlines()
    if len(lines) > 1 and lines[0].startswith("The feature names"):
        return "\n" + message.partition("\n")[2]
    return f" {lines[-1]}" if len(lines) > 1 and "Reshape" in lines[-1] else ""


def read_items(estimator: Any, kernel: object, X: Any, *, reset: bool) -> Items:
    """X as `kernel` takes it. For matrices, the estimator's `n_features_in_` is set or checked."""
    if not isinstance(kernel, Kernel) and not (isinstance(kernel, str) and kernel in KERNEL_NAMES):
        hint = "; wrap a function of two items in Pairwise" if callable(kernel) else ""
        raise ValueError(
            f"kernel must be a kernel object, such as Spectrum(), or one of "
            f"{', '.join(map(repr, KERNEL_NAMES))}, not {kernel!r}{hint}"
        )
    if reset:
        for stale in ("n_features_in_", "feature_names_in_"):
            vars(estimator).pop(stale, None)
    if is_precomputed(kernel):
        ready = isinstance(X, np.ndarray) and X.ndim == 2 and X.size and X.dtype.kind == "f"
        if not (ready or hasattr(X, "chunks")):  # neither is to be copied into memory
            X = _validated(estimator, X, reset, dtype=[np.float64, np.float32])
        matrix = as_matrix(X)
        if reset:
            estimator.n_features_in_ = matrix.shape[1]
        return matrix
    if takes_vectors(kernel):
        return _read_vectors(
            estimator, kernel if isinstance(kernel, Kernel) else Linear(), X, reset
        )
    assert isinstance(kernel, Kernel)
    if count_items(items := kernel._items(X)) == 0:
        raise DataError("X has no items; at least 1 is needed")
    return items


def _read_vectors(estimator: Any, kernel: Kernel, X: Any, reset: bool) -> Items:
    items = kernel._items(X)
    if sparse.issparse(items) and not reset:
        return as_vectors(items)  # of any width, as files leave out trailing zeros
    if isinstance(items, list):
        if items and isinstance(items[0], Mapping):
            return items
        # A flat list of numbers is left to scikit-learn, whose message for it people know.
        X = as_vectors(items) if items and not isinstance(items[0], Number) else np.array(items)
    return as_vectors(_validated(estimator, X, reset, dtype=np.float64, order="C"))


def _validated(estimator: Any, X: Any, reset: bool, **options: Any) -> Any:
    with as_data_errors():
        return validate_data(
            estimator, X, reset=reset, accept_sparse="csr", ensure_all_finite=False, **options
        )


def resolve_kernel(estimator: Any, items: Items, weights: Floats | None = None) -> Kernel | None:
    """A private copy of the estimator's kernel, or None if precomputed.

    A name has scikit-learn's meaning. gamma="scale" looks at the items of non-zero weight alone.
    """
    kernel = estimator.kernel
    if isinstance(kernel, Kernel):
        return kernel._self_contained()
    if kernel in ("precomputed", "linear"):
        return Linear() if kernel == "linear" else None
    gamma, coef0 = getattr(estimator, "gamma", "scale"), getattr(estimator, "coef0", 0.0)
    if isinstance(gamma, str):
        check_choice("gamma", gamma, ["scale", "auto"])
        if isinstance(items, list):
            raise ValueError("for mappings from feature to value, give gamma as a number")
        counted = items if weights is None or weights.all() else items[np.flatnonzero(weights)]
        gamma = scale_gamma(counted) if gamma == "scale" else 1 / items.shape[1]
    if kernel == "poly":
        return Polynomial(getattr(estimator, "degree", 3), gamma=gamma, coef0=coef0)
    return RBF(gamma) if kernel == "rbf" else Sigmoid(gamma, coef0=coef0)
