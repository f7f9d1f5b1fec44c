"""Learners that average the training items' targets, weighted by the kernel."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from structk.arrays import Array, Floats, Items, Sparse
from structk.errors import warn
from structk.items import count_items, in_blocks, numbered_from, take_items
from structk.kernels.gram import fill_matrix
from structk.learners.base import KernelEstimator, store_arguments
from structk.learners.inputs import read_items, resolve_kernel
from structk.learners.targets import read_class_weight, read_classes, read_targets, read_weights
from structk.machines.expansion import Expansion, training_source
from structk.machines.state import classes_in, entry_in
from structk.progress import track

_BLOCK_VALUES = 2**23


class KernelAverage(KernelEstimator):
    """sum_j w_j K(x, x_j) t_j / sum_j w_j K(x, x_j), for a vector of targets t_j.

    The expansion's first row holds the weights w, and each other row w times one target.
    """

    verbose: bool | int

    def _keep(self, items: Items, weights: Floats, targets: Sparse) -> None:
        kernel = resolve_kernel(self, items, weights)
        training_source(kernel, items)  # so that a bad item is refused now
        support = np.flatnonzero(weights)
        rows = sparse.vstack([sparse.csr_array(weights[None]), targets.multiply(weights)], "csr")
        kept = None if kernel is None else kernel._kept(take_items(items, support))
        zeros = np.zeros(rows.shape[0])
        self._expansion = Expansion(kernel, kept, support, len(weights), rows[:, support], zeros)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_expansion")

    def _averages(self, X: Any) -> Floats:
        check_is_fitted(self)
        model, parts, least = self._expansion, [], 0.0
        items = read_items(self, model.kernel or "precomputed", X, reset=False)
        with track("Predicting", count_items(items), bool(self.verbose)) as done:
            for first, block in in_blocks(items, 1 + _BLOCK_VALUES // len(model.support)):
                with numbered_from(first):
                    K = fill_matrix(model.rows(block), n_threads=self._threads(), done=done)
                least = min(least, K.min())
                parts.append((model.coefficients @ K.clip(min=0).T).T)
        sums = np.concatenate(parts)
        if least < 0:
            warn(
                f"the kernel gives negative weights, down to {least:.3g}, which count as 0 here; "
                "use a kernel that is never negative, such as RBF(base=...)"
            )
        if (alone := ~(sums[:, 0] > 0)).any():
            warn(
                f"{alone.sum()} of the items resemble no training item, first item "
                f"{alone.argmax()}, and get the overall average; try a wider kernel"
            )
            sums[alone] = model.coefficients.sum(axis=1)
        averages: Floats = sums[:, 1:] / sums[:, :1]
        return averages

    def _get_state(self) -> dict[str, Any]:
        return super()._get_state() | {"expansion": self._expansion.state()}

    def _set_state(self, state: Mapping[str, Any], n_targets: int = 1) -> None:
        super()._set_state(state)
        self._expansion = Expansion.from_state(entry_in(state, "expansion", dict), 1 + n_targets)
        weights = self._expansion.coefficients[[0]].toarray()
        if weights.size == 0 or weights.min() <= 0:
            raise ValueError("its items need positive weights")


class ParzenClassifier(ClassifierMixin, KernelAverage):
    """The kernel density classifier: a class's probability is its share of the kernel values.

    >>> from structk.kernels import RBF
    >>> ParzenClassifier(RBF()).fit([[0], [2]], ["a", "b"]).predict_proba([[1]])
    array([[0.5, 0.5]])
    """

    class_weight: Any

    def __init__(
        self,
        kernel: Any,
        *,
        class_weight: Any = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        store_arguments(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Keeps items X of classes y."""
        items = read_items(self, self.kernel, X, reset=True)
        weights = read_weights(sample_weight, count_items(items))
        classes, labels = read_classes(y, weights, self.class_weight)
        weights *= read_class_weight(self.class_weight, classes, labels, weights)[labels]
        members = np.ones(len(labels)), (labels, np.arange(len(labels)))
        self._keep(items, weights, sparse.csr_array(members, (len(classes), len(labels))))
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> Floats:
        """A column for each class."""
        return self._averages(X)

    def predict(self, X: Any) -> Array:
        """Each item's most probable class."""
        winners = self._averages(X).argmax(axis=1)
        predicted: Array = self.classes_[winners]
        return predicted

    def _get_state(self) -> dict[str, Any]:
        return super()._get_state() | {"classes": self.classes_}

    def _set_state(self, state: Mapping[str, Any], n_targets: int = 1) -> None:
        self.classes_ = classes_in(state)
        super()._set_state(state, len(self.classes_))


class KernelSmoother(RegressorMixin, KernelAverage):
    """Nadaraya-Watson regression: the targets' average, weighted by the kernel.

    >>> from structk.kernels import RBF
    >>> KernelSmoother(RBF()).fit([[0], [2]], [10, 20]).predict([[1]]).round(6)
    array([15.])
    """

    def __init__(
        self, kernel: Any, *, n_jobs: int | None = None, verbose: bool | int = False
    ) -> None:
        store_arguments(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Keeps items X with targets y."""
        items = read_items(self, self.kernel, X, reset=True)
        weights = read_weights(sample_weight, count_items(items))
        self._keep(items, weights, sparse.csr_array(read_targets(y, len(weights))[None]))
        return self

    def predict(self, X: Any) -> Floats:
        """Each item's predicted target."""
        return self._averages(X)[:, 0]
