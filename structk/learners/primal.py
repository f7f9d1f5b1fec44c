"""A linear SVM on a kernel's features, for more items than a kernel matrix allows."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.svm import LinearSVC
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted

from structk.arrays import Array, Floats, Items
from structk.checks import check_choice, check_integer, check_number
from structk.errors import DataError
from structk.items import count_items, excerpt, numbered_from, take_items
from structk.kernels.base import Kernel
from structk.kernels.gram import fill_matrix
from structk.learners.base import KernelEstimator, store_arguments
from structk.learners.features import FeatureMap, Nystroem, has_features
from structk.learners.inputs import read_items, resolve_kernel
from structk.learners.targets import read_class_weight, read_classes, read_weights
from structk.learners.transformers import GramTransformer, IndexTransformer
from structk.machines.expansion import Expansion, FeatureExpansion
from structk.machines.multiclass import Scheme
from structk.machines.state import array_in, classes_in, entry_in
from structk.memory import memory_limit
from structk.progress import track

_PROBES, _SAMPLE = 64, 1000
# Dual coordinate descent takes passes in proportion to C |x|^2. Up to here it beats Newton's.
_STIFFEST_DUAL = 5.0


class PrimalSVC(ClassifierMixin, KernelEstimator):
    """A linear SVM on a kernel's exact features, or on Nystroem features if it has none.

    Time and memory grow in proportion to the data. scikit-learn's LIBLINEAR solves it: one
    machine a class, with the squared hinge loss and a penalised intercept.

    Parameters
    ----------
    kernel : Kernel
    C : float
    n_components : int, optional
        A number of Nystroem features to use, even if there are exact ones. By default, 500 for
        a kernel without them.
    max_iter : int
        A limit on the passes over the data; -1 means 1,000.

    Examples
    --------
    >>> from structk.kernels import Spectrum
    >>> PrimalSVC(Spectrum(2)).fit(["abab", "cdcd"], ["x", "y"]).predict(["dcd"]).tolist()
    ['y']
    """

    C: float
    n_components: int | None
    multiclass: str
    tol: float
    max_iter: int
    class_weight: Any
    random_state: Any
    n_jobs: int | None
    verbose: bool | int

    def __init__(
        self,
        kernel: Any,
        *,
        C: float = 1.0,
        n_components: int | None = None,
        multiclass: str = "ova",
        tol: float = 1e-3,
        max_iter: int = -1,
        class_weight: Any = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        random_state: Any = None,
    ) -> None:
        store_arguments(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fits to items X of classes y. A weight multiplies C; one of 0 removes the item."""
        check_number("C", self.C, above=0)
        check_choice("multiclass", self.multiclass, ["ova"])
        check_number("tol", self.tol, above=0)
        check_integer("max_iter", self.max_iter, -1)
        items = read_items(self, self.kernel, X, reset=True)
        weights = read_weights(sample_weight, count_items(items))
        classes, labels = read_classes(y, weights, self.class_weight)
        if (kernel := resolve_kernel(self, items, weights)) is None:
            raise ValueError("PrimalSVC computes features, so it can't be precomputed; use SVC")
        weights *= read_class_weight(self.class_weight, classes, labels, weights)[labels]
        present = np.flatnonzero(weights)
        items, labels, weights = take_items(items, present), labels[present], weights[present]
        with numbered_from(present):
            mapping = self._choose_mapping(kernel, items)
            features = mapping.fit(items).transform(items)
        if features.shape[1] == 0:
            raise DataError(f"no item has any feature under {kernel!r}; they may all be too short")
        stiffness = self.C * (weights * (row_norms(features, squared=True) + 1)).max()
        linear = LinearSVC(
            C=self.C,
            dual=True if stiffness <= _STIFFEST_DUAL else "auto",
            tol=self.tol,
            max_iter=1000 if self.max_iter < 0 else self.max_iter,
            random_state=self.random_state,
        )
        with track("Training", 1, bool(self.verbose)) as done:
            _interruptibly(lambda: linear.fit(features, labels, weights))
            done.advance()

        self.classes_, self.n_iter_ = classes, int(linear.n_iter_)
        if isinstance(mapping, Nystroem):  # folded into weights on the landmarks
            with excerpt():
                landmarks = GramTransformer(kernel).fit(mapping.components_)
            self._keep(landmarks, linear.coef_ @ mapping.normalization_, linear.intercept_)
        else:
            self._keep(mapping.set_params(verbose=False), linear.coef_, linear.intercept_)
        return self

    def _choose_mapping(self, kernel: Kernel, items: Items) -> FeatureMap | Nystroem:
        n = count_items(items)
        if self.n_components is None and has_features(kernel, items):
            _require_room(n, _mean_features(kernel, items), exact=True)
            return FeatureMap(kernel, verbose=self.verbose)
        size = 500 if self.n_components is None else self.n_components
        check_integer("n_components", size, 1)
        _require_room(n, min(size, n), exact=False)
        shared = {name: getattr(self, name) for name in ("random_state", "n_jobs", "verbose")}
        return Nystroem(kernel, n_components=size, **shared)

    def _keep(self, mapping: IndexTransformer, weights: Floats, intercepts: Floats) -> None:
        self._mapping, self._weights, self.intercept_ = mapping, weights, intercepts
        n = count_items(mapping._items)
        kept = mapping._kernel, mapping._items, np.arange(n), n
        if isinstance(mapping, FeatureMap):
            self._expansion: Expansion = FeatureExpansion(*kept, weights, intercepts)
        else:
            self._expansion = Expansion(*kept, sparse.csr_array(weights), intercepts)
        self._expansion._index = mapping._indexed()

    def _fitted(self) -> Expansion:
        check_is_fitted(self, "classes_")
        return self._expansion

    def _machine(self, target: Any) -> tuple[int, float]:
        scheme = Scheme(len(self.classes_), "ova")
        machine, sign = scheme.machine_for(target, self.classes_.tolist())
        return machine, -sign if scheme.pairwise else sign  # LIBLINEAR's rises towards the second

    def decision_function(self, X: Any) -> Floats:
        """A column for each class, or for two classes one score that rises towards the second."""
        items = read_items(self, self._fitted().kernel, X, reset=False)
        blocks = self._expansion.predictions(items, self._threads(), bool(self.verbose))
        scores = np.concatenate([block for block, _ in blocks])
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        """Each item's class."""
        scores = self.decision_function(X)
        predicted: Array = self.classes_[1 * (scores > 0) if scores.ndim == 1 else scores.argmax(1)]
        return predicted

    def _probe(self) -> Floats:
        """Scores of some kept items, which show that features and weights still line up."""
        index, items = self._mapping._indexed(), self._mapping._items[:_PROBES]
        exact = isinstance(self._mapping, FeatureMap)
        features = index.features(items).matrix if exact else fill_matrix(index.rows(items))
        scores: Floats = features @ self._weights.T
        return scores

    def _get_state(self) -> dict[str, Any]:
        return super()._get_state() | {
            "classes": self.classes_,
            "mapping": self._mapping,
            "weights": self._weights,
            "intercepts": self.intercept_,
            "n_iter": self.n_iter_,
            "probe": self._probe(),
        }

    def _set_state(self, state: Mapping[str, Any]) -> None:
        super()._set_state(state)
        self.classes_, self.n_iter_ = classes_in(state), entry_in(state, "n_iter", int)
        n_machines = 1 if len(self.classes_) == 2 else len(self.classes_)
        self._keep(
            entry_in(state, "mapping", FeatureMap | GramTransformer),
            array_in(state, "weights", (n_machines, None)),
            array_in(state, "intercepts", (n_machines,)),
        )
        probe = self._probe()
        slack = 1e-9 * (np.abs(self._weights).sum() + np.abs(probe).max())
        if not np.allclose(probe, array_in(state, "probe", probe.shape), rtol=0, atol=slack):
            raise ValueError("its weights don't line up with the kernel's features")


