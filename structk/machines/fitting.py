"""Whole fits, from the training items' row source to machines."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from structk._ext.rows import RowSource
from structk.arrays import Floats, Integers
from structk.machines.multiclass import Scheme, TwoClassFit
from structk.machines.probability import fit_sigmoid
from structk.machines.selection import fit_folds, score_within
from structk.machines.trainer import Trainer
from structk.solver.problems import Machine
from structk.solver.workspace import Settings, Workspace

_INNER_FOLDS = 5


@dataclass(frozen=True)
class Calibration:
    """A request for probabilities: the seed of the inner folds, and each item's weight in them."""

    seed: int
    weights: Floats


def fit_one(
    source: RowSource, settings: Settings, largest: float, job: Callable[[Workspace], Machine]
) -> Machine:
    """A regression or novelty machine, whose coefficients are at most `largest`."""
    return Trainer(source, settings, largest).run([job])[0]


def fit_classes(
    source: RowSource,
    settings: Settings,
    scheme: Scheme,
    labels: Integers,
    weights: Floats,
    fit: TwoClassFit,
    bound: float,
    calibration: Calibration | None = None,
) -> tuple[list[Machine], Floats | None]:
    """The scheme's machines, and with `calibration` each one's sigmoid.

    `bound` is the largest coefficient of an item of weight 1.
    """
    overlap = calibration is not None or not scheme.pairwise
    trainer = Trainer(
        source, settings, bound * weights.max(), several=scheme.n_machines > 1, overlap=overlap
    )
    if calibration is None:
        return fit_folds(trainer, scheme, labels, [weights], fit)[0][0], None

    folds = deal_folds(labels, weights > 0, _INNER_FOLDS, calibration.seed)
    fold_weights = [weights * (folds != fold) for fold in range(folds.max() + 1)]
    (machines,), *inner = fit_folds(trainer, scheme, labels, [weights, *fold_weights], fit)
    scores = np.zeros((len(labels), scheme.n_machines))
    for fold, (fold_machines,) in enumerate(inner):
        held_out = np.flatnonzero(folds == fold)
        scores[held_out] = score_within(trainer, fold_machines, held_out)
    sigmoids = []
    for m, (first, second) in enumerate(scheme.sides(labels, weights)):
        items = np.concatenate([first, second])
        positive = np.repeat([1.0, 0.0], [len(first), len(second)])
        sigmoids.append(fit_sigmoid(scores[items, m], positive, calibration.weights[items]))
    return machines, np.array(sigmoids)


def deal_folds(labels: Integers, present: np.ndarray, n_folds: int, seed: int) -> Integers:
    """Each item's fold, with every class spread evenly; -1 for those not present."""
    # The legacy generator, whose stream numpy promises never to change.
    shuffled = np.random.RandomState(seed).permutation(np.flatnonzero(present))
    folds = np.full(len(labels), -1)
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    folds[by_class] = np.arange(len(by_class)) % n_folds
    return folds
