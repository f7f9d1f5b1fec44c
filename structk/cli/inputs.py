"""From the DATA on a command line to items, and from an item back to its file and line."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, Self

from structk import datasets
from structk.arrays import Array, Items
from structk.cli.console import listed
from structk.cli.options import Reading, misuse
from structk.errors import DataError, ItemError, warn
from structk.io import Dataset, read
from structk.io.reading import read_chunks
from structk.kernels import Kernel
from structk.kernels.graphs.attributes import apply_scaling
from structk.modelfile import is_model_file
from structk.workflow.defaults import Scaling
from structk.workflow.gramfile import is_binary_matrix

_BLOCK = 16_384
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
    groups: Array | None = None
    #: For a matrix whose columns are known, digests of their ids and labels; and its kernel.
    columns: dict[str, str] = field(default_factory=dict)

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
            dataset.groups,
        )

    def labels(self) -> Array:
        if self.y is None:
            advice = "--labels FILE" if self.kind == "matrix" else "CLASS=FILE or --label COLUMN"
            raise DataError(f"{self.name}: there are no labels; give them with {advice}")
        return self.y

    def queries(self) -> Array:
        if self.groups is None:
            raise DataError(
                f"{self.name}: ranking needs each item's group; give it as qid: or --group COLUMN"
            )
        return self.groups

    def rescale(self, scaling: Scaling) -> None:
        for name, (means, scales) in scaling.items():
            with locating(self):
                self.X = apply_scaling(self.X, means, scales, name)


def read_examples(data: Sequence[str], reading: Reading, **defaults: Any) -> Examples:
    sources, arguments = _request(data, reading, defaults)
    with naming_flags():
        examples = Examples.of(read(sources, **arguments), data)
    if not len(examples):
        raise DataError(f"{examples.name}: there are no items")
    return examples


def stream_examples(
    data: Sequence[str], reading: Reading, remembered: dict[str, Any], **defaults: Any
) -> Iterator[Examples]:
    """The same a block at a time, with those of a model's `remembered` options that fit."""
    sources, given = _request(data, reading, defaults)
    kept = {name: value for name, value in remembered.items() if name not in given}
    # Finding out what fits means reading again, which a pipe doesn't allow.
    paths = [source[1] if isinstance(source, tuple) else source for source in sources]
    repeatable = all(
        path != "-" and (os.path.isfile(path) or os.path.isdir(path)) for path in paths
    )
    with naming_flags():
        while True:
            chunks = read_chunks(sources, size=_BLOCK, **kept, **given)
            try:
                first = next(chunks)
                break
            except DataError as error:
                misfits = [name for name, value in kept.items() if _blames(error, name, value)]
                if not (misfits and repeatable):
                    raise
                name, value, absent = misfits[0], kept.pop(misfits[0]), "apply" not in str(error)
                if name == "column" and absent:
                    warn(f"the model was trained on the column {value!r}, which this data lacks")
                if name == "label" and "column" in kept and absent:
                    given["label"] = False  # or another column might be taken for it
        for chunk in chain([first], chunks):
            yield Examples.of(chunk, data)


def _blames(error: DataError, name: str, value: object) -> bool:
    """Whether the error says that this option doesn't apply, or names something absent."""
    values = [value, *value] if isinstance(value, list) else [value]
    return any(f"{name}={each!r}" in str(error).partition("; pass ")[0] for each in values)


def _request(
    data: Sequence[str], reading: Reading, defaults: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    if reading.labels is not None:
        misuse("--labels", "it is for a precomputed matrix; a table takes --label COLUMN")
    return [_source(text) for text in data], defaults | reading.arguments()


def _source(text: str) -> Path | str | tuple[str, Path | str]:
    name, equals, path = text.partition("=")
    if equals and name and path and not os.path.exists(text):
        return name.strip(), _path(path)
    return _path(text)


def _path(text: str) -> Path | str:
    if text.startswith(_CORPUS) and not os.path.exists(text):
        return datasets.path(text.removeprefix(_CORPUS))
    path = os.path.expanduser(text)  # shells leave the ~ of CLASS=~/FILE alone
    if path != "-":
        os.stat(path)  # fails now, and not after the files before it have been worked through
        if is_binary_matrix(path):
            raise DataError(f"{path} is a matrix; a Gram matrix goes with --kernel precomputed")
        if os.path.isfile(path) and is_model_file(path):
            raise DataError(f"{path} is a model, where DATA is expected")
    return path


@contextmanager
def naming_flags() -> Iterator[None]:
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
def locating(
    examples: Examples, others: Examples | None = None, kernel: Any = None
) -> Iterator[None]:
    """Makes errors and warnings name a file and a line, where they would name a position.

    An error doesn't say which of two collections it means, so `kernel` is tried on `others`.
    """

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
        if others is not None and others is not examples and isinstance(kernel, Kernel):
            with locating(others), warnings.catch_warnings(action="ignore"):
                kernel.diag(others.X)
        if error.position >= len(examples):
            raise
        raise DataError(f"{examples.where(error.position)}: {error.problem}") from None
    finally:
        warnings.showwarning = show
