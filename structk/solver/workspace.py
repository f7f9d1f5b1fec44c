"""What a solver is given besides its problem: settings, cached rows, threads and progress."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from structk._ext.cache import RowCache
from structk._ext.rows import Pulse, RowSource
from structk._ext.smo import sum_rows
from structk.arrays import Floats, Integers
from structk.progress import Progress
from structk.threads import run_tasks


@dataclass(frozen=True)
class Settings:
    """`cache_size` is in MB."""

    tol: float = 1e-3
    max_iter: int = -1
    cache_size: float = 200.0
    shrinking: bool = True
    n_threads: int = 1
    verbose: bool = False

    def step_limit(self, n_variables: int) -> int:
        return max(10**7, 100 * n_variables) if self.max_iter < 0 else min(self.max_iter, 2**62)


def harmless_error(n_items: int, largest_coefficient: float, tol: float) -> float:
    """How far kernel values may be off, at random, before a gradient is off by the tolerance."""
    return tol / (largest_coefficient * math.sqrt(n_items))


def needs_float64(diagonal: Floats, largest_coefficient: float, tol: float) -> bool:
    """Whether float32 rows could overflow, or their rounding would do harm."""
    size = float(np.abs(diagonal).max())
    harmless = harmless_error(len(diagonal), largest_coefficient, tol)
    return not (1e-25 < size < 1e25 and 2.0**-25 * size < harmless)


@dataclass(frozen=True)
class Workspace:
    """One solver's share of a fit. `settings` holds its own cache size and threads."""

    source: RowSource
    wide: bool
    settings: Settings
    progress: Progress

    @contextmanager
    def cached(self, source: RowSource) -> Iterator[RowCache]:
        """A cache of the source's rows, which this workspace's other threads help to fill."""
        budget = int(min(self.settings.cache_size * 2**20, 2**62))
        cache = RowCache(source, budget, self.wide, self.settings.n_threads)
        threads = [threading.Thread(target=hand.serve) for hand in cache.helpers]
        try:
            for thread in threads:
                thread.start()
            yield cache
        finally:
            for hand in cache.helpers:
                hand.dismiss()
            for thread in threads:
                if thread.ident is not None:
                    thread.join()

    def weighted_sum(self, rows: Integers, weights: Floats, columns: Integers) -> Floats:
        """weights' K[rows, columns], summed in the same order on any number of threads."""
        used = np.flatnonzero(weights)
        if len(used) == 0 or len(columns) == 0:
            return np.zeros(len(columns))
        view, weights = self.source.take(rows[used], columns), weights[used]
        n_parts = min(16, 1 + len(used) * len(columns) // 2**21)

        def add_part(part: int) -> Floats:
            first, last = (len(used) * edge // n_parts for edge in (part, part + 1))
            return sum_rows(view, weights, first, last, Pulse())

        parts = run_tasks(add_part, range(n_parts), self.settings.n_threads)
        total: Floats = np.sum(parts, axis=0)
        return total
