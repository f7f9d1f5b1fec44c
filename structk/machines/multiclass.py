"""Many classes from two-class machines."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from structk.arrays import Array, Floats, Integers, Sparse
from structk.solver.problems import Machine, c_svc, nu_svc
from structk.solver.workspace import Workspace

#: Fits machine number m to (items, signs, weights), once for each of some settings.
TwoClassFit = Callable[[Workspace, int, Integers, Floats, Floats], list[Machine]]


@dataclass(frozen=True)
class SoftMargin:
    """C-SVC for each C in turn; `start` has coefficients to begin from, a row for each machine."""

    Cs: Sequence[float]
    start: Sparse | None = None

    def __call__(
        self, space: Workspace, m: int, items: Integers, signs: Floats, weights: Floats
    ) -> list[Machine]:
        return c_svc(space, items, signs, weights, self.Cs, _row(self.start, m, items))


def nu_margin(nu: float, start: Sparse | None = None) -> TwoClassFit:
    """nu-SVC. A pair for which nu is above `Scheme.largest_nu` gets the most that it allows."""

    def fit(
        space: Workspace, m: int, items: Integers, signs: Floats, weights: Floats
    ) -> list[Machine]:
        return [nu_svc(space, items, signs, weights, nu, _row(start, m, items))]

    return fit


def _row(start: Sparse | None, m: int, items: Integers) -> Floats | None:
    return None if start is None else start[[m]].toarray()[0, items]


@dataclass(frozen=True)
class Scheme:
    """Which machines there are. As in LIBSVM, a score above 0 is for a contest's first class.

    Two classes always have the one machine, 0 against 1.
    """

    n_classes: int
    multiclass: str = "ovo"

    @property
    def pairwise(self) -> bool:
        return self.multiclass == "ovo" or self.n_classes == 2

    @property
    def contests(self) -> list[tuple[int, int | None]]:
        """Each machine's two classes; None stands for all the others."""
        if self.pairwise:
            return list(combinations(range(self.n_classes), 2))
        return [(first, None) for first in range(self.n_classes)]

    @property
    def n_machines(self) -> int:
        return self.n_classes * (self.n_classes - 1) // 2 if self.pairwise else self.n_classes

    def machine_for(self, target: Any, names: list[Any]) -> tuple[int, float]:
        """The machine that scores towards a class or a pair, and the sign that makes it do so."""
        if target is None and self.n_classes == 2:
            return 0, -1.0
        named = list(target) if isinstance(target, tuple | list) and len(target) == 2 else [target]
        if all(name in names for name in named):
            first, other = names.index(named[0]), names.index(named[-1])
            second = other if len(named) == 2 else 1 - first if self.n_classes == 2 else None
            for contest, sign in (((first, second), 1.0), ((second, first), -1.0)):
                if contest in (contests := self.contests):
                    return contests.index(contest), sign
        wanted = "a pair of" if self.pairwise and self.n_classes > 2 else "one of"
        raise ValueError(f"target must be {wanted} the classes {names}, not {target!r}")

    def sides(self, labels: Integers, weights: Floats) -> list[tuple[Integers, Integers]]:
        """The items on either side of each contest. Those of weight 0 take no part."""
        present = np.where(weights > 0, labels, -1)
        members = [np.flatnonzero(present == label) for label in range(self.n_classes)]
        return [
            (
                members[a],
                np.flatnonzero((present != a) & (present >= 0)) if b is None else members[b],
            )
            for a, b in self.contests
        ]

    def largest_nu(self, labels: Integers, weights: Floats) -> float:
        """Twice the smaller side's share of the weight, in the most uneven contest."""
        totals = np.bincount(labels, weights)
        least = totals[totals > 0].min()
        return float(2 * least / (least + totals.max() if self.pairwise else totals.sum()))

    def jobs(
        self, labels: Integers, weights: Floats, fit: TwoClassFit, n_settings: int = 1
    ) -> list[Callable[[Workspace], list[Machine]]]:
        """A job for each machine. One with an empty side always decides for the other."""

        def job(m: int, first: Integers, second: Integers, space: Workspace) -> list[Machine]:
            if len(first) == 0 or len(second) == 0:
                space.progress.advance(n_settings)
                return [Machine(first[:0], np.empty(0), 1.0 if len(first) else -1.0)] * n_settings
            items = np.concatenate([first, second])
            signs = np.repeat([1.0, -1.0], [len(first), len(second)])
            return fit(space, m, items, signs, weights[items])

        return [partial(job, m, *pair) for m, pair in enumerate(self.sides(labels, weights))]

    def votes(self, scores: Floats) -> Floats:
        """How many of its pairs each class wins."""
        return self._tally(scores > 0, np.logical_not)

    def _tally(self, values: Array, opposite: Callable[[Array], Array]) -> Floats:
        totals, start = np.zeros((len(values), self.n_classes)), 0
        for first in range(self.n_classes - 1):
            own = values[:, start : start + self.n_classes - 1 - first]
            totals[:, first] += own.sum(axis=1)
            totals[:, first + 1 :] += opposite(own)
            start += own.shape[1]
        return totals

    def class_scores(self, scores: Floats) -> Floats:
        """A column for each class; for two classes, one score that rises towards the second.

        Under one-vs-one it is scikit-learn's: the votes, plus less than a third for confidence.
        """
        if self.n_classes == 2:
            return -scores[:, 0]
        if not self.pairwise:
            return scores
        confidence = self._tally(scores, np.negative)
        confidence /= 3 * (np.abs(confidence) + 1)
        return self.votes(scores) + confidence

    def winners(self, scores: Floats, break_ties: bool = False) -> Integers:
        """Tied votes go to the earlier class, or with `break_ties` to the more confident."""
        by_votes = self.n_classes == 2 or (self.pairwise and not break_ties)
        merits = self.votes(scores) if by_votes else self.class_scores(scores)
        winners: Integers = merits.argmax(axis=1)
        return winners


def weigh_classes(
    labels: Integers, weights: Floats, class_weight: Sequence[float] | Floats | str | None
) -> Floats:
    """A factor for each class: as given, or "balanced" over the items of non-zero weight."""
    counts = np.bincount(labels[weights > 0], minlength=labels.max() + 1)
    if class_weight is None:
        return np.ones(len(counts))
    if isinstance(class_weight, str):
        balanced: Floats = counts.sum() / (np.count_nonzero(counts) * np.maximum(counts, 1))
        return balanced
    return np.asarray(class_weight, dtype=np.float64)
