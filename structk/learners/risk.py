"""Acting on probabilities when some mistakes cost more than others."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from structk.arrays import Array, Floats
from structk.checks import check_number
from structk.learners.base import store_arguments
from structk.learners.targets import read_column, read_weights
from structk.machines.state import array_in, entry_in


class MinimumRiskClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Takes the action of least expected loss: naming a class, or rejecting the item.

    Parameters
    ----------
    estimator : classifier with `predict_proba`
    loss : matrix, optional
        `loss[i][j]` is the cost of predicting `classes_[j]` when the truth is `classes_[i]`, laid
        out as a confusion matrix is. By default every mistake costs 1.
    reject_cost : float, optional
        The cost of giving no answer. Under the default loss, an item is rejected if no class has
        a probability of 1 - reject_cost.
    reject_label : any
        What `predict` gives for a rejected item.

    Examples
    --------
    >>> from structk import ParzenClassifier
    >>> model = MinimumRiskClassifier(ParzenClassifier("rbf"), reject_cost=0.2, reject_label="?")
    >>> model.fit([[0], [2]], ["a", "b"]).predict([[0], [1]]).tolist()
    ['a', '?']
    """

    estimator: Any
    loss: Any
    reject_cost: float | None
    reject_label: Any

    def __init__(
        self,
        estimator: Any,
        *,
        loss: Any = None,
        reject_cost: float | None = None,
        reject_label: Any = None,
    ) -> None:
        store_arguments(locals())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **options: Any) -> Self:
        """Fits a copy of the estimator, to which any options go."""
        if not hasattr(self.estimator, "predict_proba"):
            raise ValueError("the estimator must give probabilities, as SVC(probability=True) does")
        if sample_weight is not None:
            options["sample_weight"] = sample_weight
        self._adopt(clone(self.estimator).fit(X, y, **options))
        return self

    def _adopt(self, fitted: Any) -> None:
        self._losses(fitted.classes_)
        self.estimator_, self.classes_ = fitted, fitted.classes_
        for name in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(name, None)
            if hasattr(fitted, name):
                setattr(self, name, getattr(fitted, name))

    def _losses(self, classes: Array) -> Floats:
        """A row for each true class, and a column for each action."""
        n = len(classes)
        try:
            loss = 1 - np.eye(n) if self.loss is None else np.array(self.loss, dtype=np.float64)
            loss = array_in({"loss": loss}, "loss", (n, n))
        except (TypeError, ValueError):
            raise ValueError(
                f"loss must be {n} by {n} finite numbers: a row for each true class and a column "
                f"for each predicted one, in the order {classes.tolist()}"
            ) from None
        if self.reject_cost is None:
            return loss
        check_number("reject_cost", self.reject_cost)
        if self.reject_label in classes.tolist():
            raise ValueError(f"reject_label {self.reject_label!r} is also a class; choose another")
        return np.column_stack([loss, np.full(n, self.reject_cost)])

    def predict_proba(self, X: Any) -> Floats:
        """The estimator's probabilities."""
        check_is_fitted(self)
        probabilities: Floats = self.estimator_.predict_proba(X)
        return probabilities

    def predict(self, X: Any) -> Array:
        """Each item's class of least expected loss, or `reject_label` if rejecting costs less."""
        best = (self.predict_proba(X) @ self._losses(self.classes_)).argmin(axis=1)
        actions: Array = self.classes_
        if self.reject_cost is not None:
            alike = type(self.reject_label) is type(actions.tolist()[0])
            actions = np.array([*actions.tolist(), self.reject_label], None if alike else object)
        taken: Array = actions[best]
        return taken

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of items given their true class. A rejected item counts as wrong."""
        predicted = self.predict(X).astype(object)
        right = predicted == read_column(y, len(predicted)).astype(object)
        return float(np.average(right, weights=read_weights(sample_weight, len(right))))

    def _get_state(self) -> dict[str, Any]:
        check_is_fitted(self)
        return {"estimator": self.estimator_}

    def _set_state(self, state: Mapping[str, Any]) -> None:
        fitted = entry_in(state, "estimator", ClassifierMixin)
        if not (hasattr(fitted, "classes_") and hasattr(fitted, "predict_proba")):
            raise ValueError("its estimator must be fitted, and give probabilities")
        self._adopt(fitted)
