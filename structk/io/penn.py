"""Bracketed trees, one a line or spread over many as in the Penn Treebank."""

from __future__ import annotations

import re
from collections.abc import Iterator

from structk.brackets import BracketError, check_tree, flatten, split_trees, write_tree
from structk.io.dataset import Dataset
from structk.io.opener import MAX_LINE
from structk.io.options import Options
from structk.io.source import Entry, RecordError, Source

_COMMENTS = ("#", ";;", "%%", "*x*")
_UNLABELLED = re.compile(r"\(\s*\(")
_BRACKETS = re.compile(r"[()].*[()]|\(\S*|\)|\(.{1000,}")
_TWO_CELLS = re.compile(r"\)\s*[\t,;]\s*\(")
_STRETCH = 1 << 18


def recognise(lines: list[str]) -> bool:
    lines = [line for line in lines if not line.startswith(_COMMENTS)]
    if not lines or not lines[0].startswith("(") or _TWO_CELLS.search(lines[0]):
        return False
    return 2 * sum(bool(_BRACKETS.fullmatch(line)) for line in lines) >= len(lines)


def read(source: Source) -> Iterator[Dataset]:
    return source.batches(_entries(source), "tree")


def parse_tree(text: str, options: Options) -> str:
    """A tree's text, checked, on one line and without an empty root."""
    try:
        check_tree(text)
    except BracketError as error:
        raise RecordError(str(error)) from None
    if _UNLABELLED.match(text):
        return write_tree(*flatten(text))
    return " ".join(text.split()) if "\n" in text else text


def _entries(source: Source) -> Iterator[Entry]:
    for first, stretch in _stretches(source):
        for line, text in split_trees(stretch):
            try:
                yield Entry(first + line - 1, parse_tree(text, source.options))
            except RecordError as problem:
                source.fault(first + line - 1, problem)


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
        depth += line.count("(") - line.count(")")
        if "\\" in line:
            depth -= line.count("\\(") - line.count("\\)")
        if size > MAX_LINE:
            raise source.error(first, f"a tree is longer than {MAX_LINE:,} characters")
    yield first, "\n".join(lines)
