"""SVM-light-TK lines: `label |BT| tree |BT| tree |ET| vector |BV| vector |EV|`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from structk._ext.svmlight import parse_rows
from structk.io.dataset import Dataset
from structk.io.numerals import parse_number
from structk.io.options import Options
from structk.io.penn import parse_tree
from structk.io.source import Entry, RecordError, Source
from structk.io.views import PAIR, View, Views, read_views

_MARK = re.compile(r"\|(?:BT|ET|BV|EV)\|")
_START = re.compile(r"\s*([^\s:|]+(?=[\s|]|$))?\s*(?:qid:(\d{1,18})(?=[\s|]))?")


def recognise(lines: list[str]) -> bool:
    return 2 * sum(bool(_MARK.search(line)) for line in lines) >= len(lines)


def read(source: Source) -> Iterator[Dataset]:
    entries = source.parsed(source.content_lines(), partial(_entry, options=source.options))
    return read_views(source, entries, lone="tree0")


def _entry(number: int, line: str, options: Options) -> Entry:
    start = _START.match(line)
    assert start is not None
    label = parse_number(start[1]) if start[1] and options.label is not False else None
    rest = line[start.end() :].lstrip()
    trees = []
    if rest.startswith("|BT|"):
        forest, closed, rest = rest[4:].partition("|ET|")
        if not closed:
            raise RecordError("|BT| is not closed by |ET|")
        for position, text in enumerate(forest.split("|BT|")):
            try:
                trees.append(parse_tree(text.strip() or "()", options))
            except RecordError as problem:
                raise RecordError(f"in tree{position}: {problem}") from None
    rest, _, stray = rest.partition("#")[0].partition("|EV|")
    if stray.strip():
        raise RecordError("only a comment may follow |EV|")
    vectors = [_vector(text) for text in rest.split("|BV|")] if rest.strip() else []
    views = _pair(trees, vectors) if options.pairs else _views(trees, vectors)
    return Entry(number, views, label, "", int(start[2]) if start[2] else None)


def _vector(text: str) -> dict[int, float]:
    _, queries, _, indices, values, _, faults = parse_rows(b"0 " + text.encode())
    if faults or queries[0] >= 0:
        raise RecordError(faults[0][1] if faults else "a qid must come right after the label")
    return dict(zip(indices.tolist(), values.tolist(), strict=True))


def _views(trees: list[str], vectors: list[dict[int, float]]) -> Views:
    views = {f"tree{i}": View("tree", tree) for i, tree in enumerate(trees)}
    return views | {f"vector{i}": View("vector", vector) for i, vector in enumerate(vectors)}


def _pair(trees: list[str], vectors: list[dict[int, float]]) -> Views:
    """The first half of the trees and of the vectors is one member, and the rest the other."""
    if len(trees) % 2 or len(vectors) % 2 or not (trees or vectors):
        raise RecordError(
            "pairs=True needs an even number of trees and of vectors, "
            f"not {len(trees)} and {len(vectors)}"
        )
    t, v = len(trees) // 2, len(vectors) // 2
    return {PAIR: View("pair", (_views(trees[:t], vectors[:v]), _views(trees[t:], vectors[v:])))}
