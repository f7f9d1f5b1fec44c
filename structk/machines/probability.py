"""From machine scores to class probabilities."""

from __future__ import annotations

import numpy as np

from structk.arrays import Floats
from structk.machines.multiclass import Scheme

_LEAST = 1e-7  # no pair is surer than this, so that coupling keeps every class positive


def fit_sigmoid(scores: Floats, positive: Floats, weights: Floats) -> tuple[float, float]:
    """Platt's (2000) A and B in P(positive) = 1 / (1 + exp(A score + B)), by Newton's method.

    A stays negative: scores that tell nothing give nearly the prior, in the order of the scores.
    """
    if not weights.any():
        return -1e-3, 0.0
    n_positive, n_negative = positive.sum(), (1 - positive).sum()
    targets = np.where(positive, (n_positive + 1) / (n_positive + 2), 1 / (n_negative + 2))
    scale = float(np.abs(scores).max(initial=0)) or 1.0
    design = np.column_stack([scores / scale, np.ones(len(scores))])
    prior = float(np.log((weights @ (1 - targets)) / (weights @ targets)))

    def loss(point: Floats) -> float:
        z = design @ point
        return float(weights @ (np.logaddexp(0, z) - (1 - targets) * z))

    point = np.array([0.0, prior])
    value = loss(point)
    for _ in range(100):
        p = np.exp(-np.logaddexp(0, design @ point))
        gradient = (weights * (targets - p)) @ design
        hessian = (design.T * (weights * p * (1 - p))) @ design
        step = np.linalg.solve(hessian + 1e-12 * (1 + hessian.trace()) * np.eye(2), gradient)
        if gradient @ step <= 1e-13 * value:
            break
        while (lower := loss(point - step)) > value - 1e-4 * (gradient @ step):
            step /= 2
        point, value = point - step, lower
    slope, offset = point if point[0] < -1e-3 else (-1e-3, prior)
    return float(slope / scale), float(offset)


def log_probabilities(scheme: Scheme, sigmoids: Floats, scores: Floats) -> Floats:
    """A column for each class. `sigmoids` has each machine's A and B."""
    z = scores * sigmoids[:, 0] + sigmoids[:, 1]
    if scheme.n_classes == 2:
        z = np.hstack([z, -z])
    logs: Floats = -np.logaddexp(0, z)
    if scheme.n_classes == 2:
        return logs
    if not scheme.pairwise:
        normalised: Floats = logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)
        return normalised
    wins = np.exp(logs).clip(_LEAST, 1 - _LEAST)
    parts = np.array_split(wins, min(len(wins), 1 + wins.size // 2**19))
    coupled: Floats = np.log(np.concatenate([couple(part, scheme.n_classes) for part in parts]))
    return coupled


def couple(wins: Floats, k: int) -> Floats:
    """Class probabilities p from pairwise ones r, by the second method of Wu, Lin and Weng (2004).

    It minimises p'Qp, the sum of (r[j, i] p[i] - r[i, j] p[j])^2, one class at a time, and stops
    where LIBSVM does, so that the same model gives the same numbers.
    """
    first, second = np.triu_indices(k, 1)
    r = np.zeros((k, k, len(wins)))
    r[first, second], r[second, first] = wins.T, 1 - wins.T
    Q = -r * r.transpose(1, 0, 2)
    Q[range(k), range(k)] = (r**2).sum(axis=0)
    result, unsettled = np.full((k, len(wins)), 1 / k), np.arange(len(wins))
    for _ in range(max(100, k)):
        p = result[:, unsettled]
        Qp = (Q * p).sum(axis=1)
        moving = np.abs(Qp - (p * Qp).sum(axis=0)).max(axis=0) >= 0.005 / k
        if not moving.any():
            break
        unsettled, Q, p, Qp = unsettled[moving], Q[:, :, moving], p[:, moving], Qp[:, moving]
        for t in range(k):
            change = ((p * Qp).sum(axis=0) - Qp[t]) / Q[t, t]
            p[t] += change
            p, Qp = p / (1 + change), (Qp + change * Q[t]) / (1 + change)
        result[:, unsettled] = p
    return result.T
