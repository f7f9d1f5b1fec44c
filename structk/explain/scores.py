"""What one machine's score is made of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from structk.arrays import Floats
from structk.checks import check_integer
from structk.errors import UnsupportedError
from structk.kernels.base import Kernel
from structk.learners.base import machine_of
from structk.machines.expansion import Expansion


@dataclass(frozen=True, eq=False)
class Attribution:
    """A score split over the parts of `item`: `values.sum() + intercept` is `score`.

    `labels` names the parts: a sequence's letters, a tree's nodes in pre-order, or a graph's
    node ids. `item` and `kernel` are kept for `plot.attribution`.
    """

    values: Floats
    labels: Sequence[Any]
    intercept: float
    score: float
    item: Any = field(default=None, repr=False)
    kernel: Kernel | None = field(default=None, repr=False)


@contextmanager
def _explaining(model: Any, target: Any) -> Iterator[Expansion]:
    machine = machine_of(model, target)
    if len(machine.support) == 0:
        raise UnsupportedError("the model is a constant, so there is nothing to explain")
    try:
        yield machine
    except UnsupportedError as error:
        raise UnsupportedError(f"{machine.kernel!r} can't be explained: {error}") from None


def attribute(model: Any, x: Any, target: Any = None) -> Attribution:
    """Each position's or node's share of the raw score that `model` gives the one item `x`.

    `target` is the class that the score rises towards, or a pair of classes under one-vs-one.
    With two classes it defaults to `classes_[1]`. A word's share is spread over its letters.

    >>> from structk import SVC
    >>> from structk.kernels import Spectrum
    >>> model = SVC(Spectrum(2)).fit(["abab", "cdcd"], [1, 0])
    >>> np.sign(attribute(model, "abxcd").values).tolist()
    [1.0, 1.0, 0.0, -1.0, -1.0]
    """
    with _explaining(model, target) as machine:
        assert machine.kernel is not None
        score = float(machine.scores(machine.kernel._items([x]))[0, 0])
        values, labels, _ = machine.attribute(x)
    intercept = float(machine.intercepts[0])
    return Attribution(np.asarray(values), labels, intercept, score, x, machine.kernel)


def top_features(model: Any, n: int = 20, target: Any = None) -> list[tuple[str, float]]:
    """The n words, fragments or neighbourhoods that speak most for `target`, with their weights.

    >>> from structk import SVC
    >>> from structk.kernels import Spectrum
    >>> model = SVC(Spectrum(2)).fit(["abab", "cdcd"], [1, 0])
    >>> [word for word, weight in top_features(model, 2)]
    ['ab', 'ba']
    """
    check_integer("n", n, 1)
    with _explaining(model, target) as machine:
        return machine.top_features(n)
