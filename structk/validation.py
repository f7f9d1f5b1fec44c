"""Cross-validation that keeps each item's held-out prediction."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from structk.arrays import Array, Floats, Integers, Items
from structk.errors import DataError
from structk.labels import label_text
from structk.machines.expansion import training_source
from structk.machines.multiclass import Scheme
from structk.machines.selection import held_out_scores

#: For each fold, the items to train on and those held out.
Folds: TypeAlias = Sequence[tuple[Integers, Integers]]


def stratified_folds(y: Array, n_folds: int, seed: int) -> Folds:
    from sklearn.model_selection import StratifiedKFold

    classes, sizes = np.unique(y, return_counts=True)
    if sizes.max() < n_folds:
        raise DataError(
            f"{n_folds} folds need a class of at least {n_folds} items, but the largest has "
            f"{sizes.max()}; use fewer folds"
        )
    if sizes.min() < 2:
        raise DataError(
            f"the class {label_text(classes[sizes.argmin()])!r} has one item, which can't be "
            "both trained on and held out"
        )
    return list(StratifiedKFold(n_folds, shuffle=True, random_state=seed).split(y, y))


def held_out_decisions(classifier: Any, X: Items, y: Array, folds: Folds) -> Floats:
    """Each item's decision function, from the SVC that was fitted without its fold."""
    from structk.learners.base import read_settings
    from structk.learners.inputs import read_classes, read_items, resolve_kernel

    items = read_items(classifier, classifier.kernel, X, reset=True)
    classes, labels = read_classes(y, np.ones(len(y)))
    source = training_source(resolve_kernel(classifier, items), items)
    scheme, settings = Scheme(len(classes), classifier.multiclass), read_settings(classifier)
    by_fold = held_out_scores(source, settings, scheme, labels, folds, [classifier.C])
    scores = np.concatenate([scheme.class_scores(machines) for (machines,) in by_fold])
    return scores[np.argsort(np.concatenate([held for _, held in folds]))]
