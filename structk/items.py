"""Collections of items, whichever way the user holds them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
from scipy import sparse

from structk.arrays import Integers, Items
from structk.errors import DataError, ItemError

BLOCK = 16_384  # items scored or transformed at a time
_in_excerpt: ContextVar[bool] = ContextVar("in_excerpt", default=False)
# Iterable, but one item each. Known by name so that their libraries needn't be imported.
_SINGLE_ITEMS = {"networkx": "Graph", "nltk": "Tree", "Bio": "_SeqAbstractBaseClass SeqRecord"}


def as_items(X: Any, *, vectors: bool = False) -> Items:
    """X as a list, or as a matrix if it is one. A data frame is records, unless `vectors`."""
    if sparse.issparse(X):
        if X.ndim != 2:
            raise DataError(f"a sparse X must have 2 dimensions, not {X.ndim}")
        return X.tocsr()
    if hasattr(X, "columns") and hasattr(X, "to_dict"):
        return np.asarray(X) if vectors else X.to_dict("records")
    if hasattr(X, "filled") and np.ma.is_masked(X):
        position = int(np.argwhere(X.mask)[0, 0])
        raise ItemError(position, "it has a masked value; remove the item, or use X.filled(value)")
    if _is_single(X):
        raise DataError(f"expected a list of items, not one {type(X).__name__}; write [item]")
    if hasattr(X, "__array__") and not isinstance(X, list | tuple):
        X = np.asarray(X)
        if X.ndim >= 2 and (vectors or X.dtype.kind not in "OUS"):
            return X
        if X.ndim == 2:
            return X[:, 0].tolist() if X.shape[1] == 1 else list(map(tuple, X.tolist()))
        X = X.tolist()
    if not isinstance(X, Iterable) or isinstance(X, Set):
        raise DataError(f"expected a list or an array of items, not {type(X).__name__}")
    return list(X)


def _is_single(X: Any) -> bool:
    return isinstance(X, str | bytes | bytearray | Mapping) or any(
        kind.__name__ in _SINGLE_ITEMS.get(kind.__module__.partition(".")[0], "").split()
        for kind in type(X).__mro__
    )


def libraries_of(value: Any) -> set[str]:
    """The packages that a value's type and its bases come from, none of which is imported."""
    return {kind.__module__.partition(".")[0] for kind in type(value).__mro__}


def is_missing(value: Any) -> bool:
    """Whether a value is None, NaN or pandas' NA."""
    if isinstance(value, float | np.floating):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def as_list(items: Items) -> list[Any]:
    """The items one by one; those of a matrix are its rows."""
    if sparse.issparse(items):
        return [items[i : i + 1] for i in range(items.shape[0])]
    return items if isinstance(items, list) else list(items)


def count_items(items: Items) -> int:
    return len(items) if isinstance(items, list) else int(items.shape[0])


def take_items(items: Items, positions: Integers) -> Items:
    if isinstance(items, list):
        return [items[i] for i in positions.tolist()]
    return items[positions]


def in_blocks(items: Items, size: int | None = None) -> Iterator[tuple[int, Items]]:
    """Stretches of the items, each with the position of its first."""
    n, size = count_items(items), size or BLOCK
    for first in range(0, n, size):
        yield first, items if n <= size else items[first : first + size]


@contextmanager
def excerpt() -> Iterator[None]:
    """For indexing a few of the user's items, which a kernel must not judge as all the data."""
    token = _in_excerpt.set(True)
    try:
        yield
    finally:
        _in_excerpt.reset(token)


def in_excerpt() -> bool:
    return _in_excerpt.get()


@contextmanager
def numbered_from(places: int | Integers) -> Iterator[None]:
    """Makes errors about some of a collection's items name their positions in the whole.

    `places` has those positions, or is the first of a stretch.
    """
    try:
        yield
    except ItemError as error:
        at = error.position
        position = places + at if isinstance(places, int) else places[at]
        raise ItemError(position, error.problem) from None
