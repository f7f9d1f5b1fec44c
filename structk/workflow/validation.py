"""Cross-validation of any task over several values of C, keeping each item's prediction."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from structk.arrays import Array, Floats, Integers, Items
from structk.errors import DataError
from structk.items import count_items, numbered_from, take_items
from structk.kernels import Kernel
from structk.machines.expansion import training_source
from structk.machines.multiclass import Scheme
from structk.machines.selection import held_out_scores
from structk.memory import memory_limit
from structk.progress import track
from structk.workflow.folds import Folds
from structk.workflow.tasks import Classification, Novelty, Outcome, Ranking, Task


@dataclass
class Problem:
    """Labelled items, or if `precomputed` the matrix of them against themselves."""

    task: Task
    X: Items
    y: Array
    groups: Array | None = None
    precomputed: bool = False

    def __len__(self) -> int:
        return count_items(self.X)

    @property
    def strata(self) -> Array | None:
        """What folds should share out evenly."""
        if not isinstance(self.task, Classification):
            return None
        return self.task.truth(self.y).astype(str) if isinstance(self.task, Novelty) else self.y

    def take(self, items: Integers, columns: Integers | None = None) -> Problem:
        if self.precomputed:
            X = self.X[np.ix_(items, items if columns is None else columns)]
        else:
            X = take_items(self.X, items)
        groups = None if self.groups is None else self.groups[items]
        return replace(self, X=X, y=self.y[items], groups=groups)

    def trainable(self, items: Integers) -> Integers:
        """Those of the items that a model may learn from: for novelty, the normal ones."""
        if not isinstance(self.task, Novelty):
            return items
        normal: Integers = items[self.task.truth(self.y[items]) == "normal"]
        return normal

    def fit(self, estimator: Any, items: Integers | None = None) -> Any:
        items = self.trainable(np.arange(len(self)) if items is None else items)
        part = self if len(items) == len(self) else self.take(items)
        extra = {"groups": part.groups} if isinstance(self.task, Ranking) else {}
        with within(items, len(self)):
            return estimator.fit(part.X, part.y, **extra)


@dataclass
class Trial:
    """One setting's held-out predictions, and each fold's score; NaN where it has none."""

    kernel: Any
    C: float | None
    outcome: Outcome
    fold_scores: Floats

    @property
    def score(self) -> float:
        return float(np.nanmean(self.fold_scores))


def cross_validate(
    estimator: Any, Cs: Sequence[float | None], problem: Problem, folds: Folds, scoring: str
) -> list[Trial]:
    """A trial for each C. None leaves the estimator as it is."""
    plain = type(estimator).__name__ == "SVC" and not estimator.probability
    by_fold = (_from_one_matrix if plain else _by_refitting)(estimator, Cs, problem, folds)
    task, truth, groups = problem.task, problem.task.truth(problem.y), problem.groups
    order = np.argsort(np.concatenate([held for _, held in folds]))
    trials = []
    for C, outcomes in zip(Cs, zip(*by_fold, strict=True), strict=True):
        scores = [
            task.judge(truth[held], out, None if groups is None else groups[held]).measure(scoring)
            for (_, held), out in zip(folds, outcomes, strict=True)
        ]
        whole = Outcome.join(outcomes, order)
        if not any(map(math.isfinite, scores)):  # as when each fold holds a single class
            scores = [task.judge(truth, whole, groups).measure(scoring)]
        if not any(map(math.isfinite, scores)):
            raise DataError(
                f"{scoring} can't be measured on these labels; score by another measure"
            )
        finite = np.where(np.isfinite(scores), scores, np.nan)
        trials.append(Trial(kernel_of(estimator), C, whole, finite))
    return trials


def kernel_of(estimator: Any) -> Any:
    """A kernel, a name, a list of kernels, or None."""
    inner = getattr(estimator, "estimator", estimator)
    return getattr(inner, "kernel", getattr(inner, "kernels", None))


def _from_one_matrix(
    svc: Any, Cs: Sequence[Any], problem: Problem, folds: Folds
) -> list[list[Outcome]]:
    from structk.learners.base import read_settings
    from structk.learners.inputs import read_items, resolve_kernel
    from structk.learners.targets import read_class_weight, read_classes

    assert isinstance(problem.task, Classification)
    items, weights = read_items(svc, svc.kernel, problem.X, reset=True), np.ones(len(problem))
    classes, labels = read_classes(problem.y, weights, svc.class_weight)
    factors = svc.class_weight
    if not isinstance(factors, str):
        factors = read_class_weight(factors, classes, labels, weights)
    source = training_source(resolve_kernel(svc, items), items)
    scheme = Scheme(len(classes), svc.multiclass)
    by_fold = held_out_scores(
        source, read_settings(svc), scheme, labels, folds, Cs, weights=weights, class_weight=factors
    )
    return [[problem.task.decide(scheme.class_scores(s)) for s in fold] for fold in by_fold]


def _by_refitting(
    estimator: Any, Cs: Sequence[float | None], problem: Problem, folds: Folds
) -> list[list[Outcome]]:
    from sklearn.base import clone

    verbose = bool(getattr(estimator, "verbose", False))
    if _shares_a_matrix(estimator, len(problem)):
        matrix = estimator.kernel(problem.X, n_jobs=estimator.n_jobs, progress=verbose)
        estimator = clone(estimator).set_params(kernel="precomputed")
        problem = replace(problem, X=matrix, precomputed=True)
    by_fold: list[list[Outcome]] = []
    with track("Cross-validating", len(folds) * len(Cs), verbose) as done:
        for train, held in folds:
            train = problem.trainable(train)
            _check_classes(problem, train)
            queries = problem.take(held, train).X
            by_fold.append([])
            for C in Cs:
                model = clone(estimator) if C is None else clone(estimator).set_params(C=C)
                problem.fit(model, train)
                with within(held, len(problem)):
                    by_fold[-1].append(problem.task.predict(model, queries))
                done.advance()
    return by_fold


def _shares_a_matrix(estimator: Any, n_items: int) -> bool:
    """Whether to compute the kernel once for all folds. Rows of vectors are cheaper than copies."""
    kernel = getattr(estimator, "kernel", None)
    return (
        isinstance(kernel, Kernel)
        and kernel._structure != "vector"
        and type(estimator).__name__ != "PrimalSVC"
        and 2 * 8 * n_items**2 <= memory_limit() / 4
    )


def _check_classes(problem: Problem, train: Integers) -> None:
    task = problem.task
    if type(task) is Classification:
        for name in sorted(set(task.classes) - set(task.truth(problem.y[train]))):
            raise DataError(f"one fold holds out every item of the class {name!r}; it needs more")


@contextmanager
def within(positions: Integers, n_items: int) -> Iterator[None]:
    """For work on some of `n_items` items, whose messages must not name the wrong ones."""
    with numbered_from(positions), warnings.catch_warnings():
        if len(positions) < n_items:
            warnings.filterwarnings("ignore", ".* no features under this kernel")
        yield
