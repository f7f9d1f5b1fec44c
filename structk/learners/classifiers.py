"""Support vector classifiers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import ClassifierMixin

from structk.arrays import Array, Floats, Integers
from structk.checks import check_choice, check_flag, check_number
from structk.items import count_items
from structk.learners.base import KernelMachine, read_settings
from structk.learners.inputs import (
    read_class_weight,
    read_classes,
    read_items,
    read_weights,
    resolve_kernel,
)
from structk.machines.expansion import training_source
from structk.machines.multiclass import Scheme, TwoClassFit, soft_margin
from structk.machines.state import array_in, entry_in
from structk.machines.trainer import Trainer


class SupportVectorClassifier(ClassifierMixin, KernelMachine):
    """The classes, the multi-class scheme and the fitted attributes of any two-class fit."""

    multiclass: str
    class_weight: Any
    decision_function_shape: str
    break_ties: bool

    def _two_class_fit(self, scheme: Scheme, labels: Integers, weights: Floats) -> TwoClassFit:
        raise NotImplementedError

    def _bound(self) -> float:
        """The largest coefficient of an item of weight 1."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fits to items X of classes y. A weight multiplies C; one of 0 removes the item."""
        settings, bound = read_settings(self), self._bound()
        check_choice("multiclass", self.multiclass, ["ovo", "ova"])
        check_choice("decision_function_shape", self.decision_function_shape, ["ovr", "ovo"])
        check_flag("break_ties", self.break_ties)
        items = read_items(self, self.kernel, X, reset=True)
        weights = read_weights(sample_weight, count_items(items))
        classes, labels = read_classes(y, weights)
        kernel = resolve_kernel(self, items, weights)
        class_weight = read_class_weight(self.class_weight, classes, labels, weights)
        weights = weights * class_weight[labels]
        scheme = Scheme(len(classes), self.multiclass)
        jobs = scheme.jobs(labels, weights, self._two_class_fit(scheme, labels, weights))
        trainer = Trainer(
            training_source(kernel, items),
            settings,
            bound * weights.max(),
            several=len(jobs) > 1,
            overlap=not scheme.pairwise,
        )
        machines = [machine for (machine,) in trainer.run(jobs)]

        self._keep(kernel, items, machines, labels)
        self.classes_, self.class_weight_, self._scheme = classes, class_weight, scheme
        self._support_labels = labels[self.support_]
        self._squared_norms = np.array([machine.squared_norm for machine in machines])
        return self

    def decision_function(self, X: Any) -> Floats:
        """A column for each class, or for two classes one score that rises towards the second.

        With `decision_function_shape="ovo"`, a column for each machine instead.
        """
        scores = self._scores(X)
        if self.decision_function_shape == "ovo" and len(self.classes_) > 2:
            return scores
        return self._scheme.class_scores(scores)

    def predict(self, X: Any) -> Array:
        """Each item's class."""
        blocks = self._fitted().blocks(self._queries(X), self._threads(), bool(self.verbose))
        winners = [self._scheme.winners(scores, self.break_ties) for scores, _ in blocks]
        predicted: Array = self.classes_[np.concatenate(winners)]
        return predicted

    def _sign(self) -> float:
        return -1.0 if len(self.classes_) == 2 else 1.0

    def _machine(self, target: Any) -> tuple[int, float]:
        names, contests = self.classes_.tolist(), self._scheme.contests
        if target is None and len(names) == 2:
            return 0, -1.0
        is_pair = isinstance(target, tuple | list) and len(target) == 2
        named = list(target) if is_pair else [target]
        if all(name in names for name in named):
            first, second = [*map(names.index, named), None][:2]
            second = 1 - first if len(names) == 2 and not is_pair else second  # type: ignore[operator]
            for contest, sign in (((first, second), 1.0), ((second, first), -1.0)):
                if contest in contests:
                    return contests.index(contest), sign
        wanted = "a pair of" if self._scheme.pairwise and len(names) > 2 else "one of"
        raise ValueError(f"target must be {wanted} the classes {names}, not {target!r}")

    @property
    def n_iter_(self) -> Integers:
        self._fitted()
        return self._n_iter

    @property
    def n_support_(self) -> Integers:
        self._fitted()
        return np.bincount(self._support_labels, minlength=len(self.classes_))

    @property
    def margin_(self) -> Floats:
        """Each machine's 1 / |w|: the distance from its boundary to either side's margin."""
        self._fitted()
        with np.errstate(divide="ignore"):
            margins: Floats = 1 / np.sqrt(np.maximum(self._squared_norms, 0))
        return margins

    @property
    def dual_coef_(self) -> Any:
        """scikit-learn's layout under one-vs-one; a row for each class under one-vs-all."""
        entries = sparse.coo_array(self._fitted().coefficients * self._sign())
        if not self._scheme.pairwise:
            return self._as_input(entries)
        own = self._support_labels[entries.col]
        other = np.array(self._scheme.contests).sum(axis=1)[entries.row] - own
        places = other - (other > own), entries.col
        shape = len(self.classes_) - 1, entries.shape[1]
        return self._as_input(sparse.coo_array((entries.data, places), shape=shape))

    def _get_state(self) -> dict[str, Any]:
        return super()._get_state() | {
            "classes": self.classes_,
            "class_weight": self.class_weight_,
            "multiclass": self._scheme.multiclass,
            "support_labels": self._support_labels,
            "squared_norms": self._squared_norms,
        }

    def _set_state(self, state: Mapping[str, Any], n_machines: int = 1) -> None:
        self.classes_ = entry_in(state, "classes", np.ndarray)
        if self.classes_.ndim != 1 or len(self.classes_) < 2:
            raise ValueError("it needs two or more classes")
        check_choice("multiclass", state.get("multiclass"), ["ovo", "ova"])
        n_classes = len(self.classes_)
        self._scheme = Scheme(n_classes, state["multiclass"])
        super()._set_state(state, self._scheme.n_machines)
        self.class_weight_ = array_in(state, "class_weight", (n_classes,))
        self._support_labels = array_in(state, "support_labels", self.support_.shape, n_classes)
        self._squared_norms = array_in(state, "squared_norms", (self._scheme.n_machines,))


