"""A user's own function of two items."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from structk._ext.rows import Computed, RowSource
from structk.arrays import Items
from structk.errors import DataError, ItemError
from structk.items import as_list
from structk.kernels.base import Kernel
from structk.kernels.index import Index


class Pairwise(Kernel):
    """function(x, y), called in Python for each pair of items.

    The function must be symmetric, since one triangle of a Gram matrix stands for both.
    Nothing makes it positive semi-definite; `check_gram` tells whether it is on your data.

    Parameters
    ----------
    function : callable
        Takes two items, and returns a finite number.

    Examples
    --------
    >>> def shared_letters(a, b):
    ...     return len(set(a) & set(b))
    >>> Pairwise(shared_letters)(["tree", "street"])
    array([[3., 3.],
           [3., 4.]])
    """

    function: Callable[[Any, Any], float]

    def _check(self) -> None:
        if isinstance(self.function, Kernel):
            raise ValueError(f"{self.function!r} is a kernel already; use it without Pairwise")
        if not callable(self.function):
            raise ValueError(f"function must be a function of two items, not {self.function!r}")

    @property
    def is_psd(self) -> bool:
        return False

    def _index(self, items: Items) -> Index:
        return FunctionIndex(self.function, items)


class FunctionIndex(Index):
    def __init__(self, function: Callable[[Any, Any], float], items: Items) -> None:
        self.function, self.items = function, as_list(items)
        self.square = self.rows(self.items)

    def value(self, x: Any, y: Any) -> float:
        value = self.function(x, y)
        if (type(value) is float or isinstance(value, Real | np.bool_)) and math.isfinite(value):
            return value
        shown = map(reprlib.repr, (value, x, y))
        raise DataError(
            "the function returned {} for {} and {}; it must return a finite number".format(*shown)
        )

    def rows(self, items: Items) -> RowSource:
        queries, columns, value = as_list(items), self.items, self.value
        diagonal = np.empty(len(queries))
        for position, x in enumerate(queries):
            try:
                diagonal[position] = value(x, x)
            except DataError as error:
                raise ItemError(position, str(error)) from None

        def row(i: int, start: int, stop: int) -> list[float]:
            return [value(queries[i], y) for y in columns[start:stop]]

        return Computed(row, diagonal, len(columns))
