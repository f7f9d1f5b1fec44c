"""The ranking SVM's dual (Herbrich et al. 2000; Joachims 2002), which ext/ranking.pyx states."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from structk._ext.ranking import BATCH_ITEMS, Descent, RowDescent, WeightDescent
from structk._ext.rows import Pulse
from structk.arrays import Integers, Sparse
from structk.errors import DataError
from structk.solver.dual import Optimum
from structk.solver.problems import Machine, machine_from
from structk.solver.workspace import Workspace


def rank_by_weights(
    space: Workspace, better: Integers, worse: Integers, C: float, features: Sparse
) -> Machine:
    """From the items' explicit features, with no kernel row."""
    items = np.arange(features.shape[0])
    return _solve(space, partial(WeightDescent, features), items, better, worse, C)


def rank_by_rows(space: Workspace, better: Integers, worse: Integers, C: float) -> Machine:
    """From the kernel rows of the items that are in any pair."""
    items, better, worse = _arrange(space.source.n_rows, better, worse)
    with space.cached(space.source.take(items, items)) as cache:
        return _solve(space, partial(RowDescent, cache), items, better, worse, C)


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


def _solve(
    space: Workspace,
    begin: Callable[[Integers, Integers, float, int, Pulse], Descent],
    items: Integers,
    better: Integers,
    worse: Integers,
    C: float,
) -> Machine:
    tol, max_iter = space.settings.tol, space.settings.max_iter
    limit = max(10**7, 100 * len(better)) if max_iter < 0 else min(max_iter, 2**62)
    gap, widest, shown = 1.0, 1.0, 0.0

    def report() -> None:
        nonlocal shown
        space.check()
        share = max(shown, 0.99 * math.log(widest / gap) / math.log(widest / tol))
        space.progress.advance(share - shown, f"gap {gap:.2g}, down to {tol:g}")
        shown = share

    descent = begin(better, worse, C, limit, Pulse(report))
    while tol < (gap := descent.survey()) < math.inf and descent.steps < limit:
        widest = max(widest, gap)
        report()
        descent.improve(tol)
    space.progress.advance(1 - shown)

    alpha, n = np.asarray(descent.alpha), len(items)
    with np.errstate(over="ignore", invalid="ignore"):
        beta = np.bincount(better, alpha, n) - np.bincount(worse, alpha, n)
        quadratic = float(np.sum(beta * np.asarray(descent.scores)))
        objective = quadratic / 2 - float(alpha.sum())
    if not math.isfinite(objective + gap):
        raise DataError("the fit overflowed; normalise the kernel, scale the data, or lower C")
    n_bounded = int(np.count_nonzero(alpha == C))
    optimum = Optimum(beta, [0.0], objective, quadratic, n_bounded, descent.steps, gap)
    return machine_from(space, items, optimum)
