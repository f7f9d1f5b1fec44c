"""Reads what comes with the items: their classes, targets and weights."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from structk.arrays import Array, Floats, Integers
from structk.checks import check_number
from structk.errors import DataError, ItemError
from structk.items import is_missing
from structk.learners.inputs import as_data_errors
from structk.machines.multiclass import weigh_classes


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


def refuse_weights(sample_weight: Any) -> None:
    """For a score without weights, to which a scikit-learn pipeline passes None all the same."""
    if sample_weight is not None:
        raise ValueError("this estimator's score takes no weights; leave sample_weight out")


def read_column(y: Any, n_items: int, name: str = "y") -> Array:
    """y as one value for each item, none of them missing."""
    if y is None:
        raise DataError("this estimator requires y to be passed, but the target y is None")
    try:
        with as_data_errors():
            column: Array = column_or_1d(y, warn=True)
    except DataError as error:
        raise DataError(str(error).replace("y should", f"{name} should")) from None
    if len(column) != n_items:
        raise DataError(
            f"X has {n_items} items, but {name} has {len(column)}; they must be as many"
        )
    missing = np.zeros(n_items, dtype=bool)
    if column.dtype.kind == "f":
        missing = ~np.isfinite(column)
    elif column.dtype.kind == "U" and isinstance(y, list | tuple):  # where NaN became "nan"
        missing = np.array([is_missing(value) for value in y])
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
