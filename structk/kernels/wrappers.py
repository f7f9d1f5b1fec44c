"""Indexes made of other indexes, so that the algebra is written once for all kernels."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from structk._ext.algebra import Combined, Mapped
from structk._ext.rows import RowSource
from structk.arrays import Floats, Integers, Items, Sparse
from structk.errors import ItemError, UnsupportedError
from structk.kernels.index import Distances, Features, Index, Scorer, Shares


class MappedIndex(Index):
    """An element-wise function of another index, given as a function of its row sources."""

    def __init__(self, base: Index, wrap: Callable[[RowSource], RowSource]) -> None:
        self.base, self.wrap, self.square = base, wrap, wrap(base.square)

    def rows(self, items: Items) -> RowSource:
        return self.wrap(self.base.rows(items))


class RescaledIndex(Index):
    """s(x) K(x, y) s(y), where a subclass says how s follows from K(x, x)."""

    def __init__(self, base: Index) -> None:
        self.base = base
        self.scales = self.rescale(base.square.diagonal)[0]
        self.square = self.wrap(base.square, self.scales)

    def rescale(self, diagonal: Floats) -> tuple[Floats, Floats]:
        """Each item's factor s, and its new value against itself."""
        raise NotImplementedError

    def wrap(self, source: RowSource, column_scales: Floats) -> RowSource:
        scales, diagonal = self.rescale(source.diagonal)
        return Mapped(source, "scale", diagonal, scales, column_scales)

    def rows(self, items: Items) -> RowSource:
        return self.wrap(self.base.rows(items), self.scales)

    def fold(self, coefficients: Sparse) -> Scorer:
        scorer = self.base.fold(sparse.csr_array(coefficients.multiply(self.scales)))
        return lambda items: self.wrap(scorer(items), np.ones(coefficients.shape[0]))

    def features(self, items: Items | None = None) -> Features:
        matrix, diagonal, partial = self.base.features(items)
        scales, diagonal = self.rescale(diagonal)
        values = matrix.data * np.repeat(scales, np.diff(matrix.indptr))
        arrays = values, matrix.indices.copy(), matrix.indptr
        return Features(sparse.csr_array(arrays, shape=matrix.shape), diagonal, partial)

    def feature_names(self, numbers: Integers) -> list[str]:
        return self.base.feature_names(numbers)

    def top_features(self, coefficients: Floats, n: int) -> list[tuple[str, float]]:
        return self.base.top_features(coefficients * self.scales, n)

    def attribute(self, item: Any, coefficients: Floats) -> Shares:
        return self.rescale_shares(self.base.attribute(item, coefficients * self.scales))

    def attribute_features(self, item: Any, weights: Floats) -> Shares:
        return self.rescale_shares(self.base.attribute_features(item, weights))

    def rescale_shares(self, shares: Shares) -> Shares:
        scale, diagonal = self.rescale(np.array([shares.diagonal]))
        return Shares(shares.values * scale[0], shares.labels, float(diagonal[0]))


class ScaledIndex(RescaledIndex):
    """factor K(x, y)."""

    def __init__(self, base: Index, factor: float) -> None:
        self.factor = factor
        super().__init__(base)

    def rescale(self, diagonal: Floats) -> tuple[Floats, Floats]:
        with np.errstate(over="ignore"):
            return np.full(len(diagonal), np.sqrt(self.factor)), diagonal * self.factor

    def wrap(self, source: RowSource, column_scales: Floats) -> RowSource:
        # Between items, one exact product instead of two square roots.
        if column_scales is self.scales:
            return Mapped(source, "power", self.rescale(source.diagonal)[1], slope=self.factor)
        return super().wrap(source, column_scales)

    def distances(self, items: Items | None, near: float) -> Distances:
        squares, beyond = self.base.distances(items, near / (self.factor or 1))
        return Distances(self.wrap(squares, self.scales), self.factor * beyond)


class NormalizedIndex(RescaledIndex):
    """K(x, y) / sqrt(K(x, x) K(y, y)), and 0 for an item without features."""

    def rescale(self, diagonal: Floats) -> tuple[Floats, Floats]:
        require_finite(diagonal, "scale the data or the kernel down")
        if (diagonal < 0).any():
            i = int(np.argmax(diagonal < 0))
            raise ItemError(
                i,
                f"its value against itself is negative ({diagonal[i]:.3g}), so it can't be "
                "normalised; use a positive semi-definite kernel, or don't normalise",
            )
        present = diagonal > 0
        return present / np.sqrt(np.where(present, diagonal, 1)), present.astype(np.float64)

    def wrap(self, source: RowSource, column_scales: Floats) -> RowSource:
        return _mark_blank(super().wrap(source, column_scales))


