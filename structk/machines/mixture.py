"""Several kernels' Gram matrices, computed once, and an SVM refitted to changing mixes of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple, TypeVar

import numpy as np

from structk._ext.algebra import Combined, Mapped
from structk._ext.cache import share
from structk._ext.matrix import Stored
from structk._ext.rows import RowSource
from structk.arrays import Floats, Integers, Items, Sparse
from structk.items import count_items
from structk.kernels.base import Kernel
from structk.kernels.gram import fill_matrix, warn_of_blanks
from structk.kernels.wrappers import require_finite
from structk.machines.multiclass import Scheme, SoftMargin
from structk.machines.selection import fit_folds
from structk.machines.trainer import Trainer, coefficient_matrix
from structk.memory import memory_limit
from structk.progress import Progress, track
from structk.solver.problems import Machine
from structk.solver.workspace import Settings, Workspace, needs_float64

Term = TypeVar("Term")
_MEMORY_SHARE = 0.4  # for the matrices, at most; a gate may take as much again


def add_up(terms: Sequence[Term], add: Callable[[Term, Term], Term]) -> Term:
    """A sum by halves, so that hundreds of kernels nest only a few deep."""
    while len(terms) > 1:
        terms = [reduce(add, terms[i : i + 2]) for i in range(0, len(terms), 2)]
    return terms[0]


def keep_matrices(
    kernels: Sequence[Kernel], items: Items, settings: Settings, largest: float
) -> list[RowSource]:
    """Each kernel's Gram matrix; or, of one that is too large, a cache of its latest rows."""
    n, room = count_items(items), int(_MEMORY_SHARE * memory_limit() / len(kernels))
    kept, blank = [], []
    with track("Gram matrices", n * len(kernels), settings.verbose) as done:
        for kernel in kernels:
            source = kernel._index(items).square
            require_finite(source.diagonal)
            blank.append(source.blank)
            wide = needs_float64(source.diagonal, largest, settings.tol)
            if n * n * (8 if wide else 4) > room:
                kept.append(share(source, room, wide))
                done.advance(n)
                continue
            matrix = np.empty((n, n), np.float64 if wide else np.float32)
            fill_matrix(source, matrix, symmetric=True, n_threads=settings.n_threads, done=done)
            kept.append(Stored(matrix))
    warn_of_blanks(np.unique(np.concatenate(blank)))
    return kept


def rescaled(source: RowSource, rows: Floats, columns: Floats) -> RowSource:
    """rows[i] K(i, j) columns[j]."""
    rows, columns = np.ascontiguousarray(rows), np.ascontiguousarray(columns)
    return Mapped(source, "scale", source.diagonal * rows**2, rows, columns)


class Fit(NamedTuple):
    """The machines for one mix, and the sum of their optimal values, which a better mix lowers."""

    machines: list[Machine]
    value: float


class Mixture:
    """C-SVC on sum_k gates[i, k] K_k(i, j) gates[j, k]. Each fit starts from the last.

    Where the weight of a kernel is the same for all items, its gate is the weight's square root.
    """

    def __init__(
        self,
        matrices: Sequence[RowSource],
        settings: Settings,
        scheme: Scheme,
        labels: Integers,
        weights: Floats,
        C: float,
    ) -> None:
        self.matrices, self.settings = matrices, replace(settings, verbose=False)
        self.scheme, self.labels, self.weights, self.C = scheme, labels, weights, C
        self.verbose = settings.verbose
        self.start: Sparse | None = None

    def source(self, gates: Floats) -> RowSource:
        """`gates` has a column for each kernel, and a row for each item or one for all."""
        columns = np.broadcast_to(gates, (len(self.labels), len(self.matrices))).T
        parts = [rescaled(K, g, g) for K, g in zip(self.matrices, columns, strict=True) if g.any()]
        return add_up(parts, Combined)

    def fit(self, gates: Floats) -> Fit:
        scheme, largest = self.scheme, self.C * self.weights.max()
        several, overlap = scheme.n_machines > 1, not scheme.pairwise
        source, fit = self.source(gates), SoftMargin([self.C], self.start)
        trainer = Trainer(source, self.settings, largest, several=several, overlap=overlap)
        machines = fit_folds(trainer, scheme, self.labels, [self.weights], fit)[0][0]
        self.start = coefficient_matrix(machines, len(self.labels))
        return Fit(machines, -sum(machine.objective for machine in machines))

    def pulls(self, fit: Fit, gates: Floats) -> Floats:
        """Minus the slope of the fit's value along each item's gate for each kernel.

        That is b[i] sum_j K_k(i, j) gates[j, k] b[j], summed over the machines' coefficients b.
        """
        pulls = np.zeros((len(self.labels), len(self.matrices)))
        gates = np.broadcast_to(gates, pulls.shape)
        for k, matrix in enumerate(self.matrices):
            for machine in fit.machines:
                items, b = machine.items, machine.coefficients
                pulls[items, k] += b * self.product(matrix, items, b * gates[items, k], items)
        return pulls

    def product(
        self, matrix: RowSource, rows: Integers, coefficients: Floats, columns: Integers
    ) -> Floats:
        """coefficients' matrix[rows, columns]."""
        space = Workspace(matrix, True, self.settings, Progress())
        return space.weighted_sum(rows, coefficients, columns)
