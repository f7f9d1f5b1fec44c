"""Rebuilds a model from its JSON and the bytes of its arrays, trusting neither."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from structk.arrays import Array
from structk.errors import DataError
from structk.modelfile import structures
from structk.modelfile.arrays import unpack_array, unpack_objects, unpack_sparse
from structk.modelfile.classes import estimator_class, parameters_class
from structk.modelfile.container import damaged

Functions: TypeAlias = Mapping[str, Callable[..., Any]]
# What Python raises when a field is of the wrong type, size or depth.
_MISFITS = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


class _LackingError(Exception):
    """The file may be sound, but needs something that this process lacks."""


def decode(text: bytes, arrays: memoryview, functions: Functions) -> Any:
    decoder = _Decoder(arrays, functions)
    try:
        value = json.loads(text.decode("utf-8", "surrogatepass"), object_pairs_hook=decoder.build)
    except _LackingError as error:
        raise DataError(str(error)) from None
    except ModuleNotFoundError as error:
        raise DataError(f"the model needs the package {error.name}; install it") from None
    except _MISFITS as error:
        problem = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise damaged(problem[:300]) from error
    if len(decoder.unread):
        raise damaged("it has more arrays than it describes")
    return value


class _Decoder:
    """JSON's parser calls `build` on each tagged value, innermost first and in the text's order."""

    def __init__(self, arrays: memoryview, functions: Functions) -> None:
        self.unread = arrays
        self._functions = functions
        self._embeddings: list[dict[Any, Array]] = []
        self._builders: dict[str, Callable[..., Any]] = {
            "array": self._array,
            "bytes": lambda text: text.encode("latin-1"),
            "csr": unpack_sparse,
            "dict": lambda keys, values: dict(zip(keys, values, strict=True)),
            "embeddings": self._new_embeddings,
            "estimator": _estimator,
            "frame": structures.build_frame,
            "frozenset": lambda *members: frozenset(members),
            "function": self._function,
            "graph": structures.build_graph,
            "objects": unpack_objects,
            "parameters": _parameters,
            "random": _random_state,
            "rows": list,
            "same embeddings": self._embeddings.__getitem__,
            "seq": structures.build_seq,
            "seqrecord": structures.build_seqrecord,
            "set": lambda *members: set(members),
            "tree": structures.build_tree,
            "tuple": lambda *members: members,
        }

    def build(self, pairs: list[tuple[str, Any]]) -> Any:
        if len(pairs) != 1 or type(pairs[0][1]) is not list:
            raise ValueError("a value isn't one tag with its fields")
        tag, fields = pairs[0]
        if tag not in self._builders:
            raise _unknown(f"a value of the kind {tag[:50]!r}")
        return self._builders[tag](*fields)

    def _array(self, dtype: str, shape: list[int]) -> Array:
        array = unpack_array(dtype, shape, self.unread)
        self.unread = self.unread[array.nbytes :]
        return array

    def _new_embeddings(self, keys: list[Any], matrix: Array) -> dict[Any, Array]:
        if not isinstance(matrix, np.ndarray) or matrix.ndim != 2 or matrix.dtype == object:
            raise ValueError("embeddings aren't a matrix")
        self._embeddings.append(dict(zip(keys, matrix, strict=True)))
        return self._embeddings[-1]

    def _function(self, name: str) -> Callable[..., Any]:
        if not name.isidentifier():
            raise ValueError("a function has no name")
        if not callable(self._functions.get(name)):
            raise _LackingError(
                f"the model uses your function {name}; hand it back in Python with "
                f'structk.load(path, functions={{"{name}": {name}}})'
            )
        return self._functions[name]


def _parameters(name: str, params: dict[str, Any]) -> Any:
    # Saving puts a file's content in place of its name, and loading must open no other file.
    if not isinstance(params.get("embeddings"), dict | None):
        raise ValueError("a kernel refers to another file")
    return _construct(parameters_class(name), name, params)


def _estimator(name: str, params: dict[str, Any], state: dict[str, Any] | None) -> Any:
    estimator = _construct(estimator_class(name), name, params)
    if state is not None:
        estimator._set_state(state)
    return estimator


def _construct(kind: type | None, name: str, params: dict[str, Any]) -> Any:
    if kind is None:
        raise _unknown(f"the class {name[:50]!r}")
    if extra := params.keys() - inspect.signature(kind).parameters.keys():
        raise _unknown(f"the parameter {min(extra)[:50]!r} of {name}")
    return kind(**params)


def _random_state(name: str, key: Array, position: int, has_spare: int, spare: float) -> Any:
    if not 0 <= position <= len(key) == 624:  # numpy would follow any position
        raise ValueError("a random generator's state is out of range")
    generator = np.random.RandomState(0)
    generator.set_state((name, key, position, has_spare, spare))
    return generator


def _unknown(what: str) -> _LackingError:
    return _LackingError(f"the model uses {what}, which this structk lacks; upgrade structk")
