"""What a kernel makes of a collection: an index, which answers a row at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from structk._ext.algebra import Mapped, Weighted
from structk._ext.rows import Computed, RowSource
from structk.arrays import Array, Floats, Integers, Items, Sparse
from structk.errors import UnsupportedError

#: Turns query items into a source with a column for each machine.
Scorer = Callable[[Items], RowSource]


def zero_rows(diagonal: Floats, n_columns: int) -> RowSource:
    """Items that match none of the columns."""
    return Computed(lambda _, start, stop: np.zeros(stop - start), diagonal, n_columns)


class Features(NamedTuple):
    """Explicit features in the index's numbering, and each item's value against itself.

    Features that only a query has are left out of `matrix`, but count in `diagonal`.
    `partial` says which items may have such features.
    """

    matrix: Sparse
    diagonal: Floats
    partial: Array | bool = True


class Distances(NamedTuple):
    """Squared distances in feature space, once `beyond[i]` is added to row i."""

    squares: RowSource
    beyond: Floats


class Shares(NamedTuple):
    """A score split over one item's positions or nodes, and the item's value against itself."""

    values: Floats
    labels: Sequence[Any]
    diagonal: float


class Index:
    """A collection, prepared for one kernel. It never changes, and any thread may use it.

    A subclass sets `square` and gives `rows`. The other methods are optional offers.
    """

    #: The indexed items against themselves.
    square: RowSource

    def rows(self, items: Items) -> RowSource:
        """The given items against the indexed ones."""
        raise NotImplementedError

    def fold(self, coefficients: Sparse) -> Scorer:
        """A scorer of sum_j coefficients[m, j] K(x, item j), for each machine m."""
        return lambda items: Weighted(self.rows(items), coefficients)

    def distances(self, items: Items | None, near: float) -> Distances:
        """The given items, or the indexed ones, against the indexed ones.

        These come from the kernel's values, which cancel far from the origin. An index that can
        do better makes them exact below `near`.
        """
        source = self.square if items is None else self.rows(items)
        zeros = np.zeros(source.n_rows)
        squares = Mapped(source, "distance", zeros, source.diagonal, self.square.diagonal)
        return Distances(squares, zeros)

    def features(self, items: Items | None = None) -> Features:
        """The explicit features of the given items, or of the indexed ones."""
        raise UnsupportedError("this kernel has no explicit features")

    def feature_names(self, numbers: Integers) -> list[str]:
        """What the given columns of `features` stand for, readably."""
        raise UnsupportedError("this kernel has no explicit features")

    def top_features(self, coefficients: Floats, n: int) -> list[tuple[str, float]]:
        """The n features of greatest weight in sum_j coefficients[j] K(., item j)."""
        return self.heaviest(self.features().matrix.T @ coefficients, n)

    def heaviest(self, weights: Floats, n: int) -> list[tuple[str, float]]:
        """Given a weight for each column of `features`, the greatest n, with their names."""
        best = np.argsort(-weights, kind="stable")[:n]
        return list(zip(self.feature_names(best), weights[best].tolist(), strict=True))

    def attribute(self, item: Any, coefficients: Floats) -> Shares:
        """sum_j coefficients[j] K(item, item j), split over the item's parts."""
        raise UnsupportedError("this kernel's score can't be split over the parts of an item")

    def attribute_features(self, item: Any, weights: Floats) -> Shares:
        """The item's explicit features times their weights, split over its parts."""
        raise UnsupportedError("this kernel's features can't be split over the parts of an item")
