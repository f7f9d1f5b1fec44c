"""Digests that tell whether a kernel, or a collection, is the one that a store was made from."""

from __future__ import annotations

import dataclasses
import hashlib
import json
import pickle
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from structk.arrays import Items
from structk.items import in_blocks
from structk.kernels.base import Kernel
from structk.kernels.parameters import Parameters
from structk.modelfile.encoding import Encoder

_BLOCK = 1024  # part of the store's format


def digest_kernel(kernel: Kernel) -> str:
    return _digest(kernel)


def digest_items(items: Items) -> str:
    return _digest([_digest(block) for _, block in in_blocks(items, _BLOCK)])


def _digest(value: Any) -> str:
    describer = _Describer()
    digest = hashlib.sha256(json.dumps(describer.encode(value)).encode())
    for array in describer.arrays:
        digest.update(array)
    return digest.hexdigest()


def _chosen(parameters: Any) -> dict[str, Any]:
    """Sorted, and without defaults, so that a store outlasts a release that adds a parameter."""
    defaults = {field.name: field.default for field in dataclasses.fields(parameters)}
    return {
        name: value
        for name, value in sorted(parameters.get_params(deep=False).items())
        if not (isinstance(value, int | float | str | None) and value == defaults[name])
    }


class _Describer(Encoder):
    """A model file's encoding, which unlike a pickle is the same in every process.

    Nothing here is decoded, so it also takes what a model file can't.
    """

    def __init__(self) -> None:
        super().__init__()
        self._seen: list[FunctionType] = []

    def _split(self, value: Any) -> tuple[str, list[Any]]:
        if isinstance(value, FunctionType):
            return "function", self._describe(value)
        if isinstance(value, CodeType):
            return "code", [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, partial):
            return "partial", [value.func, value.args, value.keywords]
        if isinstance(value, Parameters):
            return "parameters", [type(value).__name__, _chosen(value)]
        if not callable(value):  # of which a model file would keep only the name
            with suppress(TypeError):
                return super()._split(value)
        try:
            return "pickle", [pickle.dumps(value, 5)]
        except (pickle.PicklingError, TypeError, AttributeError):
            return "object", [repr(value)]

    def _describe(self, function: FunctionType) -> list[Any]:
        """A function's code and the values that it carries, since its name may be reused."""
        if function in self._seen:
            return [self._seen.index(function)]
        self._seen.append(function)
        named = [function.__globals__.get(name) for name in function.__code__.co_names]
        return [
            function.__code__,
            function.__defaults__,
            function.__kwdefaults__,
            [cell.cell_contents for cell in function.__closure__ or ()],
            [
                value
                for value in named
                if isinstance(value, int | float | str | tuple)
                or (isinstance(value, FunctionType) and value.__globals__ is function.__globals__)
            ],
        ]
