"""The one dual problem, and the loop around the compiled SMO: shrinking, limits, progress."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from structk._ext.cache import RowCache
from structk._ext.rows import Pulse
from structk._ext.smo import Smo
from structk.arrays import Floats, Integers
from structk.errors import DataError
from structk.progress import Closing
from structk.solver.workspace import Workspace
from structk.threads import check_task

_ROUND = 1000  # steps between looks at the state
_SHRINK_TO = 0.6  # the share of variables still in play below which repacking pays


@dataclass(frozen=True)
class Dual:
    """Minimise b'Kb / 2 - targets'b + tube |b|_1 for lower <= b <= upper.

    Variable t belongs to row `items[t]` of the source. The sum of b stays that of `start`; with
    `split`, so does the sum of the variables before it.
    """

    items: Integers
    targets: Floats
    lower: Floats
    upper: Floats
    start: Floats
    tube: float = 0.0
    split: int | None = None


@dataclass(frozen=True)
class Optimum:
    """`biases` has the multiplier of each group's sum; `quadratic` is b'Kb."""

    beta: Floats
    biases: list[float]
    objective: float
    quadratic: float
    n_bounded: int
    n_iter: int
    gap: float


def refuse_overflow(*results: float) -> None:
    if not all(map(math.isfinite, results)):
        raise DataError("the fit overflowed; normalise the kernel, scale the data, or lower C")


class UnboundedError(Exception):
    """No hard margin separates the data."""


class Solver:
    """Solves a dual, and then perhaps the same one in other boxes, from where it stands.

    While shrunk, only the variables in `active` move, and only their residuals are current.
    """

    def __init__(self, space: Workspace, cache: RowCache, dual: Dual) -> None:
        self.space, self.cache, self.dual = space, cache, dual
        self.beta = dual.start.copy()
        self.residual = dual.targets - space.weighted_sum(dual.items, self.beta, dual.items)
        self.split = len(self.beta) if dual.split is None else dual.split
        self.active: Integers = np.arange(len(self.beta))
        # Variables set aside, and beta as it was when their residuals were last current.
        self.set_aside: list[tuple[Integers, Floats]] = []

    def solve(self, lower: Floats, upper: Floats) -> Optimum:
        """The optimum within the box. Without bounds, it may raise UnboundedError."""
        settings, n = self.space.settings, len(self.beta)
        limit = settings.step_limit(n)
        hard = bool(np.isinf(upper).any())
        self.lower, self.upper = np.maximum(lower, -1e100), np.minimum(upper, 1e100)
        if self.dual.split is None and self.beta.any() and (lower < 0).any():
            self.rescale()
        self.steps, self.closing = 0, Closing(self.space.progress, settings.tol)
        self.activate(np.arange(n))
        checked = False
        while True:
            self.run(min(_ROUND, limit - self.steps))
            ended = self.smo.gap < settings.tol or self.steps >= limit
            # Well before the end, look once at everything, in case too much was set aside.
            due = not checked and self.smo.gap < 10 * settings.tol
            if self.set_aside and (ended or due):
                checked = True
                self.restore()
                self.choose_again(finish=self.steps >= limit or self.gap() < settings.tol)
            elif ended:
                break
            elif hard:
                self.require_a_margin()
                self.rescale()
                self.activate(self.active)
            elif settings.shrinking and self.steps >= 2 * np.count_nonzero(self.beta):
                # Until rows are used again and again, shrinking only puts off computing them.
                self.shrink()
        if hard:
            self.require_a_margin()
        self.closing.finish()
        optimum = self.optimum()
        del self.smo  # its pulse refers to this solver, and the cycle would keep the cache alive
        return optimum

    def run(self, max_steps: int) -> None:
        self.steps += self.smo.run(max_steps, self.space.settings.tol)
        if len(self.active) < len(self.beta):  # or else the SMO worked in place
            self.beta[self.active], self.residual[self.active] = self.own_beta, self.own_residual
        self.report()

    def report(self) -> None:
        check_task()
        self.closing.show(self.smo.gap)

    def activate(self, active: Integers) -> None:
        """Hands these variables, whose rows the cache must hold, to a new SMO."""
        self.active = active
        where = self.select(active)
        self.own_beta, self.own_residual = self.beta[where], self.residual[where]
        state = self.own_beta, self.own_residual, self.lower[where], self.upper[where]
        split = int(np.searchsorted(active, self.split))
        self.smo = Smo(self.cache, *state, self.dual.tube, split, Pulse(self.report))

    def select(self, variables: Integers) -> Integers | slice:
        """An index that copies nothing if it is all of them."""
        return slice(None) if len(variables) == len(self.beta) else variables

    def rates(self, variables: Integers) -> list[tuple[Floats, Floats]]:
        """For each group, the variables' rates of rising and of falling (see ext/smo.pyx)."""
        where, tube = self.select(variables), self.dual.tube
        beta, rise, fall = self.beta[where], self.residual[where], self.residual[where]
        if tube:
            rise, fall = (
                rise - np.where(beta >= 0, tube, -tube),
                fall - np.where(beta > 0, tube, -tube),
            )
        rise = np.where(beta >= self.upper[where], -np.inf, rise)
        fall = np.where(beta <= self.lower[where], np.inf, fall)
        split = np.searchsorted(variables, self.split)
        groups = [(rise[:split], fall[:split]), (rise[split:], fall[split:])]
        return [group for group in groups if len(group[0])]

    def in_play(self, variables: Integers) -> Integers:
        """The places of those variables that could be in a violating pair now."""
        groups = self.rates(variables)
        return np.flatnonzero(
            np.concatenate([(rise >= fall.min()) | (fall <= rise.max()) for rise, fall in groups])
        )

    def shrink(self) -> None:
        kept = self.in_play(self.active)
        if 0 < len(kept) < _SHRINK_TO * len(self.active):
            self.set_aside.append((np.delete(self.active, kept), self.beta.copy()))
            self.cache.restrict(kept)
            self.activate(self.active[kept])

    def restore(self) -> None:
        """Brings every residual up to date."""
        items = self.dual.items
        for variables, then in self.set_aside:
            change = self.space.weighted_sum(items, self.beta - then, items[variables])
            self.residual[variables] -= change
        self.set_aside = []

    def choose_again(self, finish: bool) -> None:
        """After `restore`, goes on with the variables in play; or with all, to finish."""
        everything = np.arange(len(self.beta))
        active = self.in_play(everything)
        if finish or len(active) == len(everything):
            active = everything
        else:
            self.set_aside.append((np.delete(everything, active), self.beta.copy()))
        items = self.dual.items[active]
        self.cache.reset(self.space.source.take(items, items))
        self.activate(active)

    def gap(self) -> float:
        groups = self.rates(np.arange(len(self.beta)))
        return max(0.0, *(float(rise.max() - fall.min()) for rise, fall in groups))

    def terms(self) -> tuple[float, float]:
        """b'Kb, and targets'b - tube |b|_1."""
        targets, beta = self.dual.targets, self.beta
        linear = np.sum(targets * beta) - self.dual.tube * np.abs(beta).sum()
        return float(np.sum((targets - self.residual) * beta)), float(linear)

    def rescale(self) -> None:
        """Moves beta, which sums to 0, to its best multiple inside the box."""
        quadratic, linear = self.terms()
        used = np.flatnonzero(self.beta)
        if len(used) == 0:
            return
        bounds = np.where(self.beta > 0, self.upper, self.lower)[used]
        with np.errstate(over="ignore"):
            room = bounds / self.beta[used]
        factor = min(room.min(), max(linear, 0) / quadratic if quadratic > 0 else 1)
        self.beta[used] = np.where(room <= factor * (1 + 1e-14), bounds, self.beta[used] * factor)
        self.residual = self.dual.targets - factor * (self.dual.targets - self.residual)

    def require_a_margin(self) -> None:
        """Gives up once w is lost in the rounding of the terms that it is the sum of."""
        lengths = np.sum(np.abs(self.beta) * np.sqrt(np.abs(self.cache.source.diagonal)))
        if self.beta.any() and not self.terms()[0] > 1e-13 * lengths * lengths:
            raise UnboundedError

    def optimum(self) -> Optimum:
        """Once every variable is active again."""
        biases, quadratic, linear, n_bounded = self.smo.summary(self.dual.targets)
        refuse_overflow(quadratic, linear, *biases)
        objective, gap = quadratic / 2 - linear, self.smo.gap
        return Optimum(self.beta.copy(), biases, objective, quadratic, n_bounded, self.steps, gap)
