"""Each kind of SVM states its dual, and reads its machine from the optimum."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from structk._ext.rows import RowSource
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
        sum(optimum.biases) / len(optimum.biases),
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
        bounds = C * signs * weights
        return np.minimum(bounds, 0), np.maximum(bounds, 0)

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


def _spread(total: float, bounds: Floats) -> Floats:
    """Values that sum to `total`, each filled to its bound before the next begins."""
    values: Floats = np.clip(total - (np.cumsum(bounds) - bounds), 0, bounds)
    return values


def _resume(total: float, bounds: Floats, start: Floats | None) -> Floats:
    """As `_spread`, but near some multiple of `start`, with what was at its bound still there."""
    if start is None or not (shares := np.maximum(start, 0) / bounds).any():
        return _spread(total, bounds)
    shares /= shares.max()
    if np.count_nonzero(shares > 1 - 1e-12) == 1:  # none was, so the scale is free
        shares *= min(1.0, total / float(shares @ bounds))
    order = np.argsort(-shares, kind="stable")
    kept = _spread(total, np.where(shares > 1 - 1e-12, bounds, shares * bounds)[order])
    room = bounds[order] - kept
    added = _spread(total - kept.sum(), room)
    return np.where(added == room, bounds[order], kept + added)[np.argsort(order)]


def nu_svc(
    space: Workspace,
    items: Integers,
    signs: Floats,
    weights: Floats,
    nu: float,
    start: Floats | None = None,
) -> Machine:
    """Either class's coefficients sum to nu/2 of the weight. The positive items come first."""
    split = int(np.count_nonzero(signs > 0))
    sides = slice(None, split), slice(split, None)
    total = min(nu * weights.sum() / 2, *(weights[side].sum() for side in sides))
    alpha = [
        _resume(total, weights[side], None if start is None else (start * signs)[side])
        for side in sides
    ]
    box = np.minimum(signs * weights, 0), np.maximum(signs * weights, 0)
    dual = Dual(items, np.zeros(len(items)), *box, signs * np.concatenate(alpha), split=split)
    optimum = solve(space, dual)
    machine = machine_from(space, items, optimum)
    rho = (optimum.biases[1] - optimum.biases[0]) / 2  # the margin, which is scaled to 1
    if not rho > space.settings.tol:
        trouble = f"at nu={nu:g} there is no margin wider than tol; raise nu, or lower tol"
        machine = replace(machine, implied=math.inf, trouble=trouble)
    if not rho > 1e-100:
        return machine
    return replace(
        machine,
        coefficients=machine.coefficients / rho,
        intercept=machine.intercept / rho,
        objective=machine.objective / rho**2,
        squared_norm=machine.squared_norm / rho**2,
        implied=1 / rho,
    )


def epsilon_svr(space: Workspace, y: Floats, weights: Floats, C: float, epsilon: float) -> Machine:
    """Regression on one signed variable an item. `y` and `weights` span the whole source."""
    items = np.flatnonzero(weights)
    bounds = C * weights[items]
    dual = Dual(items, y[items], -bounds, bounds, np.zeros(len(items)), tube=epsilon)
    try:
        return machine_from(space, items, solve(space, dual))
    except UnboundedError:
        trouble = "no function stays within epsilon of every target, so C=1 was used instead"
        return replace(epsilon_svr(space, y, weights, 1.0, epsilon), trouble=trouble)


def nu_svr(space: Workspace, y: Floats, weights: Floats, C: float, nu: float) -> Machine:
    """Regression that finds its tube. Each sign has its own sum, so an item has two variables."""
    items = np.flatnonzero(weights)
    bounds, zeros, n = C * weights[items], np.zeros(len(items)), len(items)
    alpha = _spread(nu * bounds.sum() / 2, bounds)
    box = np.concatenate([zeros, -bounds]), np.concatenate([bounds, zeros])
    start = np.concatenate([alpha, -alpha])
    optimum = solve(space, Dual(np.tile(items, 2), np.tile(y[items], 2), *box, start, split=n))
    beta = optimum.beta[:n] + optimum.beta[n:]
    merged = replace(optimum, beta=beta, n_bounded=int(np.count_nonzero(np.abs(beta) >= bounds)))
    epsilon = (optimum.biases[0] - optimum.biases[1]) / 2
    return replace(machine_from(space, items, merged), implied=epsilon)


def one_class(space: Workspace, weights: Floats, nu: float) -> Machine:
    """The plane that parts the items from the origin. Coefficients sum to nu of the weight."""
    items = np.flatnonzero(weights)
    bounds, zeros = weights[items], np.zeros(len(items))
    dual = Dual(items, zeros, zeros, bounds, _spread(nu * bounds.sum(), bounds))
    return machine_from(space, items, solve(space, dual))


def svdd_scale(source: RowSource, weights: Floats, C: float) -> float:
    """What SVDD's coefficients sum to while they are solved for.

    It makes `tol` mean what it does in `one_class`, and relative to the data if that is small.
    """
    items = np.flatnonzero(weights)
    own, first = source.diagonal[items], source.row(items[0])[items]
    spread = max(float(np.mean(own + own[0] - 2 * first)), 1e-8 * float(np.abs(own).max()))
    return max(1 / (C * float(weights[items].mean())), 1.0) / (spread if 1e-200 < spread < 1 else 1)


def svdd(space: Workspace, weights: Floats, C: float, total: float) -> Machine:
    """The smallest sphere (Tax and Duin 2004), whose centre is the sum of the coefficients' items.

    Minimises b'Kb - b'diag(K) for 0 <= b <= C weights with sum(b) = 1, as `total` b. Then
    radius^2 - distance(x)^2 = 2 f(x) - K(x, x).
    """
    items = np.flatnonzero(weights)
    bounds, zeros = np.minimum(C * weights[items], 2) * total, np.zeros(len(items))
    targets = space.source.diagonal[items] * total / 2
    optimum = solve(space, Dual(items, targets, zeros, bounds, _spread(total, bounds)))
    machine = machine_from(space, items, optimum)
    centre, intercept = optimum.quadratic / total**2, machine.intercept / total
    return replace(
        machine,
        coefficients=machine.coefficients / total,
        intercept=intercept,
        objective=2 * machine.objective / total**2,
        squared_norm=centre,
        implied=math.sqrt(max(centre + 2 * intercept, 0)),
    )
