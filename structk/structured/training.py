"""Minimises |w|^2 / 2 + C sum_i max_y (loss(y_i, y) + w . (features(y) - features(y_i))).

The method is block-coordinate Frank-Wolfe on the dual (Lacoste-Julien et al. 2013), with pairwise
steps among the outputs that each example has met so far (Osokin et al. 2016).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from structk._ext.frank_wolfe import Blocks
from structk._ext.oracles import Oracle
from structk.arrays import Floats
from structk.progress import Closing, track

_CHEAP_PASSES = 10  # over the outputs already met, after each pass that decodes
_SMOOTHING = 0.7  # the share of the running mean of the weights that a pass keeps


class Solution(NamedTuple):
    """The weights, their objective, and a bound on how far that is above the optimum."""

    weights: Floats
    objective: float
    gap: float
    n_iter: int
    converged: bool
    #: Whether the decoder was caught returning an output that isn't the best.
    inexact: bool


def train(
    oracle: Oracle,
    C: float,
    tol: float,
    max_iter: int,
    random: np.random.RandomState,
    verbose: bool,
) -> Solution:
    """Stops once the duality gap is within `tol` of the objective, or after `max_iter` passes."""
    blocks, n = Blocks(oracle, C), oracle.n_examples
    mean, due = np.zeros(oracle.n_weights), 1
    with track("Training", 1, verbose) as progress:
        closing = Closing(progress, tol)
        for n_iter in range(1, max_iter + 1):
            estimate = blocks.sweep(random.permutation(n).astype(np.int64), True)
            for _ in range(_CHEAP_PASSES):
                if blocks.sweep(random.permutation(n).astype(np.int64), False) < 0.1 * estimate:
                    break
            # The last blocks' steps jolt the weights, so their mean often has the lower objective.
            mean += (1 - _SMOOTHING) * (blocks.weights - mean)
            dual = blocks.dual()
            share = estimate / (dual + estimate) if estimate > 0 else 0.0
            # The estimate adds up gaps at different weights. Only a pass at fixed ones is proof.
            if (share <= 2 * tol and n_iter >= due) or n_iter == max_iter:
                candidates = [(blocks.primal(w), w) for w in (mean, blocks.weights)]
                objective, weights = min(candidates, key=lambda candidate: candidate[0])
                gap, due = max(objective - dual, 0.0), n_iter + 1 + n_iter // 10
                if gap <= tol * objective:
                    break
            closing.show(share)
        closing.finish(f"{n_iter} passes, gap {gap / (objective or 1):.2g}")
    return Solution(weights, objective, gap, n_iter, gap <= tol * objective, blocks.n_misses > 0)
