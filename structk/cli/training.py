"""What `train` and `cv` share: a problem made from DATA, and the settings to choose among."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from structk.arrays import Array
from structk.cli.inputs import Examples, read_examples
from structk.cli.kernels import kernel_for, scaling_for
from structk.cli.learning import Choosing, Learning
from structk.cli.matrices import read_precomputed, require_square
from structk.cli.options import PRECOMPUTED, Reading, Running, misuse
from structk.cli.sides import read_groups
from structk.errors import DataError, warn
from structk.labels import find_class, label_texts, positive_class
from structk.workflow.defaults import Scaling, default_kernels, warn_of_uneven_scales
from structk.workflow.search import Selection
from structk.workflow.tasks import Classification, Novelty, Ranking, Regression, Task
from structk.workflow.validation import Problem

_SKLEARN_NAMES = {
    "roc_auc": "auroc",
    "roc_auc_ovr": "auroc",
    "f1_macro": "f1",
    "neg_mean_squared_error": "mse",
    "neg_mean_absolute_error": "mae",
}


def prepare(
    data: list[str], learning: Learning, choosing: Choosing, reading: Reading, running: Running
) -> tuple[Examples, Scaling, Selection]:
    """DATA as it will be learned, how it was rescaled for that, and the choice to be made."""
    numeric, scaling = learning.task in ("regress", "rank"), {}
    if learning.precomputed:
        require_square(examples := read_precomputed(data, reading, numeric=numeric))
        kernels: list[Any] = [PRECOMPUTED]
    else:
        examples = read_examples(data, reading, numeric=numeric)
        kernels = _kernels(examples, learning)
        if not learning.no_standardize:
            examples.rescale(scaling := scaling_for(examples, kernels))
    if choosing.groups is not None:
        examples.groups = read_groups(choosing.groups, examples)
    task, y = _task_for(examples, learning)
    problem = Problem(task, examples.X, y, examples.groups, learning.precomputed)
    selection = Selection(
        problem,
        partial(learning.estimator, y=y, seed=choosing.seed, running=running),
        [kernels] if learning.mkl else kernels,
        (learning.Cs or None) if "C" in learning.parameters else [None],
        _scoring(problem, learning, choosing.scoring),
        choosing.folds,
        choosing.seed,
        grows_cache=learning.cache_size is None,
    )
    return examples, scaling, selection


def _kernels(examples: Examples, learning: Learning) -> list[Any]:
    if learning.kernels:
        return [kernel_for(examples, given) for given in learning.kernels]
    if learning.mkl:
        if examples.kind != "record":
            misuse("--mkl", "it needs two or more --kernel, or data with several fields")
        return default_kernels(examples.X, examples.fields)
    if examples.kind == "vector":
        warn_of_uneven_scales(examples.X)
    use = "primal" if learning.primal else learning.task or "classify"
    return [kernel_for(examples, None, use)]


def _scoring(problem: Problem, learning: Learning, asked: str | None) -> str:
    task = problem.task
    if asked is None:
        if isinstance(task, Novelty) and len(set(task.truth(problem.y))) == 1:
            return "accuracy"
        return "balanced_accuracy" if learning.weights == "balanced" else task.measures[0]
    if (name := _SKLEARN_NAMES.get(asked, asked)) not in task.measures:
        misuse("--scoring", f"to {task.name}, it is one of {', '.join(task.measures)}")
    return name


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
    if isinstance(weights := learning.weights_for(y), dict):  # A class of no weight isn't learned.
        classes = label_texts([label for label in np.unique(y) if weights.get(label) != 0])
        if len(classes) < 2:
            misuse("--class-weight", "two or more classes must keep a weight above 0")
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
