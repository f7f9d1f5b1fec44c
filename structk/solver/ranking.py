"""The ranking SVM's dual (Herbrich et al. 2000; Joachims 2002), which ext/ranking.pyx states."""

from __future__ import annotations

import math

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from threadpoolctl import threadpool_limits

from structk._ext.ranking import BATCH_ITEMS, Descent, RowDescent, WeightDescent
from structk._ext.rows import Pulse
from structk.arrays import Integers, Sparse
from structk.progress import Closing
from structk.solver.dual import Optimum, refuse_overflow
from structk.solver.pair_newton import Differences, item_coefficients, polish
from structk.solver.problems import Machine, machine_from
from structk.solver.workspace import Workspace
from structk.threads import check_task

_NEWTON_FEATURES = 2000  # at most


def rank_by_weights(
    space: Workspace, better: Integers, worse: Integers, C: float, features: Sparse
) -> Machine:
    """From the items' explicit features, with no kernel row."""
    run, (n, width) = _Run(space, better, worse, C), features.shape
    descent = WeightDescent(features, better, worse, C, run.limit, Pulse(run.report))
    room = max(space.settings.cache_size * 2**20 / 8, 2 * features.nnz)
    if width <= _NEWTON_FEATURES and n * width <= room:
        # Descent has about as long as Newton's method would take, and mostly needs less.
        patience = 10 * len(better) + 10_000 + width**3 // 250
        if not run.descend(descent, patience) and descent.steps < run.limit:
            X = features.toarray()
            X -= X.mean(axis=0)
            differences, tol = Differences(X, better, worse), space.settings.tol
            with threadpool_limits(1, "blas"):  # so that no result depends on the threads
                alpha = polish(differences, np.asarray(descent.alpha), C, tol, run.report)
                descent.jump(alpha, differences.weights(alpha))
    return run.finish(descent, np.arange(n))


def rank_by_rows(space: Workspace, better: Integers, worse: Integers, C: float) -> Machine:
    """From the kernel rows of the items that are in any pair."""
    items, better, worse = _arrange(space.source.n_rows, better, worse)
    run = _Run(space, better, worse, C)
    with space.cached(space.source.take(items, items)) as cache:
        return run.finish(RowDescent(cache, better, worse, C, run.limit, Pulse(run.report)), items)


def _arrange(n: int, better: Integers, worse: Integers) -> tuple[Integers, Integers, Integers]:
    """The items in use, and the pairs of their places, so that long runs of pairs share few items.

    Items that pairs connect come together, and pairs go tile by tile through the items' matrix.
    """
    links = sparse.coo_array((np.ones(len(better), dtype=bool), (better, worse)), shape=(n, n))
    components = connected_components(links, directed=False)[1]
    items = np.flatnonzero(np.bincount(components)[components] > 1)
    # Shuffled, or else a tile of a large group that came sorted would hold only close calls.
    items = np.random.RandomState(0).permutation(items)
    items = items[np.argsort(components[items], kind="stable")]
    places = np.empty(n, dtype=np.intp)
    places[items] = np.arange(len(items))
    better, worse, side = places[better], places[worse], BATCH_ITEMS // 2
    tiles = np.maximum(better, worse) // side * n + np.minimum(better, worse) // side
    order = np.argsort(tiles, kind="stable")
    return items, better[order], worse[order]


class _Run:
    """The loop around the compiled descent: its limit, its progress and its result."""

    def __init__(self, space: Workspace, better: Integers, worse: Integers, C: float) -> None:
        self.space, self.better, self.worse, self.C = space, better, worse, C
        self.tol, self.limit = space.settings.tol, space.settings.step_limit(len(better))
        self.gap, self.closing = 1.0, Closing(space.progress, self.tol)

    def descend(self, descent: Descent, until: int) -> bool:
        """Until the optimum or about that many steps. Says whether there is nothing left to do."""
        while self.tol <= (gap := descent.survey()) < math.inf:
            self.gap = gap
            if descent.steps >= min(until, self.limit):
                return False
            self.report()
            descent.improve(self.tol)
        self.gap = gap
        return True

    def report(self) -> None:
        check_task()
        self.closing.show(self.gap)

    def finish(self, descent: Descent, items: Integers) -> Machine:
        self.descend(descent, self.limit)
        self.closing.finish()
        alpha = np.asarray(descent.alpha)
        with np.errstate(over="ignore", invalid="ignore"):
            beta = item_coefficients(alpha, self.better, self.worse, len(items))
            quadratic = float(np.sum(beta * np.asarray(descent.scores)))
            objective = quadratic / 2 - float(alpha.sum())
        refuse_overflow(objective, self.gap)
        n_bounded = int(np.count_nonzero(alpha == self.C))
        optimum = Optimum(beta, [0.0], objective, quadratic, n_bounded, descent.steps, self.gap)
        return machine_from(self.space, items, optimum)
