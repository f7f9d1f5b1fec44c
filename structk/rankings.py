"""Graded items within groups: their pairs, and how well scores order them.

Each measure takes grades, scores and groups. A tie in score counts against the ranking, so the
order of the input never matters. A measure is NaN if no group has anything to judge.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from structk.arrays import Array, Floats, Integers
from structk.checks import check_integer
from structk.errors import DataError, ItemError
from structk.items import is_missing
from structk.memory import memory_limit

__all__ = ["mean_average_precision", "mean_reciprocal_rank", "ndcg", "pairwise_accuracy"]

_BYTES_A_PAIR = 100  # at the peak of a fit


def number_groups(groups: Any, n_items: int) -> Integers:
    """Each item's group as a number from 0. A group's name is any hashable value."""
    if isinstance(groups, str | bytes) or not hasattr(groups, "__len__"):
        raise DataError(f"groups must name each item's group, but is {groups!r}")
    names = groups.tolist() if hasattr(groups, "tolist") else groups
    if len(names) != n_items:
        raise DataError(
            f"there are {n_items} items, but groups has {len(names)}; it names each item's "
            "group, and not the groups' sizes"
        )
    numbers: dict[Any, int] = {}
    try:
        numbered = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)
    except TypeError:
        raise DataError("groups must have one name or number for each item") from None
    for name, number in numbers.items():
        if is_missing(name):
            position = int(np.argmax(numbered == number))
            raise ItemError(position, f"its group is {name}; remove the item, or give it a group")
    return numbered


def list_pairs(grades: Floats, groups: Integers) -> tuple[Integers, Integers]:
    """The better and the worse item of every pair that shares a group and differs in grade."""
    order, first, n_below = _ladder(grades, groups)
    total = int(n_below.sum())
    if total * _BYTES_A_PAIR > (limit := memory_limit()):
        raise MemoryError(
            f"the groups hold {total:,} pairs, which take {total * _BYTES_A_PAIR / 1e9:,.1f} GB, "
            f"but memory is {limit / 1e9:,.1f} GB; split large groups, or pass a sample as pairs="
        )
    places = np.arange(total) - np.repeat(np.cumsum(n_below) - n_below - first, n_below)
    return np.repeat(order, n_below), order[places]


def pairwise_accuracy(y: Any, scores: Any, groups: Any) -> float:
    """Of all pairs that share a group and differ in grade, the share that the scores order.

    >>> pairwise_accuracy([2, 1, 0, 1, 0], [0.9, 0.1, 0.5, 2, 1], list("aaabb"))
    0.75
    """
    grades, groups = _ranked(y, scores, groups)
    n_pairs = int(_ladder(grades, groups)[2].sum())
    if n_pairs == 0:
        return math.nan
    # No pair is listed: each is counted at the highest bit in which its two levels differ.
    levels, in_order = np.unique(grades, return_inverse=True)[1], 0
    for bit in range(int(levels.max()).bit_length()):
        order = np.lexsort((levels >> (bit + 1), groups))
        high, first = (levels[order] >> bit) & 1, _firsts(groups, levels[order] >> (bit + 1))
        high_before = np.cumsum(high) - high
        in_order += int((high_before - high_before[first])[high == 0].sum())
    return in_order / n_pairs


def ndcg(y: Any, scores: Any, groups: Any, *, k: int | None = 10) -> float:
    """Normalised discounted cumulative gain of each group's first `k`, averaged over groups.

    An item gains (2^grade - 1) / log2(1 + rank). Groups with no grade above 0 are left out.

    >>> round(ndcg([1, 0], [0.2, 0.7], [5, 5]), 3)
    0.631
    """
    if k is not None:
        check_integer("k", k, 1)
    grades, groups = _ranked(y, scores, groups)
    grades, first = np.maximum(grades, 0), _firsts(groups)
    ranks = np.arange(1, len(grades) + 1) - first
    discounts = (ranks <= (k or math.inf)) / np.log2(1 + ranks)
    ideal = grades[np.lexsort((-grades, groups))]
    # In units of 2^(the group's best grade), which cancel, so that no grade overflows.
    found, best = (
        np.bincount(groups, discounts * np.exp2(g - ideal[first]) * (1 - np.exp2(-g)))
        for g in (grades, ideal)
    )
    return _mean_ratio(found, best)


def mean_average_precision(y: Any, scores: Any, groups: Any) -> float:
    """The precision at each relevant item (of grade above 0), averaged by group, then overall.

    >>> mean_average_precision([1, 0, 0, 1], [4, 3, 2, 1], [5, 5, 5, 5])
    0.75
    """
    groups, ranks = _relevant(y, scores, groups)
    hits = np.arange(1, len(groups) + 1) - _firsts(groups)
    return _mean_ratio(np.bincount(groups, hits / ranks), np.bincount(groups))


def mean_reciprocal_rank(y: Any, scores: Any, groups: Any) -> float:
    """1 / the rank of a group's first relevant item, averaged over the groups that have one.

    >>> mean_reciprocal_rank([0, 1, 2], [3, 2, 1], [5, 5, 5])
    0.5
    """
    groups, ranks = _relevant(y, scores, groups)
    leading = ranks[np.unique(_firsts(groups))]
    return _mean_ratio(np.ones(len(leading)), leading)


MEASURES: dict[str, Callable[[Any, Any, Any], float]] = {
    "pairwise_accuracy": pairwise_accuracy,
    "ndcg": ndcg,
    "map": mean_average_precision,
    "mrr": mean_reciprocal_rank,
}


def _ranked(y: Any, scores: Any, groups: Any) -> tuple[Floats, Integers]:
    """Grades and groups, group by group, with the highest score first."""
    grades, scores = _numbers("grade", y), _numbers("score", scores)
    if len(grades) != len(scores):
        raise DataError(f"there are {len(grades)} grades, but {len(scores)} scores")
    groups = number_groups(groups, len(grades))
    order = np.lexsort((grades, -scores, groups))
    return grades[order], groups[order]


def _relevant(y: Any, scores: Any, groups: Any) -> tuple[Integers, Integers]:
    """The group and the rank of each item of grade above 0."""
    grades, groups = _ranked(y, scores, groups)
    ranks = np.arange(1, len(grades) + 1) - _firsts(groups)
    return groups[grades > 0], ranks[grades > 0]


def _numbers(name: str, values: Any) -> Floats:
    try:
        numbers = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name}s must be numbers: {error}") from None
    if numbers.ndim != 1:
        raise DataError(f"expected one {name} for each item, not shape {numbers.shape}")
    if not np.isfinite(numbers).all():
        position = int(np.argmin(np.isfinite(numbers)))
        raise ItemError(position, f"its {name} is {numbers[position]}; it must be finite")
    return numbers


def _ladder(grades: Floats, groups: Integers) -> tuple[Integers, Integers, Integers]:
    """The items by group and grade; for each, where its group begins, and how many it beats."""
    order = np.lexsort((grades, groups))
    first = _firsts(groups[order])
    return order, first, _firsts(groups[order], grades[order]) - first


def _firsts(*keys: Array) -> Integers:
    """For each place, where its run of equal keys begins."""
    places = np.arange(len(keys[0]))
    places[1:] *= np.any([key[1:] != key[:-1] for key in keys], axis=0)
    return np.maximum.accumulate(places)


def _mean_ratio(numerators: Array, denominators: Array) -> float:
    judged = denominators > 0
    return float(np.mean(numerators[judged] / denominators[judged])) if judged.any() else math.nan
