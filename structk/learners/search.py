"""Choosing C from one kernel matrix."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import check_scoring
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, check_cv

from structk.arrays import Array, Floats, Integers, Sparse
from structk.checks import check_integer, check_number
from structk.errors import DataError
from structk.items import count_items, take_items
from structk.learners.base import store_arguments
from structk.learners.classification import SupportVectorClassifier, Training
from structk.learners.inputs import as_data_errors, read_items, resolve_kernel
from structk.learners.targets import read_class_weight, read_classes, read_column
from structk.machines.expansion import training_source
from structk.machines.multiclass import Scheme, SoftMargin, TwoClassFit
from structk.machines.selection import held_out_scores
from structk.machines.state import array_in
from structk.machines.trainer import Trainer


class _Answers(ClassifierMixin, BaseEstimator):
    """Shows a scorer the scores of one fold's held-out items, as if it had just computed them."""

    def __init__(self, classes: Array, scheme: Scheme, scores: Floats) -> None:
        self.classes, self.scheme, self.scores = classes, scheme, scores
        self.classes_ = classes

    def fit(self, X: Any, y: Any) -> Self:
        return self

    def decision_function(self, X: Any) -> Floats:
        return self.scheme.class_scores(self.scores)

    def predict(self, X: Any) -> Array:
        predicted: Array = self.classes[self.scheme.winners(self.scores)]
        return predicted


class SVCCV(SupportVectorClassifier):
    """SVC with C chosen by cross-validation, then fitted to all the items.

    Folds are views of one kernel matrix, and each C starts from the next smaller one.

    Parameters
    ----------
    kernel : as for SVC
    Cs : sequence of float
        The values to try. Of equally good weights, the first is chosen.
    cv : int, splitter, or iterable of (train, test) positions
        A number of folds is stratified, shuffled by `random_state`, and keeps groups whole.
    scoring : str or callable, optional
        A scikit-learn scoring that needs no probabilities; by default, accuracy.

    Attributes
    ----------
    C_ : float
    best_score_ : float
        Its mean score, which is optimistic, being the best of several.
    cv_results_ : dict
        Scores by value of C, named as in GridSearchCV. The other attributes are SVC's.

    Examples
    --------
    >>> X, y = [[x] for x in range(12)], [0] * 9 + [1] * 3
    >>> SVCCV("linear", Cs=[1e-4, 10], cv=3).fit(X, y).C_
    10.0
    """

    probability = warm_start = break_ties = False
    decision_function_shape = "ovr"
    Cs: Any
    cv: Any
    scoring: Any

    def __init__(
        self,
        kernel: Any,
        *,
        Cs: Any = (0.1, 1, 10, 100),
        cv: Any = 5,
        scoring: Any = None,
        random_state: Any = 0,
        multiclass: str = "ovo",
        class_weight: Any = None,
        tol: float = 1e-3,
        max_iter: int = -1,
        cache_size: float = 200,
        n_jobs: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        store_arguments(locals())

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Chooses C and fits. Items that share a value in `groups` stay in one fold."""
        settings, Cs = self._settings(), self._read_Cs()
        scorer = check_scoring(self, self.scoring)
        if getattr(scorer, "_response_method", None) == "predict_proba":
            raise ValueError(
                f"scoring={self.scoring!r} needs probabilities, which SVCCV's folds lack; choose "
                "another, or use GridSearchCV over SVC(probability=True)"
            )
        items = read_items(self, self.kernel, X, reset=True)
        weights = np.ones(count_items(items))
        classes, labels = read_classes(y, weights, self.class_weight)
        factors = read_class_weight(self.class_weight, classes, labels, weights)
        folds = self._folds(labels, groups, weights > 0)
        kernel, scheme = resolve_kernel(self, items, weights), Scheme(len(classes), self.multiclass)
        rows = Trainer(
            training_source(kernel, items), settings, max(Cs) * factors.max(), overlap=True
        )

        class_weight = "balanced" if isinstance(self.class_weight, str) else factors
        by_fold = held_out_scores(
            rows.source, rows.settings, scheme, labels, folds, Cs, class_weight=class_weight
        )
        results = []
        for (_, test), by_C in zip(folds, by_fold, strict=True):
            held_out = test if kernel is None else take_items(items, test), classes[labels[test]]
            results.append([scorer(_Answers(classes, scheme, s), *held_out) for s in by_C])
        if not np.isfinite(results).all():
            raise DataError("the score is undefined on a fold, which may lack a class; use fewer")
        self._choose(np.array(Cs), np.array(results, dtype=np.float64))
        return self._fit(
            Training(kernel, items, rows.source, classes, labels, weights), rows.settings
        )

    def _read_Cs(self) -> list[float]:
        if np.ndim(self.Cs) != 1 or len(self.Cs) == 0:
            raise ValueError(f"Cs must be a list of values of C, not {self.Cs!r}")
        for C in self.Cs:
            check_number("each of Cs", C, above=0, infinite=True)
        return [float(C) for C in self.Cs]

    def _folds(
        self, labels: Integers, groups: Any, present: Array
    ) -> list[tuple[Integers, Integers]]:
        groups = None if groups is None else read_column(groups, len(labels), "groups")
        if isinstance(self.cv, Integral):
            check_integer("cv", self.cv, 2)
            kind = StratifiedKFold if groups is None else StratifiedGroupKFold
            splitter = kind(self.cv, shuffle=True, random_state=self.random_state)
        else:
            splitter = check_cv(self.cv, labels, classifier=True)
        everything = np.arange(len(labels))
        with as_data_errors():
            folds = [
                (everything[a], everything[b]) for a, b in splitter.split(labels, labels, groups)
            ]
        folds = [(train[present[train]], test[present[test]]) for train, test in folds]
        if not folds or any(len(part) == 0 for fold in folds for part in fold):
            raise DataError("a fold is empty; use fewer folds, or more groups")
        return folds

    def _choose(self, Cs: Floats, scores: Floats) -> None:
        """`scores` has a row for each fold and a column for each C."""
        means = scores.T.copy().mean(axis=1)
        self._fold_scores, self.best_index_ = scores, int(means.argmax())
        self.C_, self.best_score_ = float(Cs[self.best_index_]), float(means.max())
        self.cv_results_ = {
            "params": [{"C": C} for C in Cs.tolist()],
            "param_C": Cs,
            **{f"split{fold}_test_score": row for fold, row in enumerate(scores)},
            "mean_test_score": means,
            "std_test_score": scores.std(axis=0),
            "rank_test_score": 1 + (means > means[:, None]).sum(axis=1),
        }

    def _two_class_fit(
        self, scheme: Scheme, labels: Integers, weights: Floats, start: Sparse | None
    ) -> tuple[TwoClassFit, float]:
        return SoftMargin([self.C_]), self.C_

    def _get_state(self) -> dict[str, Any]:
        tried = {"Cs": self.cv_results_["param_C"], "fold_scores": self._fold_scores}
        return super()._get_state() | tried

    def _set_state(self, state: Mapping[str, Any], n_machines: int = 1) -> None:
        super()._set_state(state)
        Cs = array_in(state, "Cs", (None,), infinite=True)
        scores = array_in(state, "fold_scores", (None, len(Cs)))
        if scores.size == 0:
            raise ValueError("it has no cross-validation scores")
        self._choose(Cs, scores)
