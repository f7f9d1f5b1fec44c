"""The base of all kernels, and the kernels that its operators make."""

from __future__ import annotations

import operator
from dataclasses import field
from functools import reduce
from typing import Any, ClassVar

import numpy as np

from structk._ext.rows import RowSource
from structk.arrays import Array, Floats, Items
from structk.checks import check_flag, check_number
from structk.errors import DataError
from structk.items import as_items, count_items
from structk.kernels.gram import check_output, fill_matrix, warn_of_blanks, while_mapping
from structk.kernels.index import Index
from structk.kernels.parameters import Parameters, spell
from structk.kernels.reach import WHOLE, Reach
from structk.kernels.wrappers import (
    CheckedIndex,
    NormalizedIndex,
    ProductIndex,
    ScaledIndex,
    SumIndex,
    require_finite,
)
from structk.progress import track
from structk.threads import count_threads


class Kernel(Parameters):
    """A function of two items. It holds parameters only; `_index` does the work."""

    # numpy's scalars must leave `np.float64(2) * kernel` to __rmul__.
    __array_ufunc__ = None

    def __call__(
        self,
        X: Any,
        Y: Any = None,
        *,
        n_jobs: int | None = None,
        dtype: Any = np.float64,
        out: Array | None = None,
        progress: bool = False,
    ) -> Array:
        """The Gram matrix of X against Y, or against itself.

        Parameters
        ----------
        X, Y : collections of items
        n_jobs : int, optional
            Threads. None uses the usable processors, capped by OMP_NUM_THREADS; -1 uses all.
        dtype : float64 or float32
        out : array or memory map, optional
            Receives the matrix, in its own dtype.
        progress : bool
            Whether to show progress on standard error.

        Returns
        -------
        array of shape (len(X), len(Y))
        """
        rows, columns = self._sides(X, Y)
        symmetric = Y is None or Y is X
        shape = count_items(rows), count_items(columns)
        check_output(shape, dtype, out)
        n_threads = count_threads(n_jobs)
        matrix = np.empty(shape, dtype) if out is None else out
        if 0 in shape:
            return matrix

        def prepare() -> tuple[RowSource, Index]:
            index = self._index(columns)
            return index.square if symmetric else index.rows(rows), index

        source, index = while_mapping(matrix, prepare, n_threads if out is None else 1)
        warn_of_blanks(source.blank, None if symmetric else index.square.blank)
        with track("Gram matrix", shape[0], progress) as done:
            return fill_matrix(source, matrix, symmetric=symmetric, n_threads=n_threads, done=done)

    def diag(self, X: Any) -> Floats:
        """Each item's value against itself."""
        items = self._items(X)
        if count_items(items) == 0:
            return np.empty(0)
        source = self._index(items).square
        require_finite(source.diagonal)
        warn_of_blanks(source.blank)
        return source.diagonal.copy()

    @property
    def is_psd(self) -> bool:
        """Whether every Gram matrix of this kernel is sure to be positive semi-definite."""
        return all(part.is_psd for part in self._kernels())

    @property
    def _structure(self) -> str:
        """What an item is: vector, sequence, tree, graph, record, pair or any."""
        structures = (kernel._structure for kernel in self._kernels())
        return next((structure for structure in structures if structure != "any"), "any")

    def _kernels(self) -> list[Kernel]:
        return [part for part in self._parts().values() if isinstance(part, Kernel)]

    def _items(self, X: Any) -> Items:
        """The user's collection as `_index` and `Index.rows` take it."""
        self._check_all()
        if self._structure in ("sequence", "tree", "graph") and len(getattr(X, "columns", ())) == 1:
            X = X[X.columns[0]]  # a data frame of one column needs no Field
        return as_items(X, vectors=self._structure == "vector")

    def _sides(self, X: Any, Y: Any) -> tuple[Items, Items]:
        """The items of a matrix's rows and of its columns."""
        rows = self._items(X)
        if Y is None or Y is X:
            return rows, rows
        if self._structure == "vector" and hasattr(X, "columns") and hasattr(Y, "columns"):
            ours, theirs = list(X.columns), list(Y.columns)
            if ours != theirs:
                raise DataError(
                    f"X has the columns {ours!r:.200}, but Y has {theirs!r:.200}; give both the "
                    "same ones in the same order"
                )
        return rows, self._items(Y)

    def _reach(self) -> Reach:
        """What it reads of an item. Unless a subclass differs, its kernels see the same item."""
        return reduce(operator.or_, [kernel._reach() for kernel in self._kernels()] or [WHOLE])

    def _kept(self, items: Items) -> Items:
        """A fitted model's own copy of the items."""
        return list(map(self._reach().keep, items)) if isinstance(items, list) else items.copy()

    def _index(self, items: Items) -> Index:
        """Prepares a collection of at least one item."""
        raise NotImplementedError

    def __add__(self, other: Kernel) -> Kernel:
        return Sum(self, other) if isinstance(other, Kernel) else NotImplemented

    def __radd__(self, other: int) -> Kernel:
        if other != 0:  # where sum() starts
            raise TypeError(f"unsupported sum of {other!r} and a kernel; add two kernels")
        return self

    def __mul__(self, other: Kernel | float) -> Kernel:
        return Product(self, other) if isinstance(other, Kernel) else self.__rmul__(other)

    def __rmul__(self, other: float) -> Kernel:
        return Scaled(self, other)


