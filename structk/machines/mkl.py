"""Kernel weights d >= 0 of p-norm 1, for which the SVM's optimal value J(d) is least.

J is convex, and its slope along d[k] is -q[k] / 2, where q[k] = b'K_k b for the SVM's
coefficients b. No weights reach a value below J(d) - (|q| - d'q) / 2, with |q| the dual norm:
that difference is the duality gap (Kloft et al. 2011).
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from structk.arrays import Floats
from structk.machines.mixture import Mixture
from structk.progress import Closing, track

_ATTEMPTS = 4  # each with the SVM solved ten times more exactly than the last
_MOST_FITS = 200  # in each attempt
_SETTLING_FITS = 4


class Weighting(NamedTuple):
    """Weights d, with J(d), q, and the duality gap as a share of J(d)."""

    weights: Floats
    value: float
    squares: Floats
    gap: float


class _FinishedError(Exception):
    """Ends the search, from however deep within scipy."""


def learn_weights(mixture: Mixture, p: float) -> Weighting:
    """The weights of least gap that were found; that is at most `tol` unless the search failed."""
    n_kernels, settings = len(mixture.matrices), mixture.settings
    with track("Kernel weights", 1, mixture.verbose) as progress:
        search = _Search(mixture, p, Closing(progress, settings.tol))
        with suppress(_FinishedError):
            for attempt in range(_ATTEMPTS):
                mixture.settings = replace(settings, tol=settings.tol / 10**attempt)
                search.descend(search.best.weights if attempt else np.ones(n_kernels))
        search.settle()
        search.closing.finish()
    mixture.settings = settings
    return search.best


def _norm(values: Floats, p: float) -> float:
    largest = float(values.max())
    return largest and largest * float(np.linalg.norm(values / largest, p))


class _Search:
    best: Weighting

    def __init__(self, mixture: Mixture, p: float, closing: Closing) -> None:
        self.mixture, self.p, self.closing, self.tol = mixture, p, closing, mixture.settings.tol
        self.dual_p = math.inf if p == 1 else 1 + 1 / (p - 1)
        self.best = Weighting(np.empty(0), math.inf, np.empty(0), math.inf)

    def visit(self, direction: Floats) -> Weighting:
        """Fits the SVM for the multiple of `direction` that has norm 1."""
        weights = direction / _norm(direction, self.p)
        fit = self.mixture.fit(np.sqrt(weights))
        squares = np.maximum(self.mixture.pulls(fit, np.ones(1)).sum(axis=0), 0)
        excess = max(_norm(squares, self.dual_p) - float(weights @ squares), 0) / 2
        found = Weighting(weights, fit.value, squares, excess / fit.value if fit.value > 0 else 0)
        self.best = min(found, self.best, key=lambda weighting: weighting.gap)
        if found.gap <= self.tol:
            raise _FinishedError
        self.closing.show(found.gap)
        if any(machine.trouble for machine in fit.machines):
            raise _FinishedError  # an SVM that met its limit gives no slope to go by
        return found

    def closed_form(self, here: Weighting) -> Floats:
        """The best weights for the present w, whose part k has length d[k] sqrt(q[k])."""
        lengths = here.weights * np.sqrt(here.squares)
        weights: Floats = lengths ** (2 / (self.p + 1)) if lengths.any() else here.weights
        return weights / _norm(weights, self.p)

    def settle(self) -> None:
        """A few more steps: the gap, quadratic in the weights' error, closes before they rest."""
        for _ in range(_SETTLING_FITS):
            best, weights = self.best, self.closed_form(self.best)
            if best.gap > self.tol or np.abs(weights - best.weights).max() <= self.tol:
                return
            with suppress(_FinishedError):
                self.visit(weights)
            if self.best is best:
                return

    def descend(self, start: Floats) -> None:
        """Takes Kloft's closed-form steps while they pay, and then quasi-Newton steps.

        The first mind no difference in the kernels' scales, but crawl near p = 1, where the
        second are quick, and can also take a weight to exactly 0 and back.
        """
        here, last_gap = self.visit(start), math.inf
        while here.gap < last_gap / 2:
            here, last_gap = self.visit(self.closed_form(here)), here.gap
        units = np.sqrt(np.maximum(here.weights, 1e-8))

        def value_and_slopes(x: Floats) -> tuple[float, Floats]:
            direction = units * x if x.any() else here.weights
            d, value, q, _ = self.visit(direction)
            slopes = (d @ q * d ** (self.p - 1) - q) / (2 * _norm(direction, self.p))
            return value / here.value, units * slopes / here.value

        bounds = [(0, None)] * len(units)
        options = {"maxfun": _MOST_FITS, "ftol": 0, "gtol": 0, "maxls": 10}
        x = here.weights / units
        minimize(value_and_slopes, x, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
