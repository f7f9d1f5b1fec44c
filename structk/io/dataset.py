"""Items with their labels, and with what the command line needs to speak of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from structk.arrays import Array, Items
from structk.errors import DataError


@dataclass(eq=False, repr=False)
class Dataset:
    """What `read` returns.

    Attributes
    ----------
    X : list or matrix
        The items, ready for a kernel or an estimator.
    y : array or None
        Their labels, if the data has any.
    ids : list of str
        Their names in the file, or else their numbers from 1.
    groups : array or None
        The query or group of each, if the data has any.
    """

    X: Items
    y: Array | None = None
    ids: list[str] = field(default_factory=list)
    groups: Array | None = None
    #: "sequence", "tree", "graph", "vector", "record" or "pair"; and the kinds of the parts.
    _kind: str = "sequence"
    _fields: dict[str, str] = field(default_factory=dict)
    #: What was understood, for a person to check; and each file's format.
    _notes: list[str] = field(default_factory=list)
    _formats: tuple[str, ...] = ()
    #: Options worked out from this data that must also hold for data compared with it.
    _settled: dict[str, Any] = field(default_factory=dict)
    #: For each item, the start of its address ("peaks.fa, line") and the number that ends it.
    _places: list[str] = field(default_factory=list)
    _lines: list[int] = field(default_factory=list)

    def __len__(self) -> int:
        return int(self.X.shape[0]) if hasattr(self.X, "shape") else len(self.X)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} {'un' * (self.y is None)}labelled {self._kind}s>"

    def _where(self, position: int) -> str:
        if not self._lines:
            return f"item {position}"
        return f"{self._places[position]} {self._lines[position]}"

    def _slice(self, start: int, stop: int) -> Dataset:
        parts = {name: getattr(self, name) for name in ("X", "y", "ids", "groups")}
        parts |= {"_places": self._places, "_lines": self._lines}
        return replace(self, **{k: v[start:stop] for k, v in parts.items() if v is not None})


def concatenate(parts: Sequence[Dataset]) -> Dataset:
    """Joins data sets that have passed `check_alike`."""
    first = parts[0]
    if len(parts) == 1:
        return first

    def joined(name: str) -> Any:
        values = [getattr(part, name) for part in parts]
        if isinstance(values[0], list):
            return list(chain.from_iterable(values))
        if isinstance(values[0], np.ndarray):
            return np.concatenate(values)
        return None if values[0] is None else _stack_sparse(values)

    names = "X", "y", "ids", "groups", "_places", "_lines"
    return replace(first, **{name: joined(name) for name in names})


def check_alike(first: Dataset, other: Dataset) -> None:
    for ours, theirs in zip(_traits(first), _traits(other), strict=True):
        if ours != theirs:
            raise DataError(
                f"{other._where(0)} has {theirs}, but {first._where(0)} has {ours}; "
                "data that is read together must be alike"
            )


def _traits(data: Dataset) -> list[str]:
    items = f"a {data._kind}"
    if isinstance(data.X, np.ndarray):
        items += f" of {data.X.shape[1]} numbers"
    elif not isinstance(data.X, list):
        items = "a row of a sparse matrix"
    elif data._fields:
        items += " of " + ", ".join(f"{n} ({kind})" for n, kind in sorted(data._fields.items()))
    return [items, _sort_of(data.y, "label"), _sort_of(data.groups, "group")]


def _sort_of(values: Array | None, noun: str) -> str:
    if values is None:
        return f"no {noun}"
    return f"{'text' if values.dtype.kind in 'UO' else 'a number'} as its {noun}"


def _stack_sparse(matrices: list[Any]) -> Any:
    from scipy import sparse

    width = max(matrix.shape[1] for matrix in matrices)
    widened = [
        sparse.csr_matrix((m.data, m.indices, m.indptr), (m.shape[0], width)) for m in matrices
    ]
    return sparse.vstack(widened, format="csr")
