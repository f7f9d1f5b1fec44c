"""Cross-validation in which folds are views of one kernel matrix."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from structk._ext.algebra import Weighted
from structk._ext.rows import RowSource
from structk.arrays import Floats, Integers
from structk.kernels.gram import fill_matrix
from structk.machines.multiclass import Scheme, SoftMargin, TwoClassFit, weigh_classes
from structk.machines.small_classes import fit_small_classes, suits
from structk.machines.trainer import Trainer, coefficient_matrix, warn_of_trouble
from structk.solver.problems import Machine
from structk.solver.workspace import Settings


def fit_folds(
    trainer: Trainer,
    scheme: Scheme,
    labels: Integers,
    fold_weights: Sequence[Floats],
    fit: TwoClassFit,
    n_settings: int = 1,
) -> list[list[list[Machine]]]:
    """Machines by fold, setting and contest. A fold gives weight 0 to what it holds out."""
    if isinstance(fit, SoftMargin) and suits(trainer, scheme, labels, fold_weights, fit):
        return fit_small_classes(trainer, scheme, labels, fold_weights, fit.Cs)
    jobs = [job for w in fold_weights for job in scheme.jobs(labels, w, fit, n_settings)]
    results, n = trainer.run(jobs, n_settings), scheme.n_machines
    return [
        [[result[s] for result in results[first : first + n]] for s in range(n_settings)]
        for first in range(0, len(results), n)
    ]


def score_within(trainer: Trainer, machines: Sequence[Machine], items: Integers) -> Floats:
    """The machines' scores for some of the trainer's own items."""
    coefficients = coefficient_matrix(machines, trainer.source.n_rows)
    support = np.unique(coefficients.indices)
    source = Weighted(trainer.source.take(items, support), coefficients[:, support])
    scores: Floats = fill_matrix(source, n_threads=trainer.settings.n_threads)
    return scores + [machine.intercept for machine in machines]


def held_out_scores(
    source: RowSource,
    settings: Settings,
    scheme: Scheme,
    labels: Integers,
    folds: Sequence[tuple[Integers, Integers]],
    Cs: Sequence[float],
    *,
    weights: Floats | None = None,
    class_weight: Floats | str | None = None,
) -> Iterator[list[Floats]]:
    """Cross-validates C-SVC: for each (train, test) fold, each C's machine scores on `test`.

    No row of the source is computed twice while the cache has room, and each C starts from the
    next smaller one. `class_weight` is a factor for each class, or "balanced" within each fold.
    """
    fold_weights = []
    for train, _ in folds:
        own = np.bincount(train, minlength=len(labels)).astype(np.float64)
        own *= 1.0 if weights is None else weights
        fold_weights.append(own * weigh_classes(labels, own, class_weight)[labels])
    trainer = Trainer(source, settings, max(Cs) * np.max(fold_weights), overlap=True)
    rising = sorted(set(Cs))
    fitted = fit_folds(trainer, scheme, labels, fold_weights, SoftMargin(rising), len(rising))
    warn_of_trouble(m for fold in fitted for machines in fold for m in machines)
    for fold, (_, test) in zip(fitted, folds, strict=True):
        machines = [machine for C in Cs for machine in fold[rising.index(C)]]
        yield np.hsplit(score_within(trainer, machines, test), len(Cs))