class StructuredKernel(Kernel):
    """A kernel on strings, trees, graphs or their parts. A subclass gives `_raw_index`."""

    normalize: bool = field(default=True, kw_only=True)
    _overflow_advice: ClassVar[str] = "lower the decay"

    def __post_init__(self) -> None:
        check_flag("normalize", self.normalize)
        super().__post_init__()

    def _reach(self) -> Reach:
        return WHOLE

    def _index(self, items: Items) -> Index:
        check_flag("normalize", self.normalize)
        index = CheckedIndex(self._raw_index(items), self._overflow_advice)
        return NormalizedIndex(index) if self.normalize else index

    def _raw_index(self, items: Items) -> Index:
        """The index of the kernel before it is normalised."""
        raise NotImplementedError


def check_kernel(name: str, value: object) -> None:
    if not isinstance(value, Kernel):
        raise ValueError(f"{name} must be a kernel, such as Linear(), not {value!r}")


class Sum(Kernel):
    """k1(x, y) + k2(x, y), also written `k1 + k2`.

    >>> from structk.kernels import Linear
    >>> (Linear() + 0.5 * Linear())([[1, 1]])
    array([[3.]])
    """

    k1: Kernel
    k2: Kernel

    def _check(self) -> None:
        check_kernel("k1", self.k1)
        check_kernel("k2", self.k2)

    def _index(self, items: Items) -> Index:
        return SumIndex(self.k1._index(items), self.k2._index(items))

    def __repr__(self) -> str:
        return f"{self.k1!r} + {_operand(self.k2, Sum)}"


class Product(Kernel):
    """k1(x, y) k2(x, y), also written `k1 * k2`.

    >>> from structk.kernels import Linear
    >>> (Linear() * Linear())([[1, 2]])
    array([[25.]])
    """

    k1: Kernel
    k2: Kernel

    def _check(self) -> None:
        check_kernel("k1", self.k1)
        check_kernel("k2", self.k2)

    def _index(self, items: Items) -> Index:
        return ProductIndex(self.k1._index(items), self.k2._index(items))

    def __repr__(self) -> str:
        return f"{_operand(self.k1, Sum)} * {_operand(self.k2, Sum, Product, Scaled)}"


class Scaled(Kernel):
    """factor base(x, y) for a factor of 0 or more, also written `factor * base`.

    >>> from structk.kernels import Linear
    >>> (0.5 * Linear())([[1, 2]])
    array([[2.5]])
    """

    base: Kernel
    factor: float

    def _check(self) -> None:
        check_kernel("base", self.base)
        check_number("factor", self.factor, at_least=0)

    def _index(self, items: Items) -> Index:
        return ScaledIndex(self.base._index(items), float(self.factor))

    def __repr__(self) -> str:
        return f"{spell(self.factor)} * {_operand(self.base, Sum, Product, Scaled)}"


class Normalized(Kernel):
    """base(x, y) / sqrt(base(x, x) base(y, y)): the cosine in base's feature space.

    >>> from structk.kernels import Linear
    >>> Normalized(Linear())([[3, 4]], [[2, 0]]).round(3)
    array([[0.6]])
    """

    base: Kernel

    def _check(self) -> None:
        check_kernel("base", self.base)

    def _index(self, items: Items) -> Index:
        return NormalizedIndex(self.base._index(items))


def _operand(kernel: Kernel, *bracketed: type) -> str:
    return f"({kernel!r})" if isinstance(kernel, bracketed) else repr(kernel)
