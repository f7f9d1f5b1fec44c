"""Turns what users pass to an estimator into what the machines take."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Number
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d, validate_data

from structk.arrays import Array, Floats, Integers, Items
from structk.checks import check_choice, check_number
from structk.errors import DataError, ItemError
from structk.items import count_items, is_missing
from structk.kernels.base import Kernel
from structk.kernels.vector_index import as_vectors, scale_gamma
from structk.kernels.vectors import RBF, Linear, Polynomial, Sigmoid
from structk.machines.multiclass import weigh_classes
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


def read_weights(sample_weight: Any, n_items: int) -> Floats:
    if sample_weight is None:
        return np.ones(n_items)
    with as_data_errors():
        weights = np.array(np.asarray(sample_weight), dtype=np.float64)
    weights = np.full(n_items, weights) if weights.ndim == 0 else weights
    if weights.shape != (n_items,):
        raise DataError(f"sample_weight has shape {weights.shape}, but X has {n_items} items")
    if not (valid := np.isfinite(weights) & (weights >= 0)).all():
        position = int(np.argmin(valid))
        raise ItemError(position, f"its weight is {weights[position]}; it must be finite and >= 0")
    if not weights.any():
        raise DataError("every sample weight is zero; at least one must be positive")
    return weights


def read_column(y: Any, n_items: int, name: str = "y") -> Array:
    """y as one value for each item, none of them missing."""
    if y is None:
        raise DataError("this estimator requires y to be passed, but the target y is None")
    with as_data_errors():
        column: Array = column_or_1d(y, warn=True)
    if len(column) != n_items:
        raise DataError(
            f"X has {n_items} items, but {name} has {len(column)}; they must be as many"
        )
    missing = np.zeros(n_items, dtype=bool)
    if column.dtype.kind == "f":
        missing = ~np.isfinite(column)
    elif column.dtype.kind == "O":
        missing = np.array([is_missing(value) or value in (np.inf, -np.inf) for value in column])
    if missing.any():
        value = column[position := int(missing.argmax())]
        shown = {"nan": "NaN", "inf": "infinity", "-inf": "-infinity"}.get(str(value), value)
        raise ItemError(position, f"its {name} is {shown}; remove the item, or give it a value")
    return column


def read_targets(y: Any, n_items: int) -> Floats:
    """y as real numbers."""
    column = read_column(y, n_items)
    try:
        return read_column(column.astype(np.float64), n_items)
    except DataError:
        raise
    except (TypeError, ValueError) as error:
        raise DataError(f"y must be numbers; read a table with numeric=True: {error}") from None


def read_classes(y: Any, weights: Floats, class_weight: Any = None) -> tuple[Array, Integers]:
    """The sorted classes that carry any weight, and each item's place among them.

    An item of another class is given place 0. Its weight is 0, or is set to 0 here if
    `class_weight` gives its class none.
    """
    column = read_column(y, len(weights))
    try:
        classes, places = np.unique(column, return_inverse=True)
    except TypeError:
        raise DataError("y mixes labels of different types; make them all text") from None
    if classes.dtype.kind not in "biuUS" and not all(isinstance(c, str) for c in classes):
        with as_data_errors():
            check_classification_targets(column)
    if isinstance(class_weight, Mapping):
        weights *= np.array([class_weight.get(name) != 0 for name in classes.tolist()])[places]
    kept = np.bincount(places, weights) > 0
    if not kept.any():
        raise ValueError("class_weight must leave two or more classes with a positive weight")
    if kept.sum() < 2:
        among = "" if kept.all() else " among the items of non-zero weight"
        raise DataError(
            f"y has only one class{among}, {classes[kept].tolist()[0]!r}; classifying needs two "
            "or more"
        )
    return classes[kept], np.where(kept, np.cumsum(kept) - 1, 0)[places]


def read_class_weight(
    class_weight: Any, classes: Array, labels: Integers, weights: Floats
) -> Floats:
    """Each class's factor on C."""
    if not isinstance(class_weight, Mapping):
        if not (
            class_weight is None or (isinstance(class_weight, str) and class_weight == "balanced")
        ):
            raise ValueError(
                f"class_weight must be None, 'balanced' or a dict of classes, not {class_weight!r}"
            )
        return weigh_classes(labels, weights, class_weight)
    names = classes.tolist()
    for name, factor in class_weight.items():
        check_number(f"the weight of class {name!r}", factor, at_least=0)
    # A fold may lack a class. A stray name is only a mistake if some class went without.
    stray = [name for name, factor in class_weight.items() if factor and name not in names]
    if stray and not set(names) <= set(class_weight):
        raise ValueError(f"class_weight names {stray[0]!r}, but the classes are {names}")
    return np.array([class_weight.get(name, 1.0) for name in names], dtype=np.float64)
