"""The four kinds of learning: what a model says of items, and how that is judged."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from structk import rankings
from structk.arrays import Array, Floats, Integers, Items
from structk.labels import as_classes, find_class, label_texts, positive_class
from structk.workflow.tallies import ClassTally, RankTally, Report, Tally, TargetTally


@dataclass
class Outcome:
    """What a model says of some items: a class or a number each, and any columns of evidence."""

    predicted: Array
    scores: Floats | None = None
    probabilities: Floats | None = None

    @classmethod
    def join(cls, outcomes: Sequence[Outcome], order: Integers | slice = slice(None)) -> Self:
        """One outcome after another, and then their items in that `order`."""
        parts = zip(*(vars(outcome).values() for outcome in outcomes), strict=True)
        joined: list[Any] = [None if p[0] is None else np.concatenate(p)[order] for p in parts]
        return cls(*joined)


@dataclass
class Task:
    name: ClassVar[str]
    #: What a report holds. The first is what a search goes by, unless told otherwise.
    measures: ClassVar[tuple[str, ...]]

    def truth(self, y: Array) -> Array:
        """Labels as read, in the terms of `Outcome.predicted`."""
        return np.asarray(y, dtype=np.float64)

    def predict(self, estimator: Any, X: Items) -> Outcome:
        return Outcome(estimator.predict(X))

    def columns(self, outcome: Outcome) -> dict[str, Array]:
        return {"prediction": outcome.predicted}

    def tally(self) -> Tally:
        """An empty one, to add blocks of items to."""
        raise NotImplementedError

    def judge(self, truth: Array, outcome: Outcome, groups: Array | None = None) -> Tally:
        (tally := self.tally()).add(truth, outcome.predicted, outcome.scores, groups)
        return tally

    def report(self, truth: Array, outcome: Outcome, groups: Array | None = None) -> Report:
        return self.judge(truth, outcome, groups).report(self.measures)


@dataclass
class Regression(Task):
    """
    >>> Regression().report(np.array([1.0, 3.0]), Outcome(np.array([1.0, 2.0])))
    {'n': 2, 'mse': 0.5, 'mae': 0.5, 'r2': 0.5}
    """

    name = "regress"
    measures = ("mse", "mae", "r2")

    def tally(self) -> Tally:
        return TargetTally()


@dataclass
class Ranking(Task):
    name = "rank"
    measures = tuple(rankings.MEASURES)

    def tally(self) -> Tally:
        return RankTally()


@dataclass
class Classification(Task):
    """With a `positive` class there is one score, rising towards it; otherwise one a class.

    >>> task = Classification(["a", "b"], "a")
    >>> outcome = task.decide(np.array([-0.9, -0.2, 0.4]))
    >>> report = task.report(task.truth(np.array(["a", "b", "b"])), outcome)
    >>> report["recall"], report["auroc"]
    ({'a': 1.0, 'b': 0.5}, 1.0)
    """

    name = "classify"
    measures: ClassVar[tuple[str, ...]] = (
        "accuracy",
        "balanced_accuracy",
        "f1",
        "auroc",
        "average_precision",
    )

    classes: list[str]
    positive: str | None

    @property
    def scored(self) -> list[str]:
        return self.classes if self.positive is None else [self.positive]

    @property
    def rejection(self) -> str:
        """What is predicted in place of a class that is too unsure."""
        return "(rejected)" if "rejected" in self.classes else "rejected"

    def truth(self, y: Array) -> Array:
        return np.array(as_classes(y, self.classes), dtype=object)

    def decide(self, scores: Floats) -> Outcome:
        """From a decision function: a column a class, or one that rises towards the last of two."""
        scores, names = scores.reshape(len(scores), -1), np.array(self.classes, dtype=object)
        if self.positive is None:
            return Outcome(names[scores.argmax(axis=1)], scores)
        predicted = names[(scores[:, 0] > 0).astype(np.intp)]
        return Outcome(predicted, scores if self.positive == self.classes[1] else -scores)

    def predict(self, estimator: Any, X: Items) -> Outcome:
        if not hasattr(estimator, "decision_function"):
            chances = estimator.predict_proba(X) if hasattr(estimator, "predict_proba") else None
            outcome = Outcome(self.truth(estimator.predict(X)), None, chances)
            if chances is not None:
                outcome.scores = chances[:, [self.classes.index(name) for name in self.scored]]
            return outcome
        scores = estimator.decision_function(X)
        outcome = self.decide(scores)
        # Every further call would compute the kernel again, so use what the scores imply.
        if getattr(estimator, "probability", False):
            odds = scores if scores.ndim == 2 else np.column_stack([np.zeros(len(scores)), scores])
            outcome.probabilities = np.exp(odds - np.logaddexp.reduce(odds, 1, keepdims=True))
        elif hasattr(estimator, "predict_proba"):
            outcome.probabilities = estimator.predict_proba(X)
        elif self.positive is None and not getattr(estimator, "break_ties", True):
            outcome.predicted = self.truth(estimator.predict(X))
        return outcome

    def reject(self, outcome: Outcome, below: float) -> None:
        """Withholds each prediction whose probability is less than `below`."""
        assert outcome.probabilities is not None
        outcome.predicted[outcome.probabilities.max(axis=1) < below] = self.rejection

    def columns(self, outcome: Outcome) -> dict[str, Array]:
        columns = super().columns(outcome)
        for title, names, values in (
            ("score", self.scored, outcome.scores),
            ("probability", self.classes, outcome.probabilities),
        ):
            if values is not None:
                columns |= {f"{title}:{n}": v for n, v in zip(names, values.T, strict=True)}
        return columns

    def tally(self) -> Tally:
        return ClassTally(self.classes, self.positive)


@dataclass
class Novelty(Classification):
    """An item is normal if its label is among `normal`, and novel otherwise."""

    name = "novelty"
    measures = ("auroc", "accuracy", "balanced_accuracy", "average_precision")

    classes: list[str] = field(default_factory=lambda: ["novel", "normal"])
    positive: str | None = "normal"
    normal: list[str] = field(default_factory=lambda: ["normal", "1"])

    def truth(self, y: Array) -> Array:
        texts = label_texts(y)
        side = {
            text: self.classes[find_class(text, self.normal) is not None] for text in set(texts)
        }
        return np.array([side[text] for text in texts], dtype=object)


def task_of(
    estimator: Any, positive: str | None = None, normal: list[str] | None = None
) -> Task | None:
    """The task that a fitted estimator does, if any."""
    from sklearn import base

    if hasattr(estimator, "classes_") and base.is_classifier(estimator):
        classes = label_texts(estimator.classes_)
        return Classification(classes, positive_class(classes, asked=positive))
    if base.is_outlier_detector(estimator):
        return Novelty(normal=label_texts(np.array(normal))) if normal else Novelty()
    if type(estimator).__name__ == "RankSVM":
        return Ranking()
    return Regression() if base.is_regressor(estimator) else None
