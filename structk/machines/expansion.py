"""A fitted model: weighted sums of kernel values against the support items."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from structk._ext.algebra import Weighted
from structk._ext.matrix import Stored
from structk._ext.rows import RowSource
from structk.arrays import Floats, Integers, Items, Sparse
from structk.errors import UnsupportedError, warn
from structk.items import count_items, excerpt, take_items
from structk.kernels.base import Kernel
from structk.kernels.gram import fill_blocks
from structk.kernels.index import Index, Scorer, Shares, zero_rows
from structk.machines.precomputed import query_source, square_source
from structk.machines.state import array_in, entry_in
from structk.machines.trainer import coefficient_matrix
from structk.progress import track
from structk.solver.problems import Machine


def training_source(kernel: Kernel | None, items: Items) -> RowSource:
    """The items against themselves. Without a kernel, they are a precomputed matrix."""
    return square_source(items) if kernel is None else kernel._index(items).square


class Expansion:
    """Machine m scores x as sum_j coefficients[m, j] K(x, items[j]) + intercepts[m].

    `support` has the items' places among the `n_train` training items. For a precomputed matrix,
    `kernel` and `items` are None. The index is built on first use, kept, and never saved.
    """

    def __init__(
        self,
        kernel: Kernel | None,
        items: Items,
        support: Integers,
        n_train: int,
        coefficients: Sparse,
        intercepts: Floats,
    ) -> None:
        self.kernel, self.items, self.support, self.n_train = kernel, items, support, n_train
        self.coefficients, self.intercepts = coefficients, intercepts
        self._index: Index | None = None
        self._scorer: Scorer | None = None

    @classmethod
    def of(
        cls,
        kernel: Kernel | None,
        items: Items,
        machines: Sequence[Machine],
        labels: Integers | None = None,
    ) -> Expansion:
        """Keeps the training items that any machine uses; grouped by label, if those are given."""
        coefficients = coefficient_matrix(machines, count_items(items))
        support = np.unique(coefficients.indices).astype(np.intp)
        if labels is not None:
            support = support[np.argsort(labels[support], kind="stable")]
        kept = None if kernel is None else kernel._kept(take_items(items, support))
        intercepts = np.array([machine.intercept for machine in machines])
        coefficients = coefficients[:, support].sorted_indices()
        return cls(kernel, kept, support, count_items(items), coefficients, intercepts)

    def index(self) -> Index:
        """The support items' index. Threads that race here build equal ones."""
        if self._index is None:
            assert self.kernel is not None
            with excerpt():
                self._index = self.kernel._index(self.items)
        return self._index

    def only(self, machine: int, sign: float = 1.0) -> Expansion:
        """One machine, perhaps turned round, on the same index."""
        single = copy.copy(self)
        single.coefficients = self.coefficients[[machine]] * sign
        single.intercepts = self.intercepts[[machine]] * sign
        single._index = self.index() if self.kernel is not None and len(self.support) else None
        return single

    def attribute(self, item: Any) -> Shares:
        """The first machine's score, but for its intercept, split over the item's parts."""
        return self.index().attribute(item, self.coefficients[[0]].toarray()[0])

    def top_features(self, n: int) -> list[tuple[str, float]]:
        """The first machine's features of greatest weight."""
        return self.index().top_features(self.coefficients[[0]].toarray()[0], n)

    def blocks(
        self, items: Items, n_threads: int = 1, progress: bool = False
    ) -> Iterator[tuple[Floats, Floats]]:
        """Block by block, the machines' scores and the items' values against themselves."""
        with track("Predicting", count_items(items), progress) as done:
            for scores, diagonal in fill_blocks(self._source, items, n_threads, done):
                yield scores + self.intercepts, diagonal

    def predictions(
        self, items: Items, n_threads: int, progress: bool
    ) -> Iterator[tuple[Floats, Floats]]:
        """As `blocks`, with a warning if the items don't seem to be of the kind learned."""
        found = []
        for scores, diagonal in self.blocks(items, n_threads, progress):
            found.append((scores == self.intercepts).all(axis=1) & (diagonal > 0))
            yield scores, diagonal
        unmatched, n = np.flatnonzero(np.concatenate(found)), count_items(items)
        structured = self.kernel is not None and self.kernel._structure != "vector"
        if not (structured and len(self.support) and 2 * len(unmatched) > n):
            return
        if not self.rows(take_items(items, unmatched[:1])).row(0).any():  # or else terms cancel
            warn(
                f"{len(unmatched):,} of {n:,} items match nothing in the model, and so all get the "
                "same score; check that they are written as the training data was, or try a "
                "kernel that matches more loosely"
            )

    def scores(self, items: Items, n_threads: int = 1, progress: bool = False) -> Floats:
        """A column for each machine. `items` come from `kernel._items` or `as_matrix`."""
        return np.concatenate([scores for scores, _ in self.blocks(items, n_threads, progress)])

    def rows(self, items: Items) -> RowSource:
        """The items against the support items."""
        if self.kernel is None:
            return query_source(items, self.n_train, self.support)
        return self.index().rows(items)

    def _source(self, items: Items) -> RowSource:
        if self.kernel is None:
            return Weighted(self.rows(items), self.coefficients)
        if len(self.support) == 0:
            return zero_rows(self.kernel._index(items).square.diagonal, len(self.intercepts))
        if self._scorer is None:
            self._scorer = self.index().fold(self.coefficients)
        return self._scorer(items)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_index": None, "_scorer": None}

    def state(self) -> dict[str, Any]:
        names = "kernel", "items", "support", "n_train", "coefficients", "intercepts"
        return {name: getattr(self, name) for name in names}

    @classmethod
    def from_state(cls, state: Mapping[str, Any], n_machines: int) -> Expansion:
        kernel, n_train = entry_in(state, "kernel", Kernel | None), entry_in(state, "n_train", int)
        support = array_in(state, "support", (None,), below=n_train)
        items = entry_in(state, "items", object)
        coefficients = entry_in(state, "coefficients", object)
        if not (sparse.issparse(coefficients) and coefficients.shape == (n_machines, len(support))):
            raise ValueError("the coefficients don't fit the support items")
        coefficients = sparse.csr_array(coefficients, dtype=np.float64)
        coefficients.check_format()
        if not np.isfinite(coefficients.data).all():
            raise ValueError("a coefficient isn't finite")
        if kernel is not None and count_items(items := kernel._items(items)) != len(support):
            raise ValueError("the support items don't fit their positions")
        intercepts = array_in(state, "intercepts", (n_machines,))
        return cls(kernel, items, support, n_train, coefficients, intercepts)


class FeatureExpansion(Expansion):
    """Machine m scores x as coefficients[m] . features(x) + intercepts[m].

    The coefficients are dense, and the items serve only to number the features.
    """

    def _source(self, items: Items) -> RowSource:
        assert self.kernel is not None
        features, diagonal, _ = self.index().features(items)
        source = Stored(features @ self.coefficients.T, diagonal)
        if self.kernel._structure != "vector":
            source.blank = np.flatnonzero(diagonal == 0)
        return source

    def attribute(self, item: Any) -> Shares:
        try:
            return self.index().attribute_features(item, self.coefficients[0])
        except UnsupportedError as error:
            raise UnsupportedError(f"{error}; set n_components, or use SVC") from None

    def top_features(self, n: int) -> list[tuple[str, float]]:
        return self.index().heaviest(self.coefficients[0], n)