class SVC(SupportVectorClassifier):
    """The soft-margin support vector classifier, on any kernel.

    Parameters
    ----------
    kernel : Kernel, or "linear", "poly", "rbf", "sigmoid" or "precomputed"
        The names mean what they do in scikit-learn, as do `degree`, `gamma` and `coef0`.
    C : float
        The cost of a unit of margin violation. `inf` is the hard margin.
    multiclass : "ovo" or "ova"
        A machine for each pair of classes, or one for each class against the rest.
    class_weight : dict or "balanced", optional
        Factors on C.
    tol : float
        The largest violation of the optimality conditions to leave.
    max_iter : int
        A limit on each machine's steps. -1 means 10^7, or 100 an item if that is more.
    cache_size : float
        MB for kernel rows, over all threads.
    n_jobs : int, optional
        Threads. None uses the usable processors, capped by OMP_NUM_THREADS.
    verbose : bool
        Whether to show progress on standard error.

    Attributes
    ----------
    objective_, margin_, n_bounded_ : arrays
        Each machine's dual objective (with LIBSVM's sign), margin, and support vectors at C.
        The other attributes are those of scikit-learn's SVC.

    Examples
    --------
    >>> model = SVC("linear", C=10).fit([[0], [1], [3], [4]], ["low", "low", "high", "high"])
    >>> model.predict([[1.5]]).tolist(), model.margin_.round(3)
    (['low'], array([1.]))
    """

    def __init__(
        self,
        kernel: Any = "rbf",
        *,
        C: float = 1.0,
        multiclass: str = "ovo",
        n_jobs: int | None = None,
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Any = None,
        verbose: bool | int = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
    ) -> None:
        self.kernel, self.degree, self.gamma, self.coef0 = kernel, degree, gamma, coef0
        self.C, self.multiclass, self.class_weight = C, multiclass, class_weight
        self.decision_function_shape, self.break_ties = decision_function_shape, break_ties
        self.shrinking, self.tol, self.max_iter = shrinking, tol, max_iter
        self.cache_size, self.n_jobs, self.verbose = cache_size, n_jobs, verbose
        self.random_state = random_state

    def _bound(self) -> float:
        check_number("C", self.C, above=0, infinite=True)
        return float(self.C)

    def _two_class_fit(self, scheme: Scheme, labels: Integers, weights: Floats) -> TwoClassFit:
        return soft_margin([float(self.C)])
