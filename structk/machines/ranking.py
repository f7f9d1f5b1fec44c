"""A ranking machine, from items and the pairs that order them."""

from __future__ import annotations

from functools import partial

import numpy as np

from structk.arrays import Integers, Items
from structk.kernels.base import Kernel
from structk.kernels.vectors import Linear
from structk.machines.expansion import training_source
from structk.machines.fitting import fit_one
from structk.solver.problems import Machine
from structk.solver.ranking import rank_by_rows, rank_by_weights
from structk.solver.workspace import Settings


def fit_ranking(
    kernel: Kernel | None,
    items: Items,
    better: Integers,
    worse: Integers,
    C: float,
    settings: Settings,
) -> Machine:
    """Without a kernel, the items are a precomputed matrix."""
    if isinstance(kernel, Linear):
        index = kernel._index(items)
        source, job = index.square, partial(rank_by_weights, features=index.features().matrix)
    else:
        source, job = training_source(kernel, items), partial(rank_by_rows)
    most_pairs = int(max(np.bincount(better).max(), np.bincount(worse).max()))
    return fit_one(source, settings, C * most_pairs, partial(job, better=better, worse=worse, C=C))
