"""The kernels on vectors. All but Linear also work in another kernel's feature space."""

from __future__ import annotations

from dataclasses import KW_ONLY

import numpy as np

from structk._ext.algebra import Mapped
from structk._ext.rows import RowSource
from structk.arrays import Items
from structk.checks import check_integer, check_number
from structk.kernels.base import Kernel, check_kernel
from structk.kernels.index import Index
from structk.kernels.vector_index import VectorIndex
from structk.kernels.wrappers import GaussianIndex, MappedIndex


class Linear(Kernel):
    """The dot product x . y, of dense or sparse vectors, or of mappings from feature to value.

    >>> Linear()([[1, 2], [3, 0]])
    array([[5., 3.],
           [3., 9.]])
    """

    _structure = "vector"

    def _index(self, items: Items) -> Index:
        return VectorIndex(items)


class OverKernel(Kernel):
    """A function of the products in `base`'s feature space, or of plain ones if that is None."""

    def _kernels(self) -> list[Kernel]:
        return super()._kernels() or [Linear()]

    def _check(self) -> None:
        if (base := self.get_params(deep=False)["base"]) is not None:
            check_kernel("base", base)

    def _base_index(self, items: Items) -> Index:
        return self._kernels()[0]._index(items)


class Polynomial(OverKernel):
    """(gamma x . y + coef0)^degree; with `base`, its value takes the place of x . y.

    >>> Polynomial(degree=2)([[1, 2]])
    array([[36.]])
    """

    degree: int = 3
    _: KW_ONLY
    gamma: float = 1.0
    coef0: float = 1.0
    base: Kernel | None = None

    def _check(self) -> None:
        super()._check()
        check_integer("degree", self.degree, 0, 10_000)
        check_number("gamma", self.gamma, at_least=0)
        check_number("coef0", self.coef0)

    @property
    def is_psd(self) -> bool:
        return bool(self.coef0 >= 0) and super().is_psd

    def _index(self, items: Items) -> Index:
        gamma, coef0, degree = float(self.gamma), float(self.coef0), int(self.degree)

        def wrap(source: RowSource) -> RowSource:
            with np.errstate(over="ignore", invalid="ignore"):
                diagonal = (gamma * source.diagonal + coef0) ** degree
            return Mapped(source, "power", diagonal, slope=gamma, offset=coef0, degree=degree)

        return MappedIndex(self._base_index(items), wrap)


class RBF(OverKernel):
    """exp(-gamma |x - y|^2); with `base`, the distance is the one in its feature space.

    >>> RBF(0.5)([[0, 0]], [[1, 1]]).round(4)
    array([[0.3679]])
    """

    gamma: float = 1.0
    _: KW_ONLY
    base: Kernel | None = None

    def _check(self) -> None:
        super()._check()
        check_number("gamma", self.gamma, at_least=0)

    def _index(self, items: Items) -> Index:
        return GaussianIndex(self._base_index(items), float(self.gamma))


class Sigmoid(OverKernel):
    """tanh(gamma x . y + coef0), which need not be positive semi-definite.

    >>> Sigmoid(0.1)([[1, 2]]).round(4)
    array([[0.4621]])
    """

    gamma: float = 1.0
    _: KW_ONLY
    coef0: float = 0.0
    base: Kernel | None = None

    def _check(self) -> None:
        super()._check()
        check_number("gamma", self.gamma, at_least=0)
        check_number("coef0", self.coef0)

    @property
    def is_psd(self) -> bool:
        return False

    def _index(self, items: Items) -> Index:
        gamma, coef0 = float(self.gamma), float(self.coef0)

        def wrap(source: RowSource) -> RowSource:
            diagonal = np.tanh(gamma * source.diagonal + coef0)
            return Mapped(source, "sigmoid", diagonal, slope=gamma, offset=coef0)

        return MappedIndex(self._base_index(items), wrap)
