"""Judging predictions a block at a time, keeping only what the measures need.

A report is plain data, in which a share is from 0 to 1.
"""

from __future__ import annotations

import math
from array import array
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np

from structk import rankings
from structk.arrays import Array, Floats
from structk.items import in_blocks
from structk.libsvm.agreement import Agreement

Report: TypeAlias = dict[str, Any]


class Tally:
    n = 0

    def add(
        self, truth: Array, predicted: Array, scores: Floats | None, groups: Array | None
    ) -> None:
        raise NotImplementedError

    def measure(self, name: str) -> float:
        """Not finite where the measure means nothing, as AUROC does within one class."""
        raise NotImplementedError

    def report(self, measures: Sequence[str]) -> Report:
        values = {name: self.measure(name) for name in measures}
        return {"n": self.n} | {k: v for k, v in values.items() if math.isfinite(v)}


class TargetTally(Tally):
    """Keeps nothing of an item."""

    def __init__(self) -> None:
        self._sums = Agreement()

    def add(
        self, truth: Array, predicted: Array, scores: Floats | None, groups: Array | None
    ) -> None:
        self.n += len(truth)
        self._sums.add(truth, predicted)

    def measure(self, name: str) -> float:
        return float(getattr(self._sums, name))


class RankTally(Tally):
    """Keeps each item's grade, score and group, since any later item may join any group."""

    def __init__(self) -> None:
        self._columns: tuple[array[Any], ...] = array("d"), array("d"), array("i")
        self._numbers: dict[Hashable, int] = {}

    def add(
        self, truth: Array, predicted: Array, scores: Floats | None, groups: Array | None
    ) -> None:
        assert groups is not None
        self.n += len(truth)
        numbers = [self._numbers.setdefault(name, len(self._numbers)) for name in groups.tolist()]
        for column, values in zip(self._columns, (truth, predicted, numbers), strict=True):
            _extend(column, values)

    def measure(self, name: str) -> float:
        return rankings.MEASURES[name](*map(np.asarray, self._columns))


class ClassTally(Tally):
    """Counts each pair of true and predicted class, and keeps the scores, which AUROC ranks.

    Measures of a class against the rest are the `positive` one's, or else means over them all.
    """

    def __init__(self, classes: list[str], positive: str | None) -> None:
        self._classes, self._positive = classes, positive
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._true: Counter[str] = Counter()
        self._predicted: Counter[str] = Counter()
        #: For each scored class, the scores of its own items and of the others, in any order.
        self._scores = {
            name: (array("d"), array("d")) for name in (classes if positive is None else [positive])
        }

    def add(
        self, truth: Array, predicted: Array, scores: Floats | None, groups: Array | None
    ) -> None:
        self.n += len(truth)
        self._pairs.update(zip(truth, predicted, strict=True))
        self._true.update(truth)
        self._predicted.update(predicted)
        if scores is not None:
            for (name, (own, others)), column in zip(self._scores.items(), scores.T, strict=True):
                is_own = truth == name
                _extend(own, column[is_own])
                _extend(others, column[~is_own])

    def measure(self, name: str) -> float:
        pairs, sizes = self._pairs, self._true
        if name == "accuracy":
            return sum(pairs[c, c] for c in sizes) / self.n
        if name == "balanced_accuracy":
            values = [pairs[c, c] / sizes[c] for c in sorted(sizes)]
        elif name == "f1":
            both = sizes + self._predicted
            values = [2 * pairs[c, c] / both[c] for c in self._scores if both[c]]
        else:
            contests = [sides for sides in self._scores.values() if all(sides)]
            values = [_areas(*map(np.asarray, sides))[name] for sides in contests]
        return float(np.mean(values)) if values else math.nan

    def report(self, measures: Sequence[str]) -> Report:
        """A rejected item counts as an error, except in `accepted_accuracy`."""
        report, pairs, sizes = super().report(measures), self._pairs, self._true
        present = [c for c in self._classes if c in sizes] + sorted(sizes.keys() - self._classes)
        if others := sorted(self._predicted.keys() - self._classes):
            n_rejected = sum(self._predicted[name] for name in others)
            report["rejected"] = n_rejected / self.n
            if n_rejected < self.n:
                report["accepted_accuracy"] = report["accuracy"] / (1 - report["rejected"])
        if self._positive is not None:
            report["positive"] = self._positive
        report["recall"] = {name: pairs[name, name] / sizes[name] for name in present}
        report["confusion"] = {a: {b: pairs[a, b] for b in self._classes + others} for a in present}
        return report


def _extend(kept: array[Any], values: Any) -> None:
    """An `array` grows in place, where joining numpy's blocks would hold everything twice."""
    kept.frombytes(np.asarray(values, dtype=kept.typecode).tobytes())


def _areas(own: Floats, others: Floats) -> dict[str, float]:
    """The areas under the ROC and precision-recall curves. Sorts the scores in place.

    >>> _areas(np.array([3.0, 1.0]), np.array([1.0, 0.0, 2.0, 0.0]))
    {'auroc': 0.8125, 'average_precision': 0.75}
    """
    own.sort()
    others.sort()
    wins = precisions = 0.0
    for _, block in in_blocks(own):
        beaten = others.searchsorted(block)
        wins += float((beaten + others.searchsorted(block, "right")).sum()) / 2  # a tie is half
        found = len(own) - own.searchsorted(block)
        precisions += float((found / (found + len(others) - beaten)).sum())
    return {"auroc": wins / (len(own) * len(others)), "average_precision": precisions / len(own)}
