"""The index of a kernel that sums, over pairs of tuples of parts, a product of other kernels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from structk._ext.algebra import Weighted
from structk._ext.cache import share
from structk._ext.part_sums import PartSums, Tuples, own_values
from structk._ext.rows import RowSource
from structk.arrays import Floats, Integers, Items, Sparse
from structk.items import excerpt
from structk.kernels.base import Kernel
from structk.kernels.composite.members import blaming, items_for
from structk.kernels.index import Features, Index, Scorer, zero_rows

_CACHE_BYTES = 2**27  # for the values between parts, in all places together
_PARTS_AT_A_TIME = 256  # whose kernel gives the values of their items against themselves


@dataclass
class Place:
    """The distinct parts in one place of the tuples.

    `origin` gives an item that holds a part, and the part's name there.
    """

    kernel: Kernel
    values: list[Any]
    what: str
    origin: Callable[[int], tuple[int, str]]

    def ask(self, question: Callable[[Items], Any], some: Integers | None = None) -> Any:
        numbers = range(len(self.values)) if some is None else some.tolist()
        with blaming(self.what, lambda i: self.origin(numbers[i])):
            return question(items_for(self.kernel, [self.values[i] for i in numbers]))


@dataclass
class Parts:
    """Items as weighted sums of distinct tuples, in a CSR matrix with sorted indices.

    Tuple t has part numbers[t, d] in place d. It is compared only with tuples of its own group,
    and groups never fall. With one place and no groups, tuple t must be part t.
    """

    counts: Sparse
    numbers: Integers
    groups: Integers
    places: Sequence[Place]

    def __post_init__(self) -> None:
        self.compiled = Tuples(self.counts, self.numbers, self.groups)

    def cached(self, sources: Sequence[RowSource]) -> list[RowSource]:
        return _cached(sources, self.counts.nnz)

    def diagonal(self, squares: list[RowSource] | None = None) -> Floats:
        """Each item against itself, from runs of items that have few parts between them."""
        if squares and max(square.n_rows for square in squares) <= _PARTS_AT_A_TIME:
            return own_values(squares, self.compiled)
        diagonal = np.zeros(self.counts.shape[0])
        runs = [(0, len(diagonal))]
        while runs:
            first, last = runs.pop()
            counts = self.counts[first:last]
            if not counts.nnz:
                continue
            held, renumbered = np.unique(counts.indices, return_inverse=True)
            used = [np.unique(column, return_inverse=True) for column in self.numbers[held].T]
            if last - first > 1 and max(len(some) for some, _ in used) > _PARTS_AT_A_TIME:
                runs += [((first + last) // 2, last), (first, (first + last) // 2)]
                continue
            with excerpt():
                own = [
                    place.ask(place.kernel._index, some).square
                    for place, (some, _) in zip(self.places, used, strict=True)
                ]
            counts = sparse.csr_array((counts.data, renumbered, counts.indptr))
            numbers = np.column_stack([numbers for _, numbers in used])
            tuples = Tuples(counts, numbers, self.groups[held])
            diagonal[first:last] = own_values(_cached(own, counts.nnz), tuples)
        return diagonal


def _cached(sources: Sequence[RowSource], n_uses: int) -> list[RowSource]:
    """The sources, with a cache before those whose rows are asked for again and again."""
    budget = _CACHE_BYTES // len(sources)
    return [share(s, budget, True) if n_uses > 2 * s.n_rows else s for s in sources]


class PartsIndex(Index):
    """`split` takes a collection apart, and is told whether it is the indexed one.

    Where a tuple is just a part, the kernel is linear in the parts' own, whose offers carry over.
    """

    def __init__(
        self, items: Items, split: Callable[[Items, bool], Parts], *, linear: bool, psd: bool
    ) -> None:
        self.split, self.psd = split, psd
        self.parts = parts = split(items, True)
        self.indexes: list[Index] = []
        if len(parts.groups):
            self.indexes = [place.ask(place.kernel._index) for place in parts.places]
        self.linear = linear and bool(self.indexes)
        squares = parts.cached([index.square for index in self.indexes]) if self.indexes else []
        self.square = self.sums(parts, squares, parts.counts, self.diagonal(parts, squares))

    def diagonal(self, parts: Parts, squares: list[RowSource] | None = None) -> Floats:
        diagonal = parts.diagonal(squares)
        return diagonal.clip(min=0) if self.psd else diagonal  # negative weights may cancel badly

    def sums(
        self, queries: Parts, sources: list[RowSource], weights: Sparse, diagonal: Floats
    ) -> RowSource:
        """The queries against sums of the indexed tuples, with a row of `weights` for each sum."""
        if not sources:
            return zero_rows(diagonal, weights.shape[0])
        columns = None if self.linear else self.parts.compiled
        return Weighted(PartSums(sources, queries.compiled, columns, diagonal), weights)

    def against(self, queries: Parts, weights: Sparse) -> RowSource:
        sources = []
        if self.indexes and len(queries.groups):
            pairs = zip(queries.places, self.indexes, strict=True)
            sources = queries.cached([place.ask(index.rows) for place, index in pairs])
        return self.sums(queries, sources, weights, self.diagonal(queries))

    def rows(self, items: Items) -> RowSource:
        return self.against(self.split(items, False), self.parts.counts)

    def fold(self, coefficients: Sparse) -> Scorer:
        weights = sparse.csr_array(coefficients @ self.parts.counts)
        if not self.linear:
            return lambda items: self.against(self.split(items, False), weights)
        scorer = self.indexes[0].fold(weights)

        def score(items: Items) -> RowSource:
            queries = self.split(items, False)
            diagonal = self.diagonal(queries)
            if not len(queries.groups):
                return zero_rows(diagonal, weights.shape[0])
            sources = queries.cached([queries.places[0].ask(scorer)])
            return PartSums(sources, queries.compiled, None, diagonal)

        return score

    def features(self, items: Items | None = None) -> Features:
        if not self.linear:
            return super().features(items)
        queries = self.parts if items is None else self.split(items, False)
        if items is None or not len(queries.groups):
            of_parts = self.indexes[0].features().matrix[: len(queries.groups)]
        else:
            of_parts = queries.places[0].ask(self.indexes[0].features).matrix
        diagonal = self.square.diagonal if items is None else self.diagonal(queries)
        return Features(sparse.csr_array(queries.counts @ of_parts), diagonal)

    def feature_names(self, numbers: Integers) -> list[str]:
        if not self.linear:
            return super().feature_names(numbers)
        return self.indexes[0].feature_names(numbers)

    def top_features(self, coefficients: Floats, n: int) -> list[tuple[str, float]]:
        if not self.linear:
            return super().top_features(coefficients, n)
        return self.indexes[0].top_features(self.parts.counts.T @ coefficients, n)
