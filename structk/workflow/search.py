"""Choosing among kernels and values of C by cross-validation."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import structk
from structk.memory import memory_limit
from structk.workflow.defaults import default_costs
from structk.workflow.folds import Folds, make_folds, most_folds, sample
from structk.workflow.validation import Problem, Trial, cross_validate, within

_FOLDS = 5
#: Items on which a search that nobody asked for is run: by one matrix, and by fitting afresh.
_SAMPLE, _SMALL_SAMPLE = 6000, 2000
_LOWER_IS_BETTER = "mse", "mae"


@dataclass
class Search:
    """`direct` says that the trials are of the very model asked for, on all of the data."""

    trials: list[Trial]
    scoring: str
    problem: Problem
    folds: Folds
    direct: bool

    @property
    def best(self) -> Trial:
        """The first of the best."""
        choose = min if self.scoring in _LOWER_IS_BETTER else max
        return choose(self.trials, key=lambda trial: trial.score)


@dataclass
class Selection:
    """A problem, and the settings to choose among."""

    problem: Problem
    #: Makes the estimator for a kernel and a C.
    estimator: Callable[[Any, float | None], Any]
    kernels: list[Any]
    #: None asks for a range that suits each kernel, and [None] is for a learner without a C.
    Cs: list[Any] | None
    scoring: str
    #: None is 5, or as many as the data allows.
    n_folds: int | None
    seed: int
    #: Whether an SVC's cache may grow to hold the whole matrix.
    grows_cache: bool

    def search(self) -> Search:
        """Cross-validates every setting. A range of C that is ours is tried the quick way."""
        problem, items, stand_in = self.problem, np.arange(len(self.problem)), False
        if self.Cs is None:
            model = self.estimator(self.kernels[0], None)
            # C does for an SVC what it does for one with probabilities, and for a primal model.
            is_svc = isinstance(model, structk.SVC)
            stand_in = model.probability if is_svc else isinstance(model, structk.PrimalSVC)
            if len(problem) > (size := _SAMPLE if is_svc or stand_in else _SMALL_SAMPLE):
                items = sample(len(problem), size, self.seed, problem.strata, problem.groups)
                problem = problem.take(items)
        folds, trials = self._folds(problem), []
        with within(items, len(self.problem)):
            for kernel in self.kernels:
                model = self.estimator(kernel, None)
                Cs = self.Cs or default_costs(kernel, problem)
                trials += self._trials(_plain_svc(model) if stand_in else model, Cs, problem, folds)
        direct = problem is self.problem and not stand_in
        return Search(trials, self.scoring, problem, folds, direct)

    def evaluate(self, search: Search) -> tuple[Trial, Folds]:
        """The best setting's trial on all of the data."""
        best = search.best
        if search.direct:
            return best, search.folds
        folds = self._folds(self.problem)
        (trial,) = self._trials(self.estimator(best.kernel, None), [best.C], self.problem, folds)
        return trial, folds

    def fit(self) -> tuple[Any, Search | None]:
        """The estimator of the best setting, fitted to all of the data."""
        search, kernel, C = None, self.kernels[0], self.Cs[0] if self.Cs else None
        # With too few items to try a range of C, the estimator's own stands.
        several_Cs = len(self.Cs) > 1 if self.Cs else _most_folds(self.problem) > 1
        if several_Cs or len(self.kernels) > 1:
            with warnings.catch_warnings(action="ignore"):  # the last fit repeats those that matter
                search = self.search()
            kernel, C = search.best.kernel, search.best.C
        return self.problem.fit(self.estimator(kernel, C)), search

    def _folds(self, problem: Problem) -> Folds:
        n_folds = self.n_folds or max(min(_FOLDS, _most_folds(problem)), 2)
        return make_folds(len(problem), n_folds, self.seed, problem.strata, problem.groups)

    def _trials(self, model: Any, Cs: list[Any], problem: Problem, folds: Folds) -> list[Trial]:
        whole = 1.3 * 4 * len(problem) ** 2  # in float32, beside the solvers' own caches
        if self.grows_cache and isinstance(model, structk.SVC) and whole <= memory_limit() / 4:
            model.cache_size = max(model.cache_size, whole / 2**20)
        return cross_validate(model, Cs, problem, folds, self.scoring)


def _most_folds(problem: Problem) -> int:
    return most_folds(len(problem), problem.strata, problem.groups)


def _plain_svc(estimator: Any) -> Any:
    svc = structk.SVC(multiclass="ova")
    shared = svc.get_params().keys() - {"probability", "tol", "max_iter"}
    return svc.set_params(**{k: v for k, v in estimator.get_params(False).items() if k in shared})
