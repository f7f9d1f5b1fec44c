"""The kernel that only asks whether two items are equal."""

from __future__ import annotations

import reprlib
from collections.abc import Hashable, Mapping, Set
from typing import Any

import numpy as np
from scipy import sparse

from structk.arrays import Items, Sparse
from structk.brackets import is_nltk_tree, to_text
from structk.errors import ItemError
from structk.items import as_list, libraries_of
from structk.kernels.base import Kernel
from structk.kernels.counting import CountIndex, CountingKernel, count_matrix
from structk.kernels.index import Index
from structk.kernels.vocabulary import Vocabulary

_MAX_DEPTH = 100
_PLAIN = frozenset([str, int, bytes, bool, type(None)])
# The first entries of keys that must equal no user's tuple.
_TREE, _GRAPH, _MAPPING, _SPARSE = (object() for _ in range(4))


class Delta(Kernel):
    """1 for equal items, and 0 for others.

    Items are compared by content. Lists, tuples and arrays are equal if their entries are, and
    graphs if they have the same nodes, edges and attributes. A string equals the list of its
    characters. Not knowing what an item stands for, it tells text from bytes, and a bracketed
    string from an nltk tree.

    >>> Delta()(["noun", "verb", "noun"], ["noun"])
    array([[1.],
           [0.],
           [1.]])
    """

    def _index(self, items: Items) -> Index:
        return CountIndex(_Wholes(), items)


class _Wholes(CountingKernel):
    """An item's one feature is itself."""

    def _count(self, items: Items, vocabulary: Vocabulary) -> Sparse:
        keys = [key_of(item, position) for position, item in enumerate(as_list(items))]
        numbers = vocabulary.symbols.encode(keys)
        return count_matrix(numbers, np.arange(len(keys) + 1), vocabulary.symbols.size)

    def _name(self, feature: int, vocabulary: Vocabulary) -> str:
        return describe_key(vocabulary.symbols.value(feature))

    def _spread(self, item: Any, vocabulary: Vocabulary) -> tuple[Sparse, list[Any]]:
        return self._count([item], vocabulary), [item]


def key_of(value: Any, position: int) -> Hashable:
    """A hashable stand-in that is equal for equal values. Errors blame the item at `position`."""
    try:
        return freeze(value)
    except (TypeError, ValueError) as error:
        raise ItemError(position, f"Delta can't compare {reprlib.repr(value)}: {error}") from None


def freeze(value: Any, depth: int = 0) -> Hashable:
    """As `key_of`, but raises TypeError or ValueError."""
    if type(value) in _PLAIN:
        return value  # type: ignore[no-any-return]
    if depth > _MAX_DEPTH:
        raise ValueError(f"it is nested more than {_MAX_DEPTH} deep")
    if is_nltk_tree(value):
        return _TREE, to_text(value)
    if isinstance(value, tuple | list):
        if value and all(isinstance(entry, str) and len(entry) == 1 for entry in value):
            return "".join(value)  # as in the sequence kernels, list("ACG") is "ACG"
        if _PLAIN.issuperset(map(type, value)):
            return tuple(value)
        return tuple(freeze(entry, depth + 1) for entry in value)
    if isinstance(value, float | np.floating) and value != value:
        raise ValueError("NaN doesn't equal itself; give missing values a name")
    if isinstance(value, np.ndarray):
        return freeze(value.tolist(), depth + 1)
    if isinstance(value, Mapping):
        return _MAPPING, frozenset((k, freeze(v, depth + 1)) for k, v in value.items())
    if isinstance(value, Set):
        return frozenset(value)
    if isinstance(value, bytearray):
        return bytes(value)
    if sparse.issparse(value):
        return _SPARSE, freeze({k: v for k, v in value.todok().items() if v}, depth + 1)
    libraries = libraries_of(value)
    if "networkx" in libraries and hasattr(value, "adj"):
        content = value.is_directed(), dict(value.nodes(data=True)), value.adj
        return _GRAPH, freeze(content, depth + 1)
    if "Bio" in libraries:
        return str(getattr(value, "seq", value))
    hash(value)
    return value  # type: ignore[no-any-return]


def describe_key(key: Any) -> str:
    """A key of `freeze`, readably."""
    if not isinstance(key, tuple | frozenset):
        return str(key)
    if isinstance(key, frozenset):
        return "{" + ", ".join(sorted(map(describe_key, key))) + "}"
    if key and type(key[0]) is object:
        return describe_key(key[1])
    return f"({', '.join(map(describe_key, key))})"
