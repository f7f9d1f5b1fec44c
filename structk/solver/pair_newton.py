"""Newton's method for the linear ranking SVM, where coordinate descent crawls.

A large C or badly scaled features make the dual ill-conditioned, which this method doesn't mind.
Each round solves the dual plus |alpha - last alpha|^2 / (2 sigma) through its primal, which is
smooth and has a variable for each feature (the semismooth Newton augmented Lagrangian method).
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.optimize import brentq

from structk.arrays import Floats, Integers

_MOST_ROUNDS, _MOST_STEPS = 24, 40


@dataclass(frozen=True)
class Differences:
    """The matrix D, never formed, whose row p is X[better[p]] - X[worse[p]]."""

    X: Floats
    better: Integers
    worse: Integers

    def margins(self, w: Floats) -> Floats:
        """D w."""
        scores = self.X @ w
        return scores[self.better] - scores[self.worse]

    def weights(self, alpha: Floats) -> Floats:
        """D' alpha."""
        return item_coefficients(alpha, self.better, self.worse, len(self.X)) @ self.X

    def scatter(self, pairs: Integers) -> Floats:
        """D'D over some pairs, through the Laplacian of the graph that they make of the items."""
        ends = np.column_stack([self.better[pairs], self.worse[pairs]]).ravel()
        items, places = np.unique(ends, return_inverse=True)
        arrays = np.tile([1.0, -1.0], len(pairs)), places, np.arange(0, len(ends) + 1, 2)
        signs, X = sparse.csr_array(arrays, shape=(len(pairs), len(items))), self.X[items]
        if len(pairs) <= 2 * len(items):
            X = right = signs @ X
        else:
            right = (signs.T @ signs) @ X
        scatter: Floats = X.T @ right
        return scatter

    def objective(self, alpha: Floats) -> float:
        return float(np.square(self.weights(alpha)).sum() / 2 - alpha.sum())


def item_coefficients(alpha: Floats, better: Integers, worse: Integers, n_items: int) -> Floats:
    """For each item, the variables of the pairs that it wins, less those that it loses."""
    return np.subtract(np.bincount(better, alpha, n_items), np.bincount(worse, alpha, n_items))


def polish(
    D: Differences, start: Floats, C: float, tol: float, check: Callable[[], None]
) -> Floats:
    """Variables within `tol` of optimal if all goes well, and never worse than `start`."""
    alpha, w, sigma = start, D.weights(start), C
    with np.errstate(all="ignore"), suppress(linalg.LinAlgError):
        for _ in range(_MOST_ROUNDS):
            last = alpha
            w, alpha, settled = _solve_round(D, w, last, C, sigma, tol, check)
            if settled and np.abs(alpha - last).max() < sigma * tol / 2:
                break
            sigma *= 4 if settled else 1
    with np.errstate(all="ignore"):
        return alpha if D.objective(alpha) < D.objective(start) else start


def _solve_round(
    D: Differences,
    w: Floats,
    last: Floats,
    C: float,
    sigma: float,
    tol: float,
    check: Callable[[], None],
) -> tuple[Floats, Floats, bool]:
    """Finds w = D' alpha, for alpha = clip(last + sigma (1 - D w)), and says whether it did."""
    for _ in range(_MOST_STEPS):
        check()
        unclipped = last + sigma * (1 - D.margins(w))
        alpha = unclipped.clip(0, C)
        gradient = w - D.weights(alpha)
        if np.abs(D.margins(gradient)).max() < tol / 4:
            return w, alpha, True
        hessian = sigma * D.scatter(np.flatnonzero((alpha > 0) & (alpha < C))) + np.eye(len(w))
        factors = linalg.cho_factor(hessian, check_finite=False)
        step = -linalg.cho_solve(factors, gradient, check_finite=False)
        w = w + step * _step_length(
            gradient @ step, step @ step, D.margins(step), unclipped, C, sigma
        )
    return w, alpha, False


def _step_length(
    slope: float, square: float, change: Floats, unclipped: Floats, C: float, sigma: float
) -> float:
    """The best length up to 1 for a step of that slope and square, which changes the margins so."""
    moving = np.flatnonzero((unclipped - sigma * change).clip(0, C) != unclipped.clip(0, C))
    change, unclipped = change[moving], unclipped[moving]
    alpha = unclipped.clip(0, C)

    def slope_at(length: float) -> float:
        moved = (unclipped - length * sigma * change).clip(0, C) - alpha
        return float(slope + length * square - change @ moved)

    if not (slope < 0 and np.isfinite(final := slope_at(1))):
        raise linalg.LinAlgError("rounding or overflow has spoilt the step")
    return 1.0 if final <= 0 else float(brentq(slope_at, 0, 1, xtol=1e-30, rtol=1e-3, disp=False))