def _mean_features(kernel: Kernel, items: Items) -> float:
    """How many non-zero features an item has, judged from a sample."""
    n = count_items(items)
    sample = np.sort(np.random.RandomState(0).permutation(n)[:_SAMPLE])
    with numbered_from(sample):
        matrix = kernel._index(take_items(items, sample)).features().matrix
    return float(matrix.nnz / len(sample))


def _require_room(n_items: int, n_each: float, *, exact: bool) -> None:
    """Refuses, before any work, features that memory or LIBLINEAR can't hold."""
    n_values = n_items * n_each
    size = n_values * ((12 if exact else 8) + 16)  # ours, and LIBLINEAR's copy
    if size > (limit := memory_limit()):
        problem = f"take {size / 1e9:,.1f} GB in training, but memory is {limit / 1e9:,.1f} GB"
    elif exact and n_values >= 2**31:
        problem = "are more than LIBLINEAR's limit of 2^31 values"
    else:
        return
    raise MemoryError(
        f"{n_items:,} items with {n_each:,.0f} features each {problem}. Use fewer items or "
        f"{'Nystroem features, with n_components' if exact else 'lower n_components'}; "
        "or SVC, whose memory is bounded"
    )


def _interruptibly(job: Callable[[], object]) -> None:
    """Lets Ctrl-C end the wait for a job that can't itself be stopped."""
    outcome: Future[object] = Future()

    def run() -> None:
        try:
            outcome.set_result(job())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    outcome.result()
