"""How well predicted numbers agree with true ones, in memory that doesn't grow with them."""

from __future__ import annotations

import numpy as np

from structk.arrays import Floats


class Agreement:
    """Running sums over blocks of items. A measure that divides by no spread isn't finite.

    >>> sums = Agreement()
    >>> sums.add(np.array([1.0]), np.array([1.0]))
    >>> sums.add(np.array([3.0]), np.array([2.0]))
    >>> sums.n_equal, sums.mse, sums.r2, sums.squared_correlation
    (1, 0.5, 0.5, 1.0)
    """

    def __init__(self) -> None:
        self.n = self.n_equal = 0
        self._absolute = self._squared = 0.0
        # Of the values less the first pair, so that a large mean doesn't swamp their spread.
        self._first, self._sums, self._products = np.zeros(2), np.zeros(2), np.zeros((2, 2))

    @np.errstate(all="ignore")
    def add(self, truth: Floats, predicted: Floats) -> None:
        pairs = np.column_stack([truth, predicted])
        if not self.n:
            self._first = pairs[0].copy()
        self.n += len(truth)
        self.n_equal += int(np.count_nonzero(truth == predicted))
        self._absolute += float(np.abs(truth - predicted).sum())
        self._squared += float(np.square(truth - predicted).sum())
        pairs = pairs - self._first
        self._sums += pairs.sum(axis=0)
        self._products += pairs.T @ pairs

    @property
    def mae(self) -> float:
        return self._absolute / self.n

    @property
    def mse(self) -> float:
        return self._squared / self.n

    @property
    @np.errstate(all="ignore")
    def r2(self) -> float:
        return float(1 - self._squared / self._scatter()[0, 0])

    @property
    @np.errstate(all="ignore")
    def squared_correlation(self) -> float:
        scatter = self._scatter()
        return float(scatter[0, 1] ** 2 / (scatter[0, 0] * scatter[1, 1]))

    def _scatter(self) -> Floats:
        return self._products - np.outer(self._sums, self._sums) / self.n
