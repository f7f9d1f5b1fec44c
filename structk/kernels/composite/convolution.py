"""Haussler's convolution kernel, over any decomposition."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import islice
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from structk.arrays import Floats, Integers, Items, Sparse
from structk.errors import ItemError
from structk.items import as_list
from structk.kernels.base import Kernel, check_kernel
from structk.kernels.composite.decompositions import Decomposition
from structk.kernels.composite.equality import Delta, describe_key, freeze, key_of
from structk.kernels.composite.parts import Parts, PartsIndex, Place
from structk.kernels.counting import CountingKernel, count_matrix
from structk.kernels.gram import fill_matrix
from structk.kernels.index import Index, Shares
from structk.kernels.parameters import Parameters
from structk.kernels.vocabulary import Symbols, Vocabulary

MOST_TUPLES = 10_000_000  # of one item, so that a generator without end is refused


class Convolution(CountingKernel):
    """Haussler (1999): a sum, over the ways to take two items apart, of a product over the parts.

    K(x, y) is the sum over tuples s of decompose(x) and t of decompose(y) of the product over d
    of kernels[d](s[d], t[d]). It is positive semi-definite if those kernels are.

    Equal parts are stored once, and their kernel's rows are cached. Tuples that differ under a
    `Delta` are never compared. A row costs the item's tuples times the distinct ones that it
    meets; with `Delta` alone, it is a product of sparse counts.

    Parameters
    ----------
    decompose : Windows, Productions, Edges or callable
        Given an item, it yields up to 10 million tuples, each with a part for every kernel.
        With one kernel, a part that is no tuple may stand alone.
    kernels : list of kernels
        One kernel, not in a list, serves for every part of a ready decomposition.
    normalize : bool

    Examples
    --------
    >>> from structk.kernels import Productions, Spectrum
    >>> kernel = Convolution(Productions(), [Delta(), Spectrum(k=1)], normalize=False)
    >>> kernel(["(NP (D a) (N dog))"], ["(NP (N dog))"]).round(3)
    array([[1.707]])
    """

    decompose: Callable[[Any], Iterable[Any]]
    kernels: Sequence[Kernel] | Kernel

    _overflow_advice: ClassVar[str] = "normalise the kernels on the parts"

    def _check(self) -> None:
        uncalled = isinstance(self.decompose, type) and issubclass(self.decompose, Parameters)
        if uncalled or not callable(self.decompose) or isinstance(self.decompose, Kernel):
            raise ValueError(
                "decompose must be Windows([3]), Productions(), Edges() or a function that "
                f"yields tuples of parts, not {self.decompose!r}"
            )
        if isinstance(self.kernels, Kernel):
            return
        if not (isinstance(self.kernels, list | tuple) and self.kernels):
            raise ValueError(f"kernels must be a list such as [Delta()], not {self.kernels!r}")
        for kernel in self.kernels:
            check_kernel("each of kernels", kernel)
        n_parts = getattr(self.decompose, "_n_parts", len(self.kernels))
        if n_parts != len(self.kernels):
            raise ValueError(
                f"{self.decompose!r} makes {n_parts} parts, but kernels has {len(self.kernels)}; "
                "give a kernel for each part, or one for all without the list"
            )

    @property
    def _structure(self) -> str:
        return self.decompose._structure if isinstance(self.decompose, Decomposition) else "any"

    def _kernels(self) -> list[Kernel]:
        if isinstance(self.kernels, Kernel):
            return [self.kernels] * getattr(self.decompose, "_n_parts", 1)
        return list(self.kernels)

    def _raw_index(self, items: Items) -> Index:
        if all(type(kernel) is Delta for kernel in self._kernels()):
            return super()._raw_index(items)
        return ConvolutionIndex(self.__sklearn_clone__(), items)

    def _tuples(self, item: Any, position: int) -> list[tuple[Any, ...]]:
        try:
            made = self.decompose(item)
            if not isinstance(made, Iterable):
                raise ItemError(0, f"decompose must yield tuples, but returned {made!r:.60}")
            tuples = list(islice(made, MOST_TUPLES + 1))
        except ItemError as error:
            raise ItemError(position, error.problem) from None
        except Exception as error:
            error.add_note(f"while decomposing item {position}")
            raise
        if len(tuples) > MOST_TUPLES:
            raise ItemError(position, f"decompose yields more than {MOST_TUPLES:,} tuples for it")
        if isinstance(self.decompose, Decomposition):
            return tuples
        n_parts = len(self._kernels())
        for i, parts in enumerate(tuples):
            if n_parts == 1 and not isinstance(parts, tuple):
                tuples[i] = (parts,)
            elif not isinstance(parts, tuple) or len(parts) != n_parts:
                raise ItemError(
                    position,
                    f"decompose yielded {reprlib.repr(parts)}, but must yield tuples with a part "
                    f"for each kernel, and kernels has {n_parts}",
                )
        return tuples

    def _distinct(self, items: Items, each_alone: bool = False) -> Distinct:
        tuples = (self._tuples(item, position) for position, item in enumerate(as_list(items)))
        return Distinct(tuples, each_alone)

    def _count(self, items: Items, vocabulary: Vocabulary, each_alone: bool = False) -> Sparse:
        found = self._distinct(items, each_alone)
        numbers = vocabulary.symbols.encode(map(key_of, found.tuples, found.holders))
        return found.counts(numbers, vocabulary.symbols.size)

    def _name(self, feature: int, vocabulary: Vocabulary) -> str:
        parts: Any = vocabulary.symbols.value(feature)
        return " | ".join(map(describe_key, parts))

    def _spread(self, item: Any, vocabulary: Vocabulary) -> tuple[Sparse, list[Any]]:
        return self._count([item], vocabulary, each_alone=True), self._tuples(item, 0)


class Distinct:
    """The tuples of some items, with repeats merged where that is cheap, and who first holds each.

    With `each_alone`, every occurrence gets a row of the counts to itself.
    """

    def __init__(self, by_item: Iterable[list[tuple[Any, ...]]], each_alone: bool) -> None:
        self.tuples: list[tuple[Any, ...]] = []
        self.holders: list[int] = []
        seen: dict[Hashable, int] = {}
        occurrences, offsets = [], [0]
        for position, tuples in enumerate(by_item):
            for parts in tuples:
                try:
                    number = seen.setdefault(parts, len(self.tuples))
                except (TypeError, RecursionError):
                    number = len(self.tuples)
                if number == len(self.tuples):
                    self.tuples.append(parts)
                    self.holders.append(position)
                occurrences.append(number)
            offsets.append(len(occurrences))
        self.occurrences = np.array(occurrences, dtype=np.intp)
        self.offsets = np.arange(len(occurrences) + 1) if each_alone else np.array(offsets)

    def counts(self, numbers: Integers, size: int) -> Sparse:
        """The items by `size` columns, tuple t being counted in column numbers[t]."""
        return count_matrix(numbers[self.occurrences].astype(np.int32), self.offsets, size)


class ConvolutionIndex(PartsIndex):
    """The parts under `Delta` make a tuple's group; the other places have an index each."""

    def __init__(self, kernel: Convolution, items: Items) -> None:
        self.kernel, self.groups = kernel, Symbols()
        linear = len(kernel._kernels()) == 1
        super().__init__(items, self.take_apart, linear=linear, psd=kernel.is_psd)

    def take_apart(self, items: Items, indexed: bool, each_alone: bool = False) -> Parts:
        found, kernels = self.kernel._distinct(items, each_alone), self.kernel._kernels()
        exact = [d for d, kernel in enumerate(kernels) if type(kernel) is Delta]
        keys = (tuple(parts[d] for d in exact) for parts in found.tuples)
        groups = self.groups if indexed else Symbols(self.groups)
        columns, places = [groups.encode(map(key_of, keys, found.holders))], []
        for d, kernel in enumerate(kernels):
            if d not in exact:
                place, numbers = _place(kernel, d, found)
                places.append(place)
                columns.append(numbers)
        table, numbers = np.unique(np.column_stack(columns), axis=0, return_inverse=True)
        counts = found.counts(numbers.ravel(), len(table))
        counts.sort_indices()
        return Parts(counts, table[:, 1:], table[:, 0], places)

    def attribute(self, item: Any, coefficients: Floats) -> Shares:
        weights = sparse.csr_array(coefficients[None] @ self.parts.counts)
        tuples = self.take_apart([item], False, each_alone=True)
        values = fill_matrix(self.against(tuples, weights))[:, 0]
        own = self.diagonal(self.take_apart([item], False))[0]
        return Shares(values, self.kernel._tuples(item, 0), float(own))


def _place(kernel: Kernel, d: int, found: Distinct) -> tuple[Place, Integers]:
    """The distinct parts in place d, and each tuple's number among them."""
    seen: dict[Hashable, int] = {}
    values: list[Any] = []
    holders = []
    numbers = np.empty(len(found.tuples), dtype=np.int64)
    for t, parts in enumerate(found.tuples):
        try:
            key = freeze(parts[d])
        except (TypeError, ValueError):
            key = object()  # only its kernel can tell whether it is faulty
        numbers[t] = seen.setdefault(key, len(seen))
        if len(values) < len(seen):
            values.append(parts[d])
            holders.append(found.holders[t])

    def origin(number: int) -> tuple[int, str]:
        return holders[number], f"its part {reprlib.repr(values[number])}, under kernels[{d}]"

    return Place(kernel, values, f"the parts under kernels[{d}]", origin), numbers
