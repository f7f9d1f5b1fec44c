"""Objects that are nothing but their parameters."""

from __future__ import annotations

import copy
import dataclasses
import inspect
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self, dataclass_transform

import numpy as np

_MOST_SPELLED = 10  # vectors of a mapping; more would swamp a kernel's repr


@dataclass_transform(eq_default=False, field_specifiers=(dataclasses.field,))
class Parameters:
    """A subclass lists its parameters as a dataclass does, and checks them in `_check`.

    It can then be compared, cloned, searched over by scikit-learn, printed and parsed.
    """

    _names: ClassVar[tuple[str, ...]] = ()
    #: structk's own subclasses by name: all that `parse` and `load` will construct.
    _known: ClassVar[dict[str, type[Parameters]]] = {}

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(cls, eq=False, repr=False)
        cls._names = tuple(inspect.signature(cls.__init__).parameters)[1:]
        if cls.__module__.startswith("structk."):
            Parameters._known[cls.__name__] = cls

    def __post_init__(self) -> None:
        self._check()

    def _check(self) -> None:
        """Raises ValueError if a parameter is out of range."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name; with `deep`, those of nested kernels too, as `base__k`."""
        params = {name: getattr(self, name) for name in self._names}
        if deep:
            for name, part in self._parts().items():
                params[name] = part
                params.update({f"{name}__{k}": v for k, v in part.get_params().items()})
        return params

    def set_params(self, **params: Any) -> Self:
        """Changes parameters, nested ones too, and returns self."""
        nested: dict[str, dict[str, Any]] = {}
        for key, value in params.items():
            name, _, rest = key.partition("__")
            if name not in self._names or (rest and name not in {**self._parts(), **params}):
                raise ValueError(
                    f"{type(self).__name__} has no parameter {key!r}; "
                    f"it has {', '.join(self.get_params()) or 'none'}"
                )
            if rest:
                nested.setdefault(name, {})[rest] = value
            else:
                setattr(self, name, value)
        for name, values in nested.items():
            getattr(self, name).set_params(**values)
        return self

    def _parts(self) -> dict[str, Parameters]:
        values = {name: getattr(self, name) for name in self._names}
        return {name: value for name, value in values.items() if isinstance(value, Parameters)}

    def _check_all(self) -> None:
        """Checks again, at every depth, since parameters can be changed after construction."""
        self._check()
        for name in self._names:
            value = getattr(self, name)
            for part in value if isinstance(value, list | tuple) else [value]:
                if isinstance(part, Parameters):
                    part._check_all()

    def __sklearn_clone__(self) -> Self:
        return self._copy(Parameters.__sklearn_clone__)

    def _self_contained(self) -> Self:
        """A copy for a fitted model, in which a subclass puts a file's content for its name."""
        return self._copy(lambda part: part._self_contained())

    def _copy(self, copy_part: Callable[[Parameters], Parameters]) -> Self:
        """Nested kernels are copied; anything else, such as embeddings, is shared."""

        def copied(value: Any) -> Any:
            if type(value) in (list, tuple):
                return type(value)(map(copied, value))
            return copy_part(value) if isinstance(value, Parameters) else value

        duplicate = copy.copy(self)
        for name in self._names:
            setattr(duplicate, name, copied(getattr(self, name)))
        return duplicate

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            _same(getattr(self, name), getattr(other, name)) for name in self._names
        )

    def __hash__(self) -> int:
        return hash(type(self))  # parameters can change, so they must stay out of it

    def __repr__(self) -> str:
        fields = {field.name: field for field in dataclasses.fields(self)}  # type: ignore[arg-type]
        shown = []
        for name in self._names:
            field, value = fields[name], getattr(self, name)
            factory = field.default_factory
            default = field.default if factory is dataclasses.MISSING else factory()
            if default is dataclasses.MISSING:
                shown.append(spell(value))
            elif not _same(value, default) or (not field.kw_only and type(default) is int):
                shown.append(f"{name}={spell(value)}")
        return f"{type(self).__name__}({', '.join(shown)})"


def spell(value: Any) -> str:
    """A parameter as `parse` reads it."""
    if isinstance(value, np.generic | np.ndarray):
        return spell(value.tolist())
    if isinstance(value, list | range):
        return f"[{', '.join(map(spell, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(spell, value))}{',' * (len(value) == 1)})"
    if isinstance(value, Mapping):
        if len(value) > _MOST_SPELLED and not np.isscalar(next(iter(value.values()))):
            return f"<{len(value)} vectors>"
        return "{" + ", ".join(f"{spell(k)}: {spell(v)}" for k, v in value.items()) + "}"
    return repr(value.__fspath__() if hasattr(value, "__fspath__") else value)


def _same(a: Any, b: Any) -> bool:
    if a is b:
        return True
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(_same(a[key], b[key]) for key in a)
    a_many, b_many = (isinstance(x, list | tuple | range | np.ndarray) for x in (a, b))
    if a_many or b_many:
        return a_many and b_many and len(a) == len(b) and all(map(_same, a, b))
    a, b = (x.__fspath__() if hasattr(x, "__fspath__") else x for x in (a, b))
    return bool(a == b)
