"""Examples with several views each, as KeLP and SVM-light-TK have them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

from structk.errors import DataError
from structk.io.dataset import Dataset
from structk.io.source import Entry, RecordError, Source

_SAMPLE = 200
_SAMPLE_TEXT = 4 << 20


class View(NamedTuple):
    kind: str
    #: For a pair, its two members' views.
    value: Any


Views: TypeAlias = dict[str, View]
#: The field that holds a pair, where an example has other views beside it.
PAIR = "pair"


def read_views(source: Source, entries: Iterator[Entry], lone: str = "") -> Iterator[Dataset]:
    """Gives all entries the same fields. The view named `lone`, if alone, is the item itself."""
    sample = []
    for entry in entries:
        sample.append(entry)
        if len(sample) == _SAMPLE or source.consumed > _SAMPLE_TEXT:
            break
    if not sample:
        return
    examples = [entry.item for entry in sample]
    schema = _Schema(examples, lone, [str(name) for name in source.options.columns])
    if absent := [name for name in source.options.columns if str(name) not in schema.names]:
        raise DataError(
            f"{source.name}: column={absent[0]!r} names no view; "
            f"there are {', '.join(schema.names)}"
        )
    if not schema.kinds:
        raise DataError(f"{source.name}: the first lines share no view")
    source.notes.append(f"views: {schema.describe()}")

    def fit(_: int, entry: Entry) -> Entry:
        return entry._replace(item=schema.item(entry.item))

    numbered = ((entry.line, entry) for entry in chain(sample, entries))
    yield from source.batches(source.parsed(numbered, fit), schema.kind, schema.fields)


class _Schema:
    """The views that most of the first examples have, and every vector that any has."""

    def __init__(self, examples: list[Views], lone: str, wanted: list[str]) -> None:
        counts = Counter((name, view.kind) for views in examples for name, view in views.items())
        usual = {
            name: kind
            for (name, kind), count in counts.items()
            if kind == "vector" or 2 * count >= len(examples)
        }
        self.names, self._chosen = list(usual), bool(wanted)
        self.kinds = {name: usual[name] for name in wanted or usual if name in usual}
        self._members = None
        if usual.get(PAIR) == "pair":
            pairs = [views[PAIR] for views in examples if PAIR in views]
            members = [member for pair in pairs if pair.kind == "pair" for member in pair.value]
            self._members = _Schema(members, lone, [name for name in wanted if name not in usual])
            self.names += self._members.names
            if self._members._chosen:
                self.kinds[PAIR] = "pair"
        self._bare = len(self.kinds) == 1 and (self._chosen or bool({lone, PAIR} & {*self.kinds}))
        self.kind = next(iter(self.kinds.values())) if self._bare else "record"
        self.fields: dict[str, str] = {} if self._bare else self.kinds
        if self.kind == "pair" and self._members:
            inner = self._members.kind
            self.fields = self._members.fields or {"first": inner, "second": inner}

    def describe(self) -> str:
        return ", ".join(
            f"a pair of {self._members.describe()}"
            if self._members and kind == "pair"
            else f"{name} ({kind})"
            for name, kind in self.kinds.items()
        )

    def item(self, views: Views) -> Any:
        if not self._chosen and (extra := views.keys() - self.kinds):
            raise RecordError(
                f"this line has the view {min(extra)!r}, which most lack; "
                "pass column=NAME for each view to read"
            )
        record = {}
        for name, kind in self.kinds.items():
            view = views.get(name, View("vector", {}))
            if view.kind != kind:
                raise RecordError(f"this line has no {kind} named {name!r}, unlike others")
            pair = self._members if kind == "pair" else None
            record[name] = tuple(map(pair.item, view.value)) if pair else view.value
        return record.popitem()[1] if self._bare else record
