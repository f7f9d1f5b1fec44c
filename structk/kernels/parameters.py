"""Objects that are nothing but their parameters."""

from __future__ import annotations

import copy
import dataclasses
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self, dataclass_transform

import numpy as np

MAX_DEPTH, _MOST_PARTS = 100, 100_000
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
        level, n_parts = [self], 0
        for _ in range(MAX_DEPTH):
            level = [part for whole in level for part in whole._parts().values()]
            if not level or (n_parts := n_parts + len(level)) > _MOST_PARTS:
                break
        if level:
            raise ValueError(
                f"a kernel may be nested {MAX_DEPTH} deep, and have {_MOST_PARTS:,} parts; write "
                "a long sum in groups, as in (a + b + ...) + (c + d + ...)"
            )

    def _check(self) -> None:
        """Raises ValueError if a parameter is out of range."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name; with `deep`, those of nested kernels too, as `base__k`."""
        params = {name: getattr(self, name) for name in self._names}
        return params | nested_params(params) if deep else params

    def set_params(self, **params: Any) -> Self:
        """Changes parameters and returns self. Nested ones are `base__k`, or `kernels__0__k`."""
        for key in sorted(params, key=lambda key: key.count("__")):
            name, _, rest = key.partition("__")
            value = getattr(self, name) if name in self._names else None
            if name in self._names and not rest:
                setattr(self, name, params[key])
            elif isinstance(value, Parameters):
                value.set_params(**{rest: params[key]})
            elif isinstance(value, list | tuple) and rest:
                setattr(self, name, set_listed(value, key, params[key]))
            else:
                raise ValueError(
                    f"{type(self).__name__} has no parameter {key!r}; "
                    f"it has {', '.join(self.get_params()) or 'none'}"
                )
        return self

    def _parts(self) -> dict[str, Parameters]:
        return parts_among({name: getattr(self, name) for name in self._names})

    def _check_all(self) -> None:
        """Checks again, at every depth, since parameters can be changed after construction."""
        self._check()
        for part in self._parts().values():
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


def parts_among(params: Mapping[str, Any]) -> dict[str, Parameters]:
    """The values that have parameters themselves. Those in a list are named like `kernels__0`."""
    parts = {}
    for name, value in params.items():
        if isinstance(value, Parameters):
            parts[name] = value
        elif isinstance(value, list | tuple):
            parts |= {f"{name}__{i}": v for i, v in enumerate(value) if isinstance(v, Parameters)}
    return parts


def nested_params(params: Mapping[str, Any]) -> dict[str, Any]:
    """Those parts and all their own parameters, by the names that `set_params` takes."""
    nested: dict[str, Any] = {}
    for name, part in parts_among(params).items():
        nested |= {name: part} | {f"{name}__{k}": v for k, v in part.get_params().items()}
    return nested


def set_listed(listed: Sequence[Any], key: str, value: Any) -> Sequence[Any]:
    """The list after setting a member, as `kernels__0` does, or a member's `kernels__0__k`."""
    name, place, *rest = key.split("__", 2)
    known = place.isdecimal() and int(place) < len(listed)
    if not known or (rest and not isinstance(listed[int(place)], Parameters)):
        raise ValueError(f"there is no parameter {key!r}; {name} is {spell(listed)}")
    if not rest:
        return [value if i == int(place) else member for i, member in enumerate(listed)]
    listed[int(place)].set_params(**{rest[0]: value})
    return listed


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
