"""From paths to data sets, whole or in chunks."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from structk.checks import check_choice, check_integer
from structk.errors import DataError
from structk.io.dataset import Dataset, check_alike, concatenate
from structk.io.formats import FORMATS, detect
from structk.io.labels import Spellings
from structk.io.libsvm import Numbering
from structk.io.numerals import parse_number
from structk.io.opener import File, open_text
from structk.io.options import Column, Options
from structk.io.source import RecordError, Source
from structk.io.tables.headings import Headings

Sources: TypeAlias = File | Iterable[File | tuple[Any, File]] | Mapping[Any, Any]

#: Characters of text after which a chunk is closed, however few its items.
_CHUNK_TEXT = 16 << 20


def read(
    source: Sources,
    *,
    format: str | None = None,
    label: Column | None = None,
    column: Column | Sequence[Column] | None = None,
    id: Column | None = None,
    group: Column | None = None,
    numeric: bool = False,
    errors: str = "raise",
    like: Dataset | None = None,
    **format_options: Any,
) -> Dataset:
    r"""Reads sequences, trees, graphs or vectors, with their labels.

    Parameters
    ----------
    source : path, list of paths, or mapping from class to path
        Files may be compressed, "-" is standard input, and an open file or a `StringIO` may stand
        for a path. A class labels all of its file.
    format : str, optional
        Told from the content unless given.
    label, column, id, group : str or int, optional
        A table's columns, by name or by number from 1. Several as `column` make records.
        `label=False` reads no labels.
    numeric : bool
        Read labels as numbers. Otherwise a table's labels stay text.
    errors : "raise" or "skip"
        "skip" leaves out bad records, and warns with their count and lines.
    like : Dataset, optional
        Data that this is compared with, such as the training set. A table's columns are matched
        to that data's by heading, and LIBSVM indices count from the same number.
    **format_options
        Such as `tokens`, `header` and `n_features`; docs/formats.md has them all.

    Raises
    ------
    DataError
        If a file is missing, bad or ambiguous. It names the line, and the option that helps.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "sites.csv"
    >>> _ = path.write_text("sequence,label\nGATTACA,bound\nCCGCGGA,free\n")
    >>> data = read(path)
    >>> data.X, data.y.tolist()
    (['GATTACA', 'CCGCGGA'], ['bound', 'free'])
    """
    picks = {"label": label, "column": column, "id": id, "group": group}
    reading = _Reading(
        source, format, like, **picks, numeric=numeric, errors=errors, **format_options
    )
    return reading.settle([batch for _, batch in reading.batches()])


def read_chunks(source: Sources, *, size: int = 4096, **options: Any) -> Iterator[Dataset]:
    """`read` in bounded memory: data sets of at most `size` items, each from one file."""
    check_integer("size", size, 1)
    reading = _Reading(source, **options)
    held: list[Dataset] = []
    current, count, start = None, 0, 0

    def flush() -> Iterator[Dataset]:
        if held:
            data = reading.settle(held)
            held.clear()
            yield from (data._slice(i, i + size) for i in range(0, len(data), size))

    for origin, batch in reading.batches():
        if (
            origin is not current
            or count + len(batch) > size
            or origin.consumed > start + _CHUNK_TEXT
        ):
            yield from flush()
            current, count, start = origin, 0, origin.consumed
        held.append(batch)
        count += len(batch)
    yield from flush()


class _Reading:
    """What holds across the files and chunks of one call."""

    def __init__(
        self, source: Sources, format: str | None = None, like: Any = None, **given: Any
    ) -> None:
        """`like` is a data set, or a table's headings as plain data from its `_settled`."""
        check_choice("format", format, [None, *FORMATS])
        self._files, self._format, self._options = _files(source), format, Options.of(**given)
        settled = like._settled if isinstance(like, Dataset) else {"like": like}
        self._headings = None if settled.get("like") is None else Headings.of(settled["like"])
        self._numbering = Numbering(self._options, settled.get("zero_based"))
        self._spellings = Spellings(self._options.label_case)
        self._opened: list[tuple[Source, str]] = []

    def batches(self) -> Iterator[tuple[Source, Dataset]]:
        count, first = 0, None
        for name, path in self._files:
            with _open(path, self._options) as source:
                format = self._format or detect(source)
                self._opened.append((source, format))
                self._check_options()
                source.has_class, source.headings = name is not None, self._headings
                before = count
                for batch in FORMATS[format].read(source):
                    self._headings = source.headings
                    self._label(batch, name, source)
                    batch.ids = [id or str(i) for i, id in enumerate(batch.ids, count + 1)]
                    if first is None:
                        first = batch._slice(0, 1)
                    check_alike(first, batch)
                    count += len(batch)
                    yield source, batch
                source.finish(count - before)
                if count == before:
                    raise DataError(f"{source.name} holds no data")

    def settle(self, batches: list[Dataset]) -> Dataset:
        """Joins batches, and decides what a single one can't."""
        data = concatenate(batches)
        notes = []
        for source, format in self._opened:
            plain = not (source.is_folder or source.text.is_zip)
            stored = f" ({source.text.describe()})" if plain else ""
            notes.append(f"{source.name}: {FORMATS[format].title}{stored}")
            notes.extend(f"  {note}" for note in source.notes)
        data = replace(data, _notes=notes, _formats=tuple(format for _, format in self._opened))
        data._settled = {"like": self._headings._asdict()} if self._headings else {}
        self._spellings.settle(data)
        if "libsvm" in data._formats:
            self._numbering.settle(data)
        return data

    def _check_options(self) -> None:
        if len(self._opened) == len(self._files):
            taken = {name for _, format in self._opened for name in FORMATS[format].options.split()}
            for name in sorted(self._options.particular() - taken):
                source, format = self._opened[-1]
                raise DataError(
                    f"{source.name} is read as {FORMATS[format].title}, to which "
                    f"{name}={getattr(self._options, name)!r} doesn't apply; "
                    "leave that out, or pass format=NAME"
                )

    def _label(self, batch: Dataset, name: Any, source: Source) -> None:
        if name is not None:
            try:
                if self._options.numeric and isinstance(name, str):
                    name = parse_number(name)
            except RecordError as problem:
                raise DataError(f"{source.name}: its class {problem}") from None
            batch.y = np.full(len(batch), name)
        elif self._options.label is False:
            batch.y = None
        if self._options.id is False:
            batch.ids = [""] * len(batch)


def _files(source: Sources) -> list[tuple[Any, File]]:
    """Each path with its class, or None."""
    files: list[tuple[Any, Any]]
    if isinstance(source, Mapping):
        files = [(name, path) for name, paths in source.items() for path in _several(paths)]
    else:
        files = [e if isinstance(e, tuple) and len(e) == 2 else (None, e) for e in _several(source)]
    for name, path in files:
        if not (isinstance(path, str | os.PathLike) or hasattr(path, "read")):
            raise TypeError(f"expected a path or an open file, not {type(path).__name__}")
        if name is not None and not np.isscalar(name):
            raise TypeError(f"a class must be text or a number, not {type(name).__name__}")
    if not files:
        raise DataError("there is no file to read")
    return files


def _several(paths: Any) -> list[Any]:
    single = isinstance(paths, str | bytes | os.PathLike) or hasattr(paths, "read")
    return [paths] if single or not isinstance(paths, Iterable) else list(paths)


@contextmanager
def _open(path: File, options: Options) -> Iterator[Source]:
    if isinstance(path, str | os.PathLike) and path != "-" and os.path.isdir(path):
        yield Source(os.fspath(path), options)
    else:
        with open_text(path, options.encoding) as text:
            yield Source(text.name, options, text)
