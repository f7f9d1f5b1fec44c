"""Turns a model into JSON values and the bytes of its arrays.

None, flags, numbers, text and lists are themselves. Anything else is `{tag: [field, ...]}`.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from structk.arrays import Array
from structk.kernels.parameters import Parameters
from structk.modelfile.arrays import pack_array
from structk.modelfile.classes import is_estimator, is_fitted, parameters_class
from structk.modelfile.structures import flatten

#: A kernel within a kernel takes three levels, and `parse` allows a hundred of those.
MAX_DEPTH = 330
_PLAIN = frozenset([type(None), bool, int, float, str])
#: A mapping to at least this many vectors is stored once, however many kernels hold it.
_MANY_VECTORS = 64


class Encoder:
    """Encodes the values of one file, and collects their arrays."""

    def __init__(self) -> None:
        self.arrays: list[memoryview] = []
        self._functions: dict[str, Any] = {}
        self._embeddings: list[tuple[list[Any], Array]] = []

    def encode(self, value: Any, depth: int = 0) -> Any:
        if type(value) in _PLAIN:
            return value
        if depth > MAX_DEPTH:
            raise ValueError(f"the model's parts are nested more than {MAX_DEPTH} deep")
        if type(value) is list:
            if _PLAIN.issuperset(map(type, value)):
                return value
            if _are_rows(value):
                return {"rows": [self.encode(np.stack(value), depth + 1)]}
            return [self.encode(part, depth + 1) for part in value]
        if isinstance(value, np.generic) and value.dtype.kind in "biufUS":
            return self.encode(float(value) if value.dtype.kind == "f" else value.item(), depth)
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        if isinstance(value, range):
            return list(value)
        tag, fields = self._split(value)
        return {tag: [self.encode(field, depth + 1) for field in fields]}

    def _split(self, value: Any) -> tuple[str, list[Any]]:
        """A value's tag, and its fields, which are still to be encoded."""
        if isinstance(value, Mapping):
            return self._mapping(list(value), list(value.values()))
        if isinstance(value, tuple):
            return "tuple", list(value)
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, bytes | bytearray):
            return "bytes", [value.decode("latin-1")]
        if isinstance(value, set | frozenset):
            return "set" if isinstance(value, set) else "frozenset", sorted(value, key=repr)
        if foreign := flatten(value):
            return foreign
        if sparse.issparse(value) and value.ndim == 2:
            rows = value.tocsr()
            parts = [rows.data[: rows.nnz], rows.indices[: rows.nnz], rows.indptr]
            return "csr", [isinstance(value, sparse.sparray), list(rows.shape), *parts]
        if isinstance(value, np.random.RandomState):
            return "random", list(value.get_state())
        name = type(value).__name__
        if isinstance(value, Parameters) and parameters_class(name) is type(value):
            whole = value._self_contained() if hasattr(value, "_self_contained") else value
            return "parameters", [name, whole.get_params(deep=False)]
        if is_estimator(value):
            state = value._get_state() if is_fitted(value) else None
            return "estimator", [name, value.get_params(deep=False), state]
        if callable(value) and hasattr(value, "__name__") and not isinstance(value, type):
            return "function", [self._function(value)]
        if hasattr(value, "to_numpy"):
            return self._array(value.to_numpy())
        raise TypeError(
            f"a model file can't hold a {type(value).__module__}.{name}, only structk's own "
            "classes, named functions and plain data; replace it, or use pickle"
        )

    def _mapping(self, keys: list[Any], values: list[Any]) -> tuple[str, list[Any]]:
        if len(keys) < _MANY_VECTORS or not _are_rows(values):
            return "dict", [keys, values]
        matrix = np.stack(values)
        for number, (earlier_keys, earlier) in enumerate(self._embeddings):
            if earlier_keys == keys and np.array_equal(earlier, matrix):
                return "same embeddings", [number]
        self._embeddings.append((keys, matrix))
        return "embeddings", [keys, matrix]

    def _array(self, array: Array) -> tuple[str, list[Any]]:
        if array.dtype.kind in "OT":
            return "objects", [list(array.shape), array.ravel().tolist()]
        dtype, content = pack_array(array)
        self.arrays.append(content)
        return "array", [dtype, list(array.shape)]

    def _function(self, function: Any) -> str:
        name: str = function.__name__
        if not name.isidentifier():
            raise TypeError(
                "a model file can't hold a lambda; define the function with `def`, "
                "and hand it back with load(path, functions={name: function})"
            )
        if self._functions.setdefault(name, function) != function:
            raise TypeError(f"the model has two functions named {name}; rename one of them")
        return name


def _are_rows(values: list[Any]) -> bool:
    """Whether these are vectors of one length and type, which are quicker to keep as a matrix."""
    first = values[0]
    if type(first) is not np.ndarray or first.ndim != 1 or first.dtype.kind not in "biuf":
        return False
    return all(
        type(row) is np.ndarray and row.shape == first.shape and row.dtype == first.dtype
        for row in values
    )
