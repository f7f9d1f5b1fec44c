"""Runs a fit's dual problems: on which threads, and from which caches."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy import sparse

from structk._ext.cache import Shared, share
from structk._ext.matrix import Stored
from structk._ext.rows import RowSource
from structk.arrays import Sparse
from structk.errors import warn
from structk.kernels.gram import warn_of_blanks
from structk.kernels.wrappers import require_finite
from structk.progress import track
from structk.solver.problems import Machine
from structk.solver.workspace import Settings, Workspace, harmless_error, needs_float64
from structk.threads import run_tasks

Result = TypeVar("Result")
_SHARED_PART = 0.8  # of the cache, at most


class Trainer:
    """The training items against themselves, ready for any number of problems.

    `largest` bounds the coefficients, which decides whether float32 rows will do. `overlap` says
    that several problems will each span most items, as with folds or one-vs-all; `several`, that
    there is more than one at all.
    """

    def __init__(
        self,
        source: RowSource,
        settings: Settings,
        largest: float,
        *,
        several: bool = False,
        overlap: bool = False,
    ) -> None:
        require_finite(source.diagonal)
        warn_of_blanks(source.blank)
        source = source.within(harmless_error(source.n_rows, largest, settings.tol))
        self.source, self.settings = source, settings
        self.wide = needs_float64(source.diagonal, largest, settings.tol)
        whole = source.n_rows**2 * (8 if self.wide else 4) / 2**20
        room = _SHARED_PART * settings.cache_size
        if isinstance(source, Shared):
            worthwhile = False
        elif source.repacks:
            worthwhile = overlap and whole <= room and not isinstance(source, Stored)
        else:
            worthwhile = several or overlap or whole <= room
        if worthwhile:
            self.source = share(source, int(min(whole, room) * 2**20) + 1, self.wide)
            self.settings = replace(settings, cache_size=settings.cache_size - min(whole, room))

    def run(
        self, jobs: Sequence[Callable[[Workspace], Result]], solves_each: int = 1
    ) -> list[Result]:
        """Runs the jobs side by side; threads that are left over help to fill rows."""
        n_workers = max(1, min(self.settings.n_threads, len(jobs)))
        own = replace(
            self.settings,
            cache_size=self.settings.cache_size / n_workers,
            n_threads=self.settings.n_threads // n_workers,
        )
        with track("Training", len(jobs) * solves_each, self.settings.verbose) as progress:
            space = Workspace(self.source, self.wide, own, progress)
            return run_tasks(lambda job: job(space), jobs, n_workers)


def coefficient_matrix(machines: Sequence[Machine], n_items: int) -> Sparse:
    """A row of coefficients for each machine, over all the training items."""
    values = np.concatenate([machine.coefficients for machine in machines])
    items = np.concatenate([machine.items for machine in machines])
    offsets = np.cumsum([0, *(len(machine.items) for machine in machines)])
    matrix = sparse.csr_array((values, items, offsets), shape=(len(machines), n_items))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def warn_of_trouble(machines: Iterable[Machine], category: type[Warning] = UserWarning) -> None:
    for trouble in dict.fromkeys(machine.trouble for machine in machines):
        if trouble is not None:
            warn(trouble, category)
