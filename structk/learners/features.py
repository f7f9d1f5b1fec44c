"""Explicit features for any kernel: exact where it has them, approximate where it hasn't."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import _check_feature_names_in
from threadpoolctl import threadpool_limits

from structk.arrays import Array, Floats, Items, Sparse
from structk.checks import check_integer
from structk.errors import UnsupportedError
from structk.items import count_items, excerpt, in_blocks, numbered_from, take_items
from structk.kernels.base import Kernel
from structk.kernels.counting import stack_rows
from structk.kernels.gram import check_output, fill_blocks, warn_of_blanks
from structk.learners.base import store_arguments
from structk.learners.transformers import IndexTransformer
from structk.machines.state import array_in
from structk.progress import track

_FIRST_COVER = 1024


def has_features(kernel: Kernel, items: Items) -> bool:
    try:
        kernel._index(items[:1]).features()
    except UnsupportedError:
        return False
    return True


class FeatureMap(IndexTransformer):
    """A kernel's exact features, as a sparse matrix whose rows' dot products are the kernel.

    The columns are the features of the training items. One that only a later item has is left
    out, but still counts when that item is normalised.

    Examples
    --------
    >>> from structk.kernels import Spectrum
    >>> words = FeatureMap(Spectrum(2, normalize=False)).fit(["abab"])
    >>> words.get_feature_names_out().tolist(), words.transform(["babax"]).toarray()
    (['ab', 'ba'], array([[1., 2.]]))
    """

    def __init__(self, kernel: Any, *, verbose: bool | int = False) -> None:
        store_arguments(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        """Finds X's features. It keeps only as many items as it takes to show them all."""
        items = self._read(X)
        if not has_features(self._kernel, items):
            raise UnsupportedError(
                f"{self._kernel!r} has no explicit features; Nystroem approximates any kernel"
            )
        n = count_items(items)
        cover, seen = np.arange(min(n, _FIRST_COVER)), min(n, _FIRST_COVER)
        self._keep(take_items(items, cover))
        while seen < n:  # in stretches that double, so that the index is rebuilt seldom
            with numbered_from(seen):
                have_more = np.concatenate([*self._have_more(items[seen : 2 * seen])])
            if len(new := seen + np.flatnonzero(have_more)):
                cover = np.concatenate([cover, new])
                self._keep(take_items(items, cover))
            seen *= 2
        return self

    def _have_more(self, items: Items) -> Iterator[Array]:
        """Block by block, which items may have features that the index lacks."""
        for first, block in in_blocks(items):
            with numbered_from(first):
                _, diagonal, partial = self._indexed().features(block)
            yield np.broadcast_to(partial, diagonal.shape)

    def transform(self, X: Any) -> Sparse:
        """A CSR row of features for each item."""
        return stack_rows(self._blocks(self._queries(X)))

    def _blocks(self, items: Items) -> Iterator[Sparse]:
        blank = []
        with track("Features", count_items(items), bool(self.verbose)) as done:
            for first, block in in_blocks(items):
                with numbered_from(first):
                    matrix, diagonal, _ = self._indexed().features(block)
                yield matrix
                blank.append(first + np.flatnonzero(diagonal == 0))
                done.advance(len(diagonal))
        if self._kernel._structure != "vector":
            warn_of_blanks(np.concatenate(blank))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """What each column stands for: a word, a subtree, a neighbourhood."""
        index = self._indexed()
        _check_feature_names_in(self, input_features, generate_names=False)
        names = index.feature_names(np.arange(index.features().matrix.shape[1]))
        return np.array(names, dtype=object)


class Nystroem(ClassNamePrefixFeaturesOutMixin, IndexTransformer):
    """Dense features whose dot products approximate any kernel (Williams and Seeger 2001).

    They are exact against the landmarks: `n_components` training items, drawn at random, or all
    if there are fewer. Of an indefinite kernel they keep the positive part.

    Examples
    --------
    >>> Z = Nystroem("linear").fit_transform([[3, 4], [1, 0]])
    >>> (Z @ Z.T).round(6)
    array([[25.,  3.],
           [ 3.,  1.]])
    """

    n_components: int
    random_state: Any

    def __init__(
        self,
        kernel: Any,
        *,
        n_components: int = 500,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        store_arguments(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        """Draws the landmarks from X."""
        check_integer("n_components", self.n_components, 1)
        items = self._read(X)
        drawn = check_random_state(self.random_state).permutation(count_items(items))
        self.component_indices_ = chosen = np.sort(drawn[: self.n_components])
        with numbered_from(chosen), excerpt() if len(chosen) < len(drawn) else nullcontext():
            self._keep(take_items(items, chosen))
            K = self._fill(self._indexed().square, symmetric=True)
        with threadpool_limits(self._threads()):
            values, vectors = np.linalg.eigh(K)
            kept = values > max(values[-1], 0) * len(K) * np.finfo(float).eps
            self.normalization_ = (vectors[:, kept] / np.sqrt(values[kept])) @ vectors[:, kept].T
        return self

    def transform(self, X: Any) -> Floats:
        """A row for each item, and a column for each landmark."""
        items = self._queries(X)
        check_output(shape := (count_items(items), self._n_features_out), np.float64, None)
        features, first, n_threads = np.empty(shape), 0, self._threads()
        with track("Features", shape[0], bool(self.verbose)) as done, threadpool_limits(n_threads):
            for K, _ in fill_blocks(self._indexed().rows, items, n_threads, done):
                np.matmul(K, self.normalization_, out=features[first : first + len(K)])
                first += len(K)
        return features

    @property
    def components_(self) -> Items:
        """The landmarks."""
        self._indexed()
        return self._items

    @property
    def _n_features_out(self) -> int:
        return count_items(self._items)

    def _get_state(self) -> dict[str, Any]:
        own = {"component_indices": self.component_indices_, "normalization": self.normalization_}
        return super()._get_state() | own

    def _set_state(self, state: Mapping[str, Any]) -> None:
        super()._set_state(state)
        n = self._n_features_out
        self.component_indices_ = array_in(state, "component_indices", (n,), below=2**62)
        self.normalization_ = array_in(state, "normalization", (n, n))
