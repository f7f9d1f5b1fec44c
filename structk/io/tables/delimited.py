"""A text file as a table: what parts its cells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from structk._ext.brackets import top_level
from structk.io.dataset import Dataset
from structk.io.opener import CONTENT
from structk.io.source import Source
from structk.io.tables.cells import DECLARED, FIRST_SPACE, MAX_COLUMNS, SPACES, TOO_WIDE, split_rows
from structk.io.tables.rows import read_rows
from structk.io.tables.shapes import STRUCTURED, repeats, usual_shape

#: The values of the `delimiter` option that are names. With "none", a line is one cell.
_NAMES = {
    "tab": "\t",
    "\\t": "\t",
    "comma": ",",
    "semicolon": ";",
    "space": FIRST_SPACE,
    "spaces": SPACES,
    "none": "",
}
_WORDS = {
    "\t": "tabs",
    ",": "commas",
    ";": "semicolons",
    FIRST_SPACE: "the first space",
    SPACES: "spaces",
}
_LINES = 400
#: A number, or a class as fastText or TREC writes it, and then text.
_LABELLED = re.compile(r"\s*(?:[-+]?\d+(?:\.\d+)?|__label__\S+|[A-Z]+:[a-z]+) .*[^\W\d_]")


def read(source: Source) -> Iterator[Dataset]:
    given = source.options.delimiter
    if given is None:
        delimiter = _find_delimiter(source)
    elif given in _NAMES or (len(given) <= 1 and given not in ('"', "\n")):
        delimiter = _NAMES.get(given, given)
    else:
        raise ValueError(f'delimiter must be one character, "tab" or "none", not {given!r}')
    split = f"cells split at {_WORDS.get(delimiter, repr(delimiter))}"
    source.notes.append(split if delimiter else "one cell a line")
    return read_rows(split_rows(source.text.lines(), delimiter), delimiter, source)


def find_mark(head: str) -> str:
    """The tab, semicolon, comma or bar that parts the cells of a file with this start, if any."""
    declared = DECLARED.match(head)
    return declared[1] if declared else _most_even(_first_lines(head))[0]


def _first_lines(head: str) -> list[str]:
    start = CONTENT.search(head)
    return head[start.start() if start else 0 :].split("\n", _LINES)[:_LINES]


def _find_delimiter(source: Source) -> str:
    """A mark, or spaces where the words show that they part cells."""
    head = source.text.head
    lines = _first_lines(head)
    content = [line.rstrip() for line in lines if CONTENT.match(line)]
    if DECLARED.match(head) or not content or any("\t" in line for line in content):
        return find_mark(head)
    mark, share = _most_even([line.rstrip() for line in lines])
    body = content[1:] or content  # The first may be a header.
    words = [line.split(maxsplit=MAX_COLUMNS) for line in body]
    if _are_molecules(words):
        # Unless every line has as many words, those after the first are a name.
        return SPACES if len(set(map(len, words))) == 1 else FIRST_SPACE
    if _is_grid(body, mark, source):
        return SPACES
    # Commas that split every line alike, or that come first, part cells and not clauses.
    is_labelled = len(content) > 1 and all(map(_LABELLED.match, content)) and not source.has_class
    if is_labelled and source.options.label is False:  # "10 reasons why" has no label to drop
        firsts = [line.split(maxsplit=1)[0] for line in content]
        is_labelled = repeats(firsts) or usual_shape(firsts) != "number"
    if is_labelled and share < 1 and not (mark and words[0][1].startswith(mark)):
        return FIRST_SPACE
    return mark


def _most_even(lines: list[str]) -> tuple[str, float]:
    """The mark that splits most lines most evenly, if any does, and the share that it splits so."""
    best, best_share = "", 0.0
    for mark in "\t;,|":
        rows = [r for r in split_rows(enumerate(lines, 1), mark) if r.cells and not r.hashed]
        widths = Counter(row.width for row in rows if row.width > 1)
        if any(row.problem == TOO_WIDE for row in rows):
            return mark, 1.0
        if widths and 2 * widths.total() >= len(rows):
            share = max(widths.values()) / len(rows) + (mark == "\t") * 0.4
            if share > best_share:
                best, best_share = mark, share
    return best, best_share


def _are_molecules(lines: list[list[str]]) -> bool:
    """Whether lines, as words, are a molecule and then a space, as in a .smi file."""
    spaced = sum(len(words) > 1 and words[1][0] not in ",;|" for words in lines)
    return 2 * spaced > len(lines) and usual_shape([words[0] for words in lines]) == "molecule"


def _is_grid(lines: list[str], mark: str, source: Source) -> bool:
    """Whether the lines' words stand in columns, of which one can't be part of a sentence."""
    rows = [row.cells for row in split_rows(enumerate(lines, 1), SPACES)]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    even = [cells for cells in rows if len(cells) == width]
    # A few damaged rows must not turn the table into lines of text.
    if width < 2 or 4 * len(even) < 3 * len(rows):
        return False
    if mark and any(mark in cell and not _is_tree(cell) for cells in even for cell in cells):
        return False
    columns = list(map(list, zip(*even, strict=True)))
    shapes = list(map(usual_shape, columns))
    if set(shapes) == {"letters"}:  # a sequence written in blocks
        return False
    if 2 * shapes.count("number") >= width:
        return not source.options.tokens and source.options.structure != "sequence"
    # "aunt" and "tact" are DNA too.
    return any(
        shape in STRUCTURED and (shape != "letters" or len("".join(column)) >= 8)
        for shape, column in zip(shapes, columns, strict=True)
    )


def _is_tree(cell: str) -> bool:
    return cell.startswith("(") and top_level(cell) is not None
