"""Whether two estimators really differ."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from sklearn.base import is_classifier
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold, cross_val_score

from structk.errors import DataError


class Comparison(NamedTuple):
    """A small `pvalue` says that the two estimators' scores differ."""

    statistic: float
    pvalue: float


def compare(
    a: Any, b: Any, X: Any, y: Any, *, scoring: Any = None, random_state: Any = None
) -> Comparison:
    """The combined 5x2cv F test (Alpaydin 1999) of two estimators on the same data.

    The data is halved five times, by class for classifiers, and each half trains for the other.
    With d the ten differences in score, and s^2 a halving's sum of squares about its mean,
    F = sum(d^2) / (2 sum(s^2)) has 10 and 5 degrees of freedom if the two are equally good.
    """
    kind = RepeatedStratifiedKFold if is_classifier(a) else RepeatedKFold
    folds = list(
        kind(n_splits=2, n_repeats=5, random_state=random_state).split(np.zeros(len(y)), y)
    )
    first, second = (
        cross_val_score(model, X, y, scoring=scoring, cv=folds, error_score="raise")
        for model in (a, b)
    )
    differences = (first - second).reshape(5, 2)
    if not np.isfinite(differences).all():
        raise DataError("the score is undefined on a half of the data; use more data")
    squares, spread = np.sum(differences**2), np.sum(np.diff(differences) ** 2)  # 2 sum(s^2)
    statistic = squares / spread if spread else math.inf if squares else 0.0
    return Comparison(float(statistic), float(stats.f.sf(statistic, 10, 5)))
