"""Bracketed trees, one a line or spread over many as in the Penn Treebank."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import compress

from structk.brackets import BracketError, check_tree, flatten, split_trees, write_tree
from structk.io.dataset import Dataset
from structk.io.opener import MAX_LINE
from structk.io.options import Options
from structk.io.source import Entry, RecordError, Source

_COMMENTS = ("#", ";;", "%%", "*x*")
_UNLABELLED = re.compile(r"\(\s*\(")
_BRACKETS = re.compile(r"[()].*[()]|\(\S*|\)|\(.{1000,}")
_TWO_CELLS = re.compile(r"\)\s*[\t,;]\s*\(")
#: NP-SBJ-1 and NP=2 are NP, but -LRB- stays.
_FUNCTION_TAGS = re.compile(r"^([^-=]+)[-=].+")
_STRETCH = 1 << 18


def recognise(lines: list[str]) -> bool:
    lines = [line for line in lines if not line.startswith(_COMMENTS)]
    if not lines or not lines[0].startswith("(") or _TWO_CELLS.search(lines[0]):
        return False
    return 2 * sum(bool(_BRACKETS.fullmatch(line)) for line in lines) >= len(lines)


def read(source: Source) -> Iterator[Dataset]:
    def parse(line: int, text: str) -> Entry:
        return Entry(line, parse_tree(text, source.options))

    return source.batches(source.parsed(_trees(source), parse), "tree")


def parse_tree(text: str, options: Options) -> str:
    """A tree's text, checked, on one line and without an empty root."""
    try:
        check_tree(text)
    except BracketError as error:
        raise RecordError(str(error)) from None
    if options.strip_traces or options.strip_function_tags or _UNLABELLED.match(text):
        labels, parents = flatten(text)
        if options.strip_traces:
            labels, parents = _without_traces(labels, parents)
        if options.strip_function_tags:
            for node in set(parents[1:]):
                labels[node] = _FUNCTION_TAGS.sub(r"\1", labels[node])
        return write_tree(labels, parents)
    return text if text.isprintable() else " ".join(text.split())


def depth_change(text: str) -> int:
    """How many more brackets the text opens than it closes."""
    change = text.count("(") - text.count(")")
    return change - text.count("\\(") + text.count("\\)") if "\\" in text else change


def _without_traces(labels: list[str], parents: list[int]) -> tuple[list[str], list[int]]:
    """Drops the -NONE- nodes, and the phrases that this leaves empty."""
    inner = set(parents)
    silent = [False] * len(labels)
    for node, parent in enumerate(parents):
        silent[node] = (labels[node] == "-NONE-" and node in inner) or silent[max(parent, 0)]
    kept = [not quiet and node not in inner for node, quiet in enumerate(silent)]
    for node in range(len(labels) - 1, 0, -1):
        kept[parents[node]] |= kept[node]
    if not kept[0]:
        raise RecordError("the tree is nothing but traces")
    numbers = {-1: -1} | {node: i for i, node in enumerate(compress(range(len(kept)), kept))}
    return [*compress(labels, kept)], [numbers[parent] for parent in compress(parents, kept)]


def _trees(source: Source) -> Iterator[tuple[int, str]]:
    for first, stretch in _stretches(source):
        yield from ((first + line - 1, text) for line, text in split_trees(stretch))


def _stretches(source: Source) -> Iterator[tuple[int, str]]:
    """Runs of lines that end between trees, with their comments blanked."""
    first, size, depth = 1, 0, 0
    lines: list[str] = []
    for number, line in source.text.lines():
        # After an unclosed bracket the depth never returns to 0, so the margin has to tell.
        if size > _STRETCH and (depth <= 0 or (size > 64 * _STRETCH and line.startswith("("))):
            yield first, "\n".join(lines)
            first, size, depth, lines = number, 0, 0, []
        if line.startswith(_COMMENTS):
            line = ""
        lines.append(line)
        size += len(line) + 1
        depth += depth_change(line)
        if size > MAX_LINE:
            raise source.error(first, f"a tree is longer than {MAX_LINE:,} characters")
    yield first, "\n".join(lines)
