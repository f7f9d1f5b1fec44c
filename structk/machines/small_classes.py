"""One-vs-one among many small classes, where setting a solver up would cost more than solving.

Each kernel value is computed once, and one solver goes through all of a class's pairs.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise

import numpy as np

from structk._ext.rows import RowSource
from structk._ext.smo import PairSmo
from structk.arrays import Floats, Integers
from structk.items import numbered_from
from structk.kernels.gram import fill_matrix
from structk.machines.multiclass import Scheme, SoftMargin
from structk.machines.trainer import Trainer
from structk.progress import Progress
from structk.solver.dual import refuse_overflow
from structk.solver.problems import Machine, c_svc
from structk.solver.workspace import Settings, Workspace
from structk.threads import check_task

# In larger classes, the rows of items that never become support vectors are worth skipping.
_FEWEST_CLASSES, _LARGEST_MEAN, _LARGEST_CLASS = 8, 64, 500
_MOST_STEPS = 3000  # which take about as long as setting the general solver up
_CLASSES_AT_A_TIME = 64  # that one class's rows are computed against


def suits(
    trainer: Trainer,
    scheme: Scheme,
    labels: Integers,
    fold_weights: Sequence[Floats],
    fit: SoftMargin,
) -> bool:
    """Whether the classes are many and small, and the fit is neither hard nor warm."""
    many = scheme.pairwise and scheme.n_classes >= _FEWEST_CLASSES
    if not many or fit.start is not None or np.isinf(fit.Cs).any():
        return False
    sizes = np.bincount(labels[np.any(fold_weights, axis=0)])
    fits = 8 * (sizes @ sizes) <= trainer.settings.cache_size * 2**20
    return bool(fits and sizes.mean() <= _LARGEST_MEAN and sizes.max() <= _LARGEST_CLASS)


def fit_small_classes(
    trainer: Trainer,
    scheme: Scheme,
    labels: Integers,
    fold_weights: Sequence[Floats],
    Cs: Sequence[float],
) -> list[list[list[Machine]]]:
    """Machines by fold, C and contest."""
    classes = _Classes(trainer.source, scheme.n_classes, labels, fold_weights, Cs)
    jobs = [partial(classes.fit, first) for first in range(scheme.n_classes - 1)]
    machines, stride = list(chain(*trainer.run(jobs))), len(fold_weights) * len(Cs)
    return [
        [machines[first + c :: stride] for c in range(len(Cs))]
        for first in range(0, stride, len(Cs))
    ]


class _Classes:
    """The items that are present, class by class, and each class's own matrix."""

    def __init__(
        self,
        source: RowSource,
        n: int,
        labels: Integers,
        fold_weights: Sequence[Floats],
        Cs: Sequence[float],
    ) -> None:
        self.source, self.n, self.fold_weights, self.Cs = source, n, fold_weights, Cs
        self.boxes = [[np.minimum(C * weights, 1e100) for C in Cs] for weights in fold_weights]
        items = np.flatnonzero(np.any(fold_weights, axis=0))
        sizes = np.bincount(labels[items], minlength=n)
        self.order = items[np.argsort(labels[items], kind="stable")]
        self.starts, self.offsets = np.cumsum([0, *sizes]), np.cumsum([0, *sizes**2])
        self.within = np.concatenate([self.matrix(c, c, c + 1).ravel() for c in range(n)])

    def members(self, c: int) -> Integers:
        return self.order[self.starts[c] : self.starts[c + 1]]

    def matrix(self, c: int, low: int, high: int) -> Floats:
        """Class c against those from `low` up to `high`."""
        rows, columns = self.members(c), self.order[self.starts[low] : self.starts[high]]
        if len(rows) == 0 or len(columns) == 0:
            return np.empty((len(rows), len(columns)))
        with numbered_from(rows):
            return fill_matrix(self.source.take(rows, columns))

    def against_later(self, c: int) -> Iterator[tuple[int, Floats]]:
        for low in range(c + 1, self.n, _CLASSES_AT_A_TIME):
            high = min(low + _CLASSES_AT_A_TIME, self.n)
            matrix, edges = (
                self.matrix(c, low, high),
                self.starts[low : high + 1] - self.starts[low],
            )
            for other, (start, stop) in enumerate(pairwise(edges.tolist()), low):
                yield other, matrix[:, start:stop]

    def fit(self, first: int, space: Workspace) -> list[Machine]:
        """Against each later class, a machine for each fold and C."""
        smo = PairSmo(self.order, self.starts, self.offsets, self.within, self.source.diagonal)
        machines = []
        for second, across in self.against_later(first):
            check_task()
            smo.load(first, second, across)
            for weights, boxes in zip(self.fold_weights, self.boxes, strict=True):
                quick = _solve_quickly(smo, boxes, space.settings)
                machines += quick or self.fit_hard(first, second, weights, space)
        share = 2 * (self.n - 1 - first) / self.n  # on average, 1 a job
        space.progress.advance(share, f"gap {smo.gap:.2g}, down to {space.settings.tol:g}")
        return machines

    def fit_hard(self, first: int, second: int, weights: Floats, space: Workspace) -> list[Machine]:
        """By the general solver, which shrinks, and starts each C from the last."""
        sides = [side[weights[side] > 0] for side in (self.members(first), self.members(second))]
        items, signs = np.concatenate(sides), np.repeat([1.0, -1.0], list(map(len, sides)))
        return c_svc(replace(space, progress=Progress()), items, signs, weights[items], self.Cs)


def _solve_quickly(smo: PairSmo, boxes: list[Floats], settings: Settings) -> list[Machine] | None:
    machines, most_steps = [], min(settings.step_limit(0), _MOST_STEPS)
    for bounds in boxes:
        optimum = smo.solve(bounds, most_steps, settings.tol)
        if not smo.gap < settings.tol:
            return None
        items, beta, bias, quadratic, linear, n_bounded, n_iter = optimum
        refuse_overflow(bias, objective := quadratic / 2 - linear)
        machines.append(Machine(items, beta, bias, objective, quadratic, n_bounded, n_iter))
    return machines
