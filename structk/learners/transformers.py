"""Kernels as features for other estimators."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from structk._ext.rows import RowSource
from structk.arrays import Array, Items
from structk.items import count_items, excerpt
from structk.kernels.base import Kernel
from structk.kernels.gram import check_output, fill_matrix, warn_of_blanks
from structk.kernels.index import Index
from structk.learners.base import KernelEstimator, store_arguments
from structk.learners.inputs import is_precomputed, read_items, resolve_kernel
from structk.machines.state import entry_in
from structk.progress import track


class IndexTransformer(TransformerMixin, KernelEstimator):
    """A transformer that keeps some items, and their index once it is needed."""

    verbose: bool | int
    _kernel: Kernel
    _items: Items
    _index: Index | None

    def _read(self, X: Any) -> Items:
        """The training items; sets the kernel that goes with them."""
        if is_precomputed(self.kernel):
            raise ValueError(f"{type(self).__name__} computes a kernel, so it can't be precomputed")
        items = read_items(self, self.kernel, X, reset=True)
        kernel = resolve_kernel(self, items)
        assert kernel is not None
        self._kernel = kernel
        return items

    def _keep(self, items: Items) -> None:
        self._items = self._kernel._kept(items)
        self._index = self._kernel._index(self._items)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_items")

    def _indexed(self) -> Index:
        check_is_fitted(self)
        if self._index is None:
            with excerpt():
                self._index = self._kernel._index(self._items)
        return self._index

    def _queries(self, X: Any) -> Items:
        check_is_fitted(self)
        return read_items(self, self._kernel, X, reset=False)

    def _fill(self, source: RowSource, symmetric: bool = False) -> Array:
        check_output(source.shape, np.float64, None)
        warn_of_blanks(source.blank)
        with track("Gram matrix", source.n_rows, bool(self.verbose)) as done:
            return fill_matrix(source, symmetric=symmetric, n_threads=self._threads(), done=done)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        return state | {"_index": None} if "_index" in state else state

    def _get_state(self) -> dict[str, Any]:
        return super()._get_state() | {"kernel": self._kernel, "items": self._items}

    def _set_state(self, state: Mapping[str, Any]) -> None:
        super()._set_state(state)
        self._kernel = entry_in(state, "kernel", Kernel)
        self._items, self._index = self._kernel._items(state.get("items")), None
        if count_items(self._items) == 0:
            raise ValueError("it has no items")


class GramTransformer(ClassNamePrefixFeaturesOutMixin, IndexTransformer):
    """The empirical kernel map: an item becomes its kernel values against some templates.

    By default the templates are the training items, so that the output feeds any estimator with
    `kernel="precomputed"`.

    Examples
    --------
    >>> GramTransformer("linear").fit([[1, 0], [1, 1]]).transform([[2, 3]])
    array([[2., 5.]])
    """

    def __init__(
        self,
        kernel: Any,
        *,
        templates: Any = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        store_arguments(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        """Indexes the templates, or else X."""
        items = self._read(X)
        if self.templates is not None:
            items = read_items(self, self._kernel, self.templates, reset=False)
        self._keep(items)
        return self

    def transform(self, X: Any) -> Array:
        """A row for each item, and a column for each template."""
        return self._fill(self._indexed().rows(self._queries(X)))

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """As `fit` and `transform`, computing one triangle where X is its own templates."""
        self.fit(X)
        if self.templates is not None:
            return self.transform(X)
        return self._fill(self._indexed().square, symmetric=True)

    @property
    def _n_features_out(self) -> int:
        return count_items(self._items)
