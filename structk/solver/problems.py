"""Each kind of SVM states its dual, and reads its machine from the optimum."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from structk.arrays import Floats, Integers
from structk.solver.dual import Dual, Optimum, Solver, UnboundedError
from structk.solver.workspace import Workspace


@dataclass(frozen=True)
class Machine:
    """f(x) = sum_t coefficients[t] K(x, items[t]) + intercept, and how its fit went.

    `objective` has LIBSVM's sign and `squared_norm` is |w|^2. `implied` is the parameter that
    follows from the fit: C for nu-SVC, epsilon for nu-SVR, the radius for SVDD.
    `trouble` is what the user should be warned of.
    """

    items: Integers
    coefficients: Floats
    intercept: float
    objective: float = 0.0
    squared_norm: float = 0.0
    n_bounded: int = 0
    n_iter: int = 0
    implied: float = math.nan
    trouble: str | None = None


def solve(space: Workspace, dual: Dual) -> Optimum:
    with space.cached(space.source.take(dual.items, dual.items)) as cache:
        return Solver(space, cache, dual).solve(dual.lower, dual.upper)


def machine_from(space: Workspace, items: Integers, optimum: Optimum) -> Machine:
    used, trouble = np.flatnonzero(optimum.beta), None
    if not optimum.gap < space.settings.tol * (1 + 1e-6):
        trouble = (
            f"the solver stopped at its limit of {optimum.n_iter:,} iterations, short of the "
            "optimum. The model is usable; for a better one scale the features, lower C, or "
            "raise tol or max_iter"
        )
    return Machine(
        items[used],
        optimum.beta[used],
        float(np.mean(optimum.biases)),
        optimum.objective,
        optimum.quadratic,
        optimum.n_bounded,
        optimum.n_iter,
        trouble=trouble,
    )


def c_svc(
    space: Workspace,
    items: Integers,
    signs: Floats,
    weights: Floats,
    Cs: Sequence[float],
    start: Floats | None = None,
) -> list[Machine]:
    """The soft margin for each C, each fit starting from the last. C = inf is the hard margin."""

    def box(C: float) -> tuple[Floats, Floats]:
        return np.where(signs < 0, -C * weights, 0), np.where(signs > 0, C * weights, 0)

    start = np.zeros(len(items)) if start is None else _balanced(start, signs)
    dual, machines = Dual(items, signs, *box(Cs[0]), start), []
    with space.cached(space.source.take(items, items)) as cache:
        solver = Solver(space, cache, dual)
        for C in Cs:
            try:
                machines.append(machine_from(space, items, solver.solve(*box(C))))
            except UnboundedError:
                solver = Solver(space, cache, replace(dual, start=np.zeros(len(items))))
                soft = machine_from(space, items, solver.solve(*box(1.0)))
                trouble = (
                    "no hard margin separates the classes under this kernel, so C=1 was used "
                    "instead; choose a finite C"
                )
                machines.append(replace(soft, trouble=trouble))
    return machines


def _balanced(start: Floats, signs: Floats) -> Floats:
    """Coefficients from another fit, made to have these signs and to sum to 0."""
    alpha = np.maximum(start * signs, 0)
    totals = np.where(signs > 0, alpha[signs > 0].sum(), alpha[signs < 0].sum())
    return signs * alpha * (totals.min() / totals) if totals.min() > 0 else np.zeros(len(signs))
