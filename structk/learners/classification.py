"""What the support vector classifiers share: classes, schemes, probabilities, attributes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if

from structk._ext.rows import RowSource
from structk.arrays import Array, Floats, Integers, Items, Sparse
from structk.checks import check_choice, check_flag
from structk.items import count_items
from structk.kernels.base import Kernel
from structk.learners.base import KernelMachine, read_settings
from structk.learners.inputs import read_items, resolve_kernel
from structk.learners.targets import read_class_weight, read_classes, read_weights
from structk.machines.expansion import training_source
from structk.machines.fitting import Calibration, fit_classes
from structk.machines.multiclass import Scheme, TwoClassFit
from structk.machines.probability import log_probabilities
from structk.machines.state import array_in, classes_in
from structk.solver.workspace import Settings


class Training(NamedTuple):
    """Training data, read and indexed."""

    kernel: Kernel | None
    items: Items
    source: RowSource
    classes: Array
    labels: Integers
    weights: Floats


def _has_probabilities(model: SupportVectorClassifier) -> bool:
    if not model.probability:
        raise AttributeError("probabilities need probability=True")
    return True


class SupportVectorClassifier(ClassifierMixin, KernelMachine):
    """The classes, the multi-class scheme and the fitted attributes of any two-class fit."""

    multiclass: str
    class_weight: Any
    decision_function_shape: str
    break_ties: bool
    probability: bool
    warm_start: bool
    random_state: Any

    def _two_class_fit(
        self, scheme: Scheme, labels: Integers, weights: Floats, start: Sparse | None
    ) -> tuple[TwoClassFit, float]:
        """How to fit each machine, and the largest coefficient of an item of weight 1."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fits to items X of classes y. A weight multiplies C; one of 0 removes the item."""
        settings = self._settings()
        items = read_items(self, self.kernel, X, reset=True)
        sample_weights = read_weights(sample_weight, count_items(items))
        classes, labels = read_classes(y, sample_weights, self.class_weight)
        kernel = resolve_kernel(self, items, sample_weights)
        source = training_source(kernel, items)
        return self._fit(Training(kernel, items, source, classes, labels, sample_weights), settings)

    def _settings(self) -> Settings:
        check_choice("multiclass", self.multiclass, ["ovo", "ova"])
        check_choice("decision_function_shape", self.decision_function_shape, ["ovr", "ovo"])
        for flag in ("break_ties", "probability", "warm_start"):
            check_flag(flag, getattr(self, flag))
        return read_settings(self)

    def _fit(self, training: Training, settings: Settings) -> Self:
        kernel, items, source, classes, labels, sample_weights = training
        class_weight = read_class_weight(self.class_weight, classes, labels, sample_weights)
        weights = sample_weights * class_weight[labels]
        scheme = Scheme(len(classes), self.multiclass)
        fit, bound = self._two_class_fit(scheme, labels, weights, self._start(scheme, len(labels)))
        calibration = None
        if self.probability:
            seed = check_random_state(self.random_state).randint(2**31)
            calibration = Calibration(seed, weights)
        machines, sigmoids = fit_classes(
            source, settings, scheme, labels, weights, fit, bound, calibration
        )

        self._keep(kernel, items, machines, labels)
        self.classes_, self.class_weight_ = classes, class_weight
        self._scheme, self._sigmoids = scheme, sigmoids
        self._support_labels = labels[self.support_]
        self._squared_norms = np.array([machine.squared_norm for machine in machines])
        return self

    def _start(self, scheme: Scheme, n_items: int) -> Sparse | None:
        """The last fit's coefficients, for a warm start on as many items and classes."""
        if not (self.warm_start and self.__sklearn_is_fitted__()):
            return None
        last = self._expansion
        if (self._scheme, last.n_train) != (scheme, n_items):
            return None
        weights = last.coefficients
        arrays = weights.data, last.support[weights.indices], weights.indptr
        return sparse.csr_array(arrays, shape=(scheme.n_machines, n_items))

    def _by_block(self, X: Any, reduce: Callable[[Floats], Array]) -> Array:
        """Reduces the machines' scores as they come, since pairs far outnumber classes."""
        return np.concatenate([reduce(scores) for scores, _ in self._blocks(X)])

    def _decide(self, scores: Floats) -> Floats:
        if self.decision_function_shape == "ovo" and len(self.classes_) > 2:
            return scores
        if self._sigmoids is None:
            return self._scheme.class_scores(scores)
        logs = self._log_probabilities(scores)
        return logs[:, 1] - logs[:, 0] if len(self.classes_) == 2 else logs

    def _winners(self, scores: Floats) -> Integers:
        if self._sigmoids is None:
            return self._scheme.winners(scores, self.break_ties)
        winners: Integers = self._log_probabilities(scores).argmax(axis=1)
        return winners

    def _log_probabilities(self, scores: Floats) -> Floats:
        if self._sigmoids is None:
            raise NotFittedError("this model was fitted without probability=True; fit it again")
        return log_probabilities(self._scheme, self._sigmoids, scores)

    def decision_function(self, X: Any) -> Floats:
        """A column for each class, or for two classes one score that rises towards the second.

        With probabilities these are their logarithms, or the log odds, so that they agree with
        `predict`. With `decision_function_shape="ovo"`, a raw column for each of many machines.
        """
        return self._by_block(X, self._decide)

    def predict(self, X: Any) -> Array:
        """Each item's class; with probabilities, the most probable."""
        winners = self._by_block(X, self._winners)
        predicted: Array = self.classes_[winners]
        return predicted

    @available_if(_has_probabilities)
    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithm of `predict_proba`."""
        return self._by_block(X, self._log_probabilities)

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability, by Platt scaling on five inner folds."""
        return np.exp(self._by_block(X, self._log_probabilities))

    @property
    def probA_(self) -> Floats:
        self._fitted()
        return np.empty(0) if self._sigmoids is None else self._sigmoids[:, 0]

    @property
    def probB_(self) -> Floats:
        self._fitted()
        return np.empty(0) if self._sigmoids is None else self._sigmoids[:, 1]

    def _sign(self) -> float:
        return -1.0 if len(self.classes_) == 2 else 1.0

    def _machine(self, target: Any) -> tuple[int, float]:
        return self._scheme.machine_for(target, self.classes_.tolist())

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
            "sigmoids": self._sigmoids,
        }

    def _set_state(self, state: Mapping[str, Any], n_machines: int = 1) -> None:
        self.classes_ = classes_in(state)
        check_choice("multiclass", state.get("multiclass"), ["ovo", "ova"])
        n_classes = len(self.classes_)
        self._scheme = Scheme(n_classes, state["multiclass"])
        super()._set_state(state, self._scheme.n_machines)
        self.class_weight_ = array_in(state, "class_weight", (n_classes,))
        self._support_labels = array_in(state, "support_labels", self.support_.shape, n_classes)
        self._squared_norms = array_in(state, "squared_norms", (self._scheme.n_machines,))
        self._sigmoids = None
        if state.get("sigmoids") is not None:
            self._sigmoids = array_in(state, "sigmoids", (self._scheme.n_machines, 2))
