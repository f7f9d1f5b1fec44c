"""Splitting items into folds, and what can make a split flatter a model."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from structk.arrays import Array, Integers, Items
from structk.errors import DataError

#: For each fold, the items to train on and those held out.
Folds: TypeAlias = Sequence[tuple[Integers, Integers]]


def most_folds(n_items: int, strata: Array | None, groups: Array | None) -> int:
    """How many folds the data allows. Below 2, it can't be cross-validated."""
    most = n_items if groups is None else len(np.unique(groups))
    if strata is None:
        return most
    sizes = np.sort(np.unique(strata, return_counts=True)[1])
    return min(most, int(sizes[-1])) if sizes[-2:].min() > 1 else 1


def make_folds(
    n_items: int, n_folds: int, seed: int, strata: Array | None, groups: Array | None
) -> Folds:
    """Shuffled folds that share out each of the `strata`, and keep each of the `groups` whole."""
    from sklearn import model_selection as splitters

    if n_folds > (most := most_folds(n_items, strata, groups)):
        advice = f"use at most {most} folds" if most > 1 else "more data is needed"
        units = "items of each class" if strata is not None else "items"
        units = units if groups is None else f"groups or {units}"
        raise DataError(f"there are too few {units} for {n_folds} folds; {advice}")
    if groups is None:
        kind = splitters.KFold if strata is None else splitters.StratifiedKFold
    elif strata is None or n_folds == len(np.unique(groups)):
        kind = splitters.GroupKFold
    else:
        kind = splitters.StratifiedGroupKFold
    with warnings.catch_warnings(action="ignore"):  # of a class that is smaller than the folds
        splits = kind(n_folds, shuffle=True, random_state=seed).split(
            range(n_items), strata, groups
        )
        return [(train, held) for train, held in splits if len(held) and len(train)]


def sample(
    n_items: int, size: int, seed: int, strata: Array | None, groups: Array | None
) -> Integers:
    """About `size` of the items in order: whole groups, or else some of each of the strata."""
    order = np.random.RandomState(seed).permutation(n_items)
    if groups is not None:
        _, numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        shuffled = np.random.RandomState(seed).permutation(len(sizes))
        kept = shuffled[: max(int(np.searchsorted(np.cumsum(sizes[shuffled]), size)), 10)]
        order = order[np.isin(numbers[order], kept)]
    if strata is None:
        return np.sort(order[:size])
    parts = [order[strata[order] == name] for name in np.unique(strata)]
    return np.sort(np.concatenate([p[: max(len(p) * size // len(order), 10)] for p in parts]))


def count_repeats(X: Items, folds: Folds) -> int:
    """How many items have an identical one in another fold, which the model has then seen.

    >>> count_repeats(["a", "b", "a", "b"], [([1, 3], [0, 2]), ([0, 2], [1, 3])])
    0
    >>> count_repeats(["a", "a", "a", "b"], [([1, 3], [0, 2]), ([0, 2], [1, 3])])
    3
    """
    if sparse.issparse(X):
        ends = zip(X.indptr[:-1], X.indptr[1:], strict=True)
        keys: list[Hashable] = [(X.indices[a:b].tobytes(), X.data[a:b].tobytes()) for a, b in ends]
    else:
        keys = [_identity(item) for item in X]
    homes: dict[Hashable, set[int]] = {}
    for number, (_, held) in enumerate(folds):
        for i in held:
            homes.setdefault(keys[i], set()).add(number)
    return sum(len(homes.get(key, ())) > 1 for key in keys)


def _identity(item: Any) -> Hashable:
    if isinstance(item, np.ndarray):
        return hash(item.tobytes())  # the rows of a precomputed matrix are too long to keep
    if isinstance(item, Mapping):
        return frozenset((name, _identity(value)) for name, value in item.items())
    if isinstance(item, list | tuple):
        return tuple(map(_identity, item))
    if hasattr(item, "edges"):
        place = {node: i for i, node in enumerate(item)}
        edges = frozenset((place[a], place[b], _identity(d)) for a, b, d in item.edges(data=True))
        return hash((tuple(_identity(d) for _, d in item.nodes(data=True)), edges))
    return item  # type: ignore[no-any-return]
