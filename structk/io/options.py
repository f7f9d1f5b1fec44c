"""The options of `read`, checked before any file is opened."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

from structk.checks import check_choice, check_flag, check_integer

#: A column's name, or its number from 1.
Column: TypeAlias = str | int


@dataclass(frozen=True)
class Options:
    """None means that an option wasn't given. docs/formats.md describes each."""

    label: Column | None = None
    column: Column | Sequence[Column] | None = None
    id: Column | None = None
    group: Column | None = None
    numeric: bool = False
    errors: str = "raise"
    encoding: str | None = None
    label_case: str | None = None
    tokens: bool | None = None
    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    comments: bool | None = None
    missing: str | Sequence[str] | None = None
    n_features: int | None = None
    zero_based: bool | None = None
    structure: str | None = None
    sheet: Column | None = None
    strip_function_tags: bool | None = None
    strip_traces: bool | None = None
    pairs: bool | None = None
    tree: str | Sequence[str] | None = None
    pos: str | None = None

    @classmethod
    def of(cls, **options: Any) -> Options:
        known = [field.name for field in fields(cls)]
        for name in options.keys() - known:
            raise TypeError(f"read has no option {name!r}; it has format, like, {', '.join(known)}")
        return cls(**{name: value for name, value in options.items() if value is not None})

    def __post_init__(self) -> None:
        check_choice("errors", self.errors, ["raise", "skip"])
        check_choice("label_case", self.label_case, [None, "keep", "lower"])
        check_choice("decimal", self.decimal, [None, ".", ","])
        check_choice("structure", self.structure, [None, "sequence", "tree", "molecule", "vector"])
        check_choice("pos", self.pos, [None, "upos", "xpos"])
        for form in self.trees:
            check_choice("tree", form, ["grct", "lct", "loct"])
        for name in "delimiter", "encoding":
            if not isinstance(getattr(self, name), str | None):
                raise ValueError(f"{name} must be text, not {getattr(self, name)!r}")
        for field in fields(self):
            if str(field.type).startswith("bool") and getattr(self, field.name) is not None:
                check_flag(field.name, getattr(self, field.name))
        if self.n_features is not None:
            check_integer("n_features", self.n_features, 1, 1 << 31)
        for name in "label", "id", "group":
            if getattr(self, name) is not None and getattr(self, name) is not False:
                _check_column(name, getattr(self, name))
        if self.column is not None:
            if not self.columns:
                raise ValueError("column must name at least one column")
            for column in self.columns:
                _check_column("column", column)
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, UnicodeError):
                raise ValueError(f"there is no text encoding named {self.encoding!r}") from None

    @property
    def columns(self) -> list[Column]:
        if self.column is None:
            return []
        return list(self.column) if isinstance(self.column, list | tuple) else [self.column]  # type: ignore[list-item]

    @property
    def trees(self) -> list[str]:
        forms: Any = self.tree or "grct"
        return list(dict.fromkeys(forms)) if isinstance(forms, list | tuple) else [forms]

    def particular(self) -> set[str]:
        """The options given that only some formats take."""
        given = {field.name for field in fields(self) if getattr(self, field.name) is not None}
        meaningful = "header", "comments"
        off = {name for name in given if getattr(self, name) is False and name not in meaningful}
        return given - off - {"numeric", "errors", "encoding", "label_case"}


def _check_column(name: str, value: object) -> None:
    if not isinstance(value, str):
        check_integer(f"{name}, if not a name,", value, 1)