class CheckedIndex(RescaledIndex):
    """K(x, y) as it is, once overflows are refused and items without features noted."""

    def __init__(self, base: Index, advice: str) -> None:
        self.advice = advice
        super().__init__(base)

    def rescale(self, diagonal: Floats) -> tuple[Floats, Floats]:
        require_finite(diagonal, self.advice)
        return np.ones(len(diagonal)), diagonal

    def wrap(self, source: RowSource, column_scales: Floats) -> RowSource:
        require_finite(source.diagonal, self.advice)
        return _mark_blank(source)


def _mark_blank(source: RowSource) -> RowSource:
    source.blank = np.union1d(source.blank, np.flatnonzero(source.diagonal == 0))
    return source


def require_finite(
    diagonal: Floats, advice: str = "normalise the kernel, or scale the data down"
) -> None:
    if not np.isfinite(diagonal).all():
        position = int(np.argmin(np.isfinite(diagonal)))
        raise ItemError(position, f"its value against itself overflows; {advice}")


class ProductIndex(Index):
    def __init__(self, left: Index, right: Index) -> None:
        self.left, self.right = left, right
        self.square = Combined(left.square, right.square, multiply=True)

    def rows(self, items: Items) -> RowSource:
        return Combined(self.left.rows(items), self.right.rows(items), multiply=True)


class SumIndex(Index):
    def __init__(self, left: Index, right: Index) -> None:
        self.left, self.right = left, right
        self.square = Combined(left.square, right.square)

    def rows(self, items: Items) -> RowSource:
        return Combined(self.left.rows(items), self.right.rows(items))

    def fold(self, coefficients: Sparse) -> Scorer:
        left, right = self.left.fold(coefficients), self.right.fold(coefficients)
        return lambda items: Combined(left(items), right(items))

    def distances(self, items: Items | None, near: float) -> Distances:
        left, right = self.left.distances(items, near), self.right.distances(items, near)
        return Distances(Combined(left.squares, right.squares), left.beyond + right.beyond)

    def features(self, items: Items | None = None) -> Features:
        left, right = self.left.features(items), self.right.features(items)
        matrix = sparse.hstack([left.matrix, right.matrix], format="csr")
        return Features(matrix, left.diagonal + right.diagonal, left.partial | right.partial)

    @cached_property
    def n_left(self) -> int:
        return int(self.left.features().matrix.shape[1])

    def feature_names(self, numbers: Integers) -> list[str]:
        width = self.n_left
        left = iter(self.left.feature_names(numbers[numbers < width]))
        right = iter(self.right.feature_names(numbers[numbers >= width] - width))
        return [next(left if number < width else right) for number in numbers]

    def top_features(self, coefficients: Floats, n: int) -> list[tuple[str, float]]:
        both = self.left.top_features(coefficients, n) + self.right.top_features(coefficients, n)
        return sorted(both, key=lambda feature: -feature[1])[:n]

    def attribute(self, item: Any, coefficients: Floats) -> Shares:
        left = self.left.attribute(item, coefficients)
        return _add_shares(left, self.right.attribute(item, coefficients))

    def attribute_features(self, item: Any, weights: Floats) -> Shares:
        left = self.left.attribute_features(item, weights[: self.n_left])
        return _add_shares(left, self.right.attribute_features(item, weights[self.n_left :]))


def _add_shares(left: Shares, right: Shares) -> Shares:
    if list(left.labels) != list(right.labels):
        raise UnsupportedError("the kernels of this sum split an item into different parts")
    return Shares(left.values + right.values, left.labels, left.diagonal + right.diagonal)


class GaussianIndex(Index):
    """exp(-gamma d(x, y)^2), with d the distance in another index's feature space."""

    #: K(x,x) + K(y,y) - 2 K(x,y) cancels; past this exponent it would cost more than 1e-13.
    FAR = 500.0

    def __init__(self, base: Index, gamma: float) -> None:
        self.base, self.gamma = base, gamma
        self.far = gamma * float(base.square.diagonal.max(initial=0)) > self.FAR
        self.square = self.rows(None)

    def rows(self, items: Items | None) -> RowSource:
        if self.far:
            source, beyond = self.base.distances(items, near=746 / self.gamma)
            ones = np.ones(source.n_rows)
            return Mapped(source, "gaussian", ones, -self.gamma * beyond, slope=-self.gamma)
        source = self.base.square if items is None else self.base.rows(items)
        terms = -self.gamma * source.diagonal, -self.gamma * self.base.square.diagonal
        return Mapped(source, "gaussian", np.ones(source.n_rows), *terms, slope=2 * self.gamma)
