"""From the DATA on a command line to items, and from an item back to its file and line."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from structk import datasets
from structk.arrays import Array, Items
from structk.cli.console import listed
from structk.cli.options import Reading, misuse
from structk.errors import DataError, ItemError
from structk.io import Dataset, read
from structk.io.reading import read_chunks

_CORPUS = "corpus:"
_KEYWORD = re.compile(r"""(?<![\w(-])([a-z_]+)=("[^"]*"|'[^']*'|\[[^\]]*\]|[\w.]*\w|\.\.\.)""")


@dataclass
class Examples:
    """Items from files, or the rows of a precomputed matrix, with where each came from."""

    X: Items
    y: Array | None
    ids: Sequence[str]
    kind: str
    name: str
    where: Callable[[int], str]
    fields: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    #: The class of the first CLASS=FILE.
    first_class: str | None = None
    #: Options of `read` that must also hold for data that is compared with this.
    settled: Mapping[str, Any] = field(default_factory=dict)
    #: For a matrix whose columns are known, a digest of their ids and labels.
    columns: str | None = None

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def of(cls, dataset: Dataset, data: Sequence[str]) -> Self:
        named = (source[0] for source in map(_source, data) if isinstance(source, tuple))
        return cls(
            dataset.X,
            dataset.y,
            dataset.ids,
            dataset._kind,
            listed(data, 3),
            dataset._where,
            dataset._fields,
            dataset._notes,
            next(named, None),
            dataset._settled,
        )

    def labels(self) -> Array:
        if self.y is None:
            advice = "--labels FILE" if self.kind == "matrix" else "CLASS=FILE or --label COLUMN"
            raise DataError(f"{self.name}: there are no labels; give them with {advice}")
        return self.y


def read_examples(data: Sequence[str], reading: Reading, **defaults: Any) -> Examples:
    sources, arguments = _request(data, reading, defaults)
    with _naming_flags():
        examples = Examples.of(read(sources, **arguments), data)
    if not len(examples):
        raise DataError(f"{examples.name}: there are no items")
    return examples


def stream_examples(data: Sequence[str], reading: Reading, **defaults: Any) -> Iterator[Examples]:
    """The same a block at a time, in memory that doesn't grow with the files."""
    sources, arguments = _request(data, reading, defaults)
    with _naming_flags():
        for chunk in read_chunks(sources, **arguments):
            if len(chunk):
                yield Examples.of(chunk, data)


def _request(
    data: Sequence[str], reading: Reading, defaults: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    if reading.labels is not None:
        misuse("--labels", "it is for a precomputed matrix; a table takes --label COLUMN")
    return [_source(text) for text in data], defaults | reading.arguments()


def _source(text: str) -> Path | str | tuple[str, Path | str]:
    name, equals, path = text.partition("=")
    if equals and name and path and not os.path.exists(text):
        return name, _path(path)
    return _path(text)


def _path(text: str) -> Path | str:
    if text.startswith(_CORPUS) and not os.path.exists(text):
        return datasets.path(text.removeprefix(_CORPUS))
    return os.path.expanduser(text)  # shells leave the ~ of CLASS=~/FILE alone


@contextmanager
def _naming_flags() -> Iterator[None]:
    """Rewrites a reader's advice, such as `label=NAME`, as the flag that does the same."""

    def flag(found: re.Match[str]) -> str:
        name, value = found[1], found[2].strip("\"'")
        if (name, value) == ("errors", "skip"):
            return "--skip-bad"
        if name not in Reading.__dataclass_fields__:
            return found[0]
        name = name.replace("_", "-")
        return {"True": f"--{name}", "False": f"--no-{name}"}.get(value, f"--{name} {value}")

    try:
        yield
    except ValueError as error:
        raise DataError(_KEYWORD.sub(flag, str(error))) from None


@contextmanager
def locating(examples: Examples, others: Examples | None = None) -> Iterator[None]:
    """Makes errors and warnings name a file and a line, where they would name a position."""

    def place(found: re.Match[str]) -> str:
        among = others if found[2] else examples
        known = among is not None and int(found[1]) < len(among)
        return f"[{among.where(int(found[1]))}]" if among is not None and known else found[0]

    def show_located(message: Warning | str, *details: Any, **more: Any) -> None:
        show(re.sub(r"\bitem (\d+)( of Y)?", place, str(message)), *details, **more)

    show, warnings.showwarning = warnings.showwarning, show_located
    try:
        yield
    except ItemError as error:
        if error.position >= len(examples):
            raise
        raise DataError(f"{examples.where(error.position)}: {error.problem}") from None
    finally:
        warnings.showwarning = show
