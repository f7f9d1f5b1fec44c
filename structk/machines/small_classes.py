"""One-vs-one among many small classes, where setting a solver up would cost more than solving.

Each kernel value is computed once, and one solver goes through all of a class's pairs.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from structk._ext.smo import PairSmo
from structk.arrays import Floats, Integers
from structk.items import numbered_from
from structk.kernels.gram import fill_matrix
from structk.machines.multiclass import Scheme, SoftMargin
from structk.machines.trainer import Trainer
from structk.solver.dual import refuse_overflow
from structk.solver.problems import Machine, trouble_with
from structk.solver.workspace import Settings, Workspace
from structk.threads import check_task

_FEWEST_CLASSES, _LARGEST_CLASS = 8, 200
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
    return bool(fits and sizes.max() <= _LARGEST_CLASS)


def fit_small_classes(
    trainer: Trainer,
    scheme: Scheme,
    labels: Integers,
    fold_weights: Sequence[Floats],
    Cs: Sequence[float],
) -> list[list[list[Machine]]]:
    """Machines by fold, C and contest."""
    classes = _Classes(trainer, scheme.n_classes, labels, np.any(fold_weights, axis=0))
    boxes = [np.minimum(C * weights, 1e100) for weights in fold_weights for C in Cs]
    jobs = [partial(classes.fit, first, boxes) for first in range(scheme.n_classes - 1)]
    machines = [machine for some in trainer.run(jobs) for machine in some]
    by_box = [machines[box :: len(boxes)] for box in range(len(boxes))]
    return [by_box[first : first + len(Cs)] for first in range(0, len(boxes), len(Cs))]


class _Classes:
    """The items that are present, class by class, and each class's own matrix."""

    def __init__(self, trainer: Trainer, n: int, labels: Integers, present: np.ndarray) -> None:
        self.source, self.n = trainer.source, n
        items, sizes = np.flatnonzero(present), np.bincount(labels[present], minlength=n)
        self.order = items[np.argsort(labels[items], kind="stable")]
        self.starts, self.offsets = np.cumsum([0, *sizes]), np.cumsum([0, *sizes**2])
        self.within = np.concatenate([self.matrix(c, c, c + 1).ravel() for c in range(n)])

    def matrix(self, c: int, low: int, high: int) -> Floats:
        """Class c against those from `low` up to `high`."""
        rows = self.order[self.starts[c] : self.starts[c + 1]]
        columns = self.order[self.starts[low] : self.starts[high]]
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

    def fit(self, first: int, boxes: list[Floats], space: Workspace) -> list[Machine]:
        """Against each later class, a machine for each box."""
        smo = PairSmo(self.order, self.starts, self.offsets, self.within, self.source.diagonal)
        machines = []
        for second, across in self.against_later(first):
            check_task()
            smo.load(first, second, across)
            machines += [_solve(smo, bounds, space.settings) for bounds in boxes]
        share = 2 * (self.n - 1 - first) / self.n  # on average, 1 a job
        space.progress.advance(share, f"gap {smo.gap:.2g}, down to {space.settings.tol:g}")
        return machines


def _solve(smo: PairSmo, bounds: Floats, settings: Settings) -> Machine:
    optimum = smo.solve(bounds, settings.step_limit(0), settings.tol)
    items, coefficients, bias, quadratic, linear, n_bounded, n_iter = optimum
    refuse_overflow(bias, quadratic, linear)
    trouble = trouble_with(settings, smo.gap, n_iter)
    objective = quadratic / 2 - linear
    return Machine(
        items, coefficients, bias, objective, quadratic, n_bounded, n_iter, trouble=trouble
    )
