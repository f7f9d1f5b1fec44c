"""What `train` and `cv` share: a problem made from DATA, and the search for its best setting."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

import structk
from structk.arrays import Array
from structk.cli.inputs import Examples, Scaling, locating, read_examples
from structk.cli.kernels import kernel_for, learn_scaling
from structk.cli.learning import Choosing, Learning
from structk.cli.matrices import read_precomputed, require_square
from structk.cli.options import PRECOMPUTED, Reading, Running, misuse
from structk.cli.sides import read_groups
from structk.errors import DataError, warn
from structk.labels import find_class, label_texts, positive_class
from structk.memory import memory_limit
from structk.workflow.defaults import default_costs, default_kernels, warn_of_uneven_scales
from structk.workflow.folds import Folds, make_folds, most_folds, sample
from structk.workflow.tasks import Classification, Novelty, Ranking, Regression, Task
from structk.workflow.validation import Problem, Trial, best_trial, cross_validate, numbered_as

_FOLDS = 5
#: Items on which a search that nobody asked for is run: by one matrix, and by fitting afresh.
_SAMPLE, _SMALL_SAMPLE = 6000, 2000
_SKLEARN_NAMES = {
    "roc_auc": "auroc",
    "roc_auc_ovr": "auroc",
    "f1_macro": "f1",
    "neg_mean_squared_error": "mse",
    "neg_mean_absolute_error": "mae",
}


@dataclass
class Search:
    """`direct` says that the trials are of the very model asked for, on all of the data."""

    trials: list[Trial]
    best: Trial
    scoring: str
    problem: Problem
    folds: Folds
    direct: bool


class Training:
    def __init__(
        self,
        data: list[str],
        learning: Learning,
        choosing: Choosing,
        reading: Reading,
        running: Running,
    ) -> None:
        self.learning, self.choosing, self.running = learning, choosing, running
        numeric = learning.task in ("regress", "rank")
        self.scaling: Scaling = {}
        if learning.precomputed:
            self.examples = examples = read_precomputed(data, reading, numeric=numeric)
            require_square(examples)
            self.kernels: list[Any] = [PRECOMPUTED]
        else:
            self.examples = examples = read_examples(data, reading, numeric=numeric)
            self.kernels = self._kernels()
        if choosing.groups is not None:
            examples.groups = read_groups(choosing.groups, examples)
        task, y = _task_for(examples, learning)
        self.problem = Problem(task, examples.X, y, examples.groups, learning.precomputed)
        self.scoring = self._scoring()

    def _kernels(self) -> list[Any]:
        examples, learning = self.examples, self.learning
        use = "primal" if learning.primal else learning.task or "classify"
        kernels = [kernel_for(examples, given, use) for given in learning.kernels]
        if learning.mkl and not kernels:
            if examples.kind != "record":
                misuse("--mkl", "it needs two or more --kernel, or data with several fields")
            kernels = default_kernels(examples.X, examples.fields)
        kernels = kernels or [kernel_for(examples, None, use)]
        if not learning.kernels and examples.kind == "vector":
            warn_of_uneven_scales(examples.X)
        if not learning.no_standardize:
            self.scaling = learn_scaling(examples, kernels)
            examples.rescale(self.scaling)
        return [kernels] if learning.mkl else kernels

    def _scoring(self) -> str:
        task, asked = self.problem.task, self.choosing.scoring
        if asked is None:
            if isinstance(task, Novelty) and len(set(task.truth(self.problem.y))) == 1:
                return "accuracy"
            return "balanced_accuracy" if self.learning.weights == "balanced" else task.measures[0]
        if (name := _SKLEARN_NAMES.get(asked, asked)) not in task.measures:
            misuse("--scoring", f"to {task.name}, it is one of {', '.join(task.measures)}")
        return name

    def estimator(self, kernel: Any, C: float | None) -> Any:
        return self.learning.estimator(kernel, C, self.problem, self.choosing.seed, self.running)

    @property
    def chooses_C(self) -> bool:
        return not self.learning.Cs and "C" in self.learning.parameters

    @property
    def has_choice(self) -> bool:
        """Whether there are several settings. With too few items to try them, C is just 1."""
        problem = self.problem
        enough = most_folds(len(problem), problem.strata, problem.groups) > 1
        return len(self.kernels) > 1 or len(self.learning.Cs) > 1 or (self.chooses_C and enough)

    def folds(self, problem: Problem) -> Folds:
        strata, groups = problem.strata, problem.groups
        n_folds = self.choosing.folds or max(
            min(_FOLDS, most_folds(len(problem), strata, groups)), 2
        )
        return make_folds(len(problem), n_folds, self.choosing.seed, strata, groups)

    def search(self) -> Search:
        """Cross-validates every setting. A range of C that is ours is tried the quick way."""
        problem, learning, seed = self.problem, self.learning, self.choosing.seed
        # C does for an SVC what it does for one with probabilities, and for a primal model.
        stand_in = self.chooses_C and (
            learning.primal or (learning.probability and not learning.mkl)
        )
        size = _SAMPLE if stand_in or learning.learner is structk.SVC else _SMALL_SAMPLE
        items = np.arange(len(problem))
        if self.chooses_C and len(problem) > size:
            items = sample(len(problem), size, seed, problem.strata, problem.groups)
            problem = problem.take(items)
        folds, trials = self.folds(problem), []
        with locating(self.examples), numbered_as(items, len(self.problem)):
            for kernel in self.kernels:
                estimator = self.estimator(kernel, None)
                if stand_in:
                    estimator = _plain_svc(estimator)
                Cs: list[Any] = default_costs(kernel, problem) if self.chooses_C else learning.Cs
                trials += self._trials(estimator, kernel, Cs or [None], problem, folds)
        direct = problem is self.problem and not stand_in
        return Search(
            trials, best_trial(trials, self.scoring), self.scoring, problem, folds, direct
        )

    def evaluate(self, search: Search) -> tuple[Trial, Folds]:
        """The best setting's trial on all of the data."""
        if search.direct:
            return search.best, search.folds
        kernel, C, folds = search.best.kernel, search.best.C, self.folds(self.problem)
        with locating(self.examples):
            (trial,) = self._trials(self.estimator(kernel, C), kernel, [C], self.problem, folds)
        return trial, folds

    def _trials(
        self, estimator: Any, kernel: Any, Cs: list[Any], problem: Problem, folds: Folds
    ) -> list[Trial]:
        whole = 1.3 * 4 * len(problem) ** 2  # in float32, beside the solvers' own caches
        roomy = 200 * 2**20 < whole <= memory_limit() / 4
        if roomy and self.learning.cache_size is None and isinstance(estimator, structk.SVC):
            estimator.cache_size = whole / 2**20
        trials = cross_validate(estimator, Cs, problem, folds, self.scoring)
        for trial in trials:
            trial.kernel = kernel
        return trials

    def fit(self) -> tuple[Any, Search | None]:
        """The estimator of the best setting, fitted to all of the data."""
        search, kernel, C = None, self.kernels[0], next(iter(self.learning.Cs), None)
        if self.has_choice:
            with warnings.catch_warnings(action="ignore"):  # the last fit repeats those that matter
                search = self.search()
            kernel, C = search.best.kernel, search.best.C
        with locating(self.examples):
            return self.problem.fit(self.estimator(kernel, C)), search


