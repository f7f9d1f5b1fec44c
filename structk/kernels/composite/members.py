"""Hands the fields, members or parts of the user's items to the kernel that compares them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from structk._ext.rows import RowSource
from structk.arrays import Floats, Integers, Items, Sparse
from structk.errors import DataError, ItemError
from structk.items import is_missing
from structk.kernels.base import Kernel
from structk.kernels.index import Distances, Features, Index, Scorer, Shares

Answer = TypeVar("Answer")


def items_for(kernel: Kernel, values: list[Any]) -> Items:
    """The values as the kernel takes them. To a vector kernel, a number is a vector of one."""
    if kernel._structure != "vector":
        return values
    for position, value in enumerate(values):
        if is_missing(value):
            raise ItemError(
                position, "it is missing (NaN or None); remove the item, or impute the value"
            )
    if all(isinstance(value, Real | np.bool_) for value in values):
        return np.array(values, dtype=np.float64).reshape(-1, 1)
    return values


@contextmanager
def blaming(what: str, origin: Callable[[int], tuple[int, str]] | None = None) -> Iterator[None]:
    """Makes errors about values speak of the user's items.

    `origin` gives a value's item and its name there. Without it, value i is `what` of item i.
    """
    try:
        yield
    except ItemError as error:
        position, name = origin(error.position) if origin else (error.position, what)
        raise ItemError(position, f"{name}: {error.problem}") from None
    except DataError as error:
        raise DataError(f"{what}: {error}") from None


class MemberIndex(Index):
    """A kernel on one thing picked from each item, with all that its own index offers."""

    def __init__(
        self, kernel: Kernel, items: Items, pick: Callable[[Items], list[Any]], what: str, tag: str
    ) -> None:
        self.kernel, self.pick, self.what, self.tag = kernel, pick, what, tag
        self.base: Index = self.ask(kernel._index, items)
        self.square = self.base.square

    def ask(self, question: Callable[[Items], Answer], items: Items | None) -> Answer:
        values = None if items is None else self.pick(items)
        with blaming(self.what):
            return question(None if values is None else items_for(self.kernel, values))

    def rows(self, items: Items) -> RowSource:
        return self.ask(self.base.rows, items)

    def fold(self, coefficients: Sparse) -> Scorer:
        scorer = self.base.fold(coefficients)
        return lambda items: self.ask(scorer, items)

    def distances(self, items: Items | None, near: float) -> Distances:
        return self.ask(lambda values: self.base.distances(values, near), items)

    def features(self, items: Items | None = None) -> Features:
        return self.ask(self.base.features, items)

    def feature_names(self, numbers: Integers) -> list[str]:
        return [f"{self.tag}: {name}" for name in self.base.feature_names(numbers)]

    def top_features(self, coefficients: Floats, n: int) -> list[tuple[str, float]]:
        best = self.base.top_features(coefficients, n)
        return [(f"{self.tag}: {name}", weight) for name, weight in best]

    def attribute(self, item: Any, coefficients: Floats) -> Shares:
        return self.ask(lambda one: self.base.attribute(one[0], coefficients), [item])

    def attribute_features(self, item: Any, weights: Floats) -> Shares:
        return self.ask(lambda one: self.base.attribute_features(one[0], weights), [item])
