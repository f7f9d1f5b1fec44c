"""The labels and scores that a picture is given."""

from __future__ import annotations

from typing import Any

import numpy as np

from structk.arrays import Array, Floats, Integers
from structk.errors import DataError, ItemError


def read_labels(y: Any, n_items: int) -> tuple[Array, Array, Integers]:
    """y as an array, its sorted distinct values, and each item's place among those."""
    column = np.asarray(y)
    if column.shape != (n_items,):
        raise DataError(
            f"expected a label for each of {n_items} items, but y has shape {column.shape}"
        )
    if column.dtype.kind == "O":
        missing = np.array([label is None for label in column])
        if all(isinstance(label, int | float) for label in column):
            column = np.array(column.tolist())
    if column.dtype.kind == "f":
        missing = ~np.isfinite(column)
    if column.dtype.kind in "fO" and missing.any():
        raise ItemError(int(missing.argmax()), "its label is missing; leave the item out")
    try:
        classes, places = np.unique(column, return_inverse=True)
    except TypeError:
        raise DataError("y mixes labels of different types; make them all text") from None
    return column, classes, places


def read_numbers(name: str, values: Any) -> Floats:
    try:
        numbers = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise DataError(f"{name} must be numbers") from None
    if numbers.ndim not in (1, 2) or numbers.size == 0:
        raise DataError(
            f"{name} must be a list or a table of numbers, not of shape {numbers.shape}"
        )
    return numbers