def _plain_svc(estimator: Any) -> Any:
    svc = structk.SVC(multiclass="ova")
    shared = svc.get_params().keys() - {"probability", "tol", "max_iter"}
    return svc.set_params(**{k: v for k, v in estimator.get_params(False).items() if k in shared})


def _task_for(examples: Examples, learning: Learning) -> tuple[Task, Array]:
    if learning.task == "novelty":
        return _novelty(examples, learning.positive)
    y = examples.labels()
    if learning.task == "regress":
        return Regression(), y
    if learning.task == "rank":
        examples.queries()
        return Ranking(), y
    if y.dtype.kind == "f" and (y != y.round()).any():
        y = np.array(label_texts(y))
    classes = label_texts(np.unique(y))
    if len(classes) < 2:
        raise DataError(
            f"{examples.name}: every item has the class {classes[0]!r}, but a classifier needs "
            "two or more; to learn from one, pass --task novelty"
        )
    if learning.task is None and (len(classes) > 1000 or len(classes) > max(len(y) / 3, 20)):
        raise DataError(
            f"{examples.name}: {len(y):,} items have {len(classes):,} different labels; pass "
            "--task regress if they are quantities, or --task classify if they are classes"
        )
    positive = positive_class(classes, asked=learning.positive, first_named=examples.first_class)
    return Classification(classes, positive), y


def _novelty(examples: Examples, asked: str | None) -> tuple[Task, Array]:
    if examples.y is None and asked is None:
        return Novelty(), np.full(len(examples), "normal")
    classes = label_texts(np.unique(y := examples.labels()))
    if asked is None:
        if len(classes) > 1:
            warn(f"all {len(classes):,} classes count as normal; --positive CLASS names just one")
        return Novelty(normal=classes), y
    if (normal := find_class(asked, classes)) is None:
        raise DataError(f"{examples.name}: no item has the class {asked!r}")
    return Novelty(normal=[normal]), y
