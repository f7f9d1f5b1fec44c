"""CoNLL-U dependency parses, as the trees of Croce, Moschitti and Basili (2011).

A word with relation r, part of speech p and lemma w becomes:

- GRCT: `(SYNT##r left dependents (POS##p LEX##w::p) right dependents)`
- LCT: `(LEX##w::p dependents POS##p SYNT##r)`
- LOCT: `(LEX##w::p dependents)`

where the p after a lemma is the tag's first letter. These are KeLP's spellings.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from structk.brackets import write_tree
from structk.io.dataset import Dataset
from structk.io.options import Options
from structk.io.properties import annotate
from structk.io.source import Entry, RecordError, Source

_TOKEN = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]+){9}|\d+(?: +\S+){9}")
_FIELDS = "id", "form", "lemma", "upos", "xpos", "morphology", "head", "deprel"


class _Word(NamedTuple):
    lexeme: str
    tag: str
    relation: str
    head: int


def recognise(lines: list[str]) -> bool:
    # Unlike a table of ten numbers, it has a head and then a relation.
    tokens = [
        line.split("\t" if "\t" in line else None) for line in lines if _TOKEN.fullmatch(line)
    ]
    parsed = sum(re.match(r"(\d+|_) [A-Za-z_]", f"{t[6]} {t[7]}") is not None for t in tokens)
    return 2 * parsed > len(lines) and re.match(r"1[\s-]|0\.1\t", lines[0]) is not None


def read(source: Source) -> Iterator[Dataset]:
    forms = source.options.trees
    source.notes.append(f"as {' and '.join(form.upper() for form in forms)} trees")
    entries = source.parsed(_sentences(source), partial(_entry, options=source.options))
    if len(forms) == 1:
        return source.batches(entries, "tree")
    return source.batches(entries, "record", dict.fromkeys(forms, "tree"))


def _sentences(source: Source) -> Iterator[tuple[int, list[str]]]:
    for start, lines in source.paragraphs(lambda line: not line.strip()):
        if not all(line.lstrip().startswith("#") for line in lines):
            yield start, lines


def _entry(start: int, lines: list[str], options: Options) -> Entry:
    from conllu.exceptions import ParseException
    from conllu.parser import parse_token_and_metadata

    for number, line in enumerate(lines, start):
        if not line.lstrip().startswith("#") and line.strip().count("\t") != 9:
            raise RecordError(f"line {number} of the file must have 10 fields, split by tabs")
    try:
        sentence = parse_token_and_metadata("\n".join(lines), fields=_FIELDS)
    except (ParseException, ValueError) as error:
        raise RecordError(f"in this sentence: {str(error)[:200]}") from None
    # Multiword tokens and empty nodes, whose ids aren't whole numbers, are no part of the tree.
    tokens = [token for token in sentence if not isinstance(token["id"], tuple)]
    if [token["id"] for token in tokens] != list(range(1, len(tokens) + 1)):
        raise RecordError("the sentence's words must be numbered 1, 2, 3 and so on")
    words = [_word(token, len(tokens), options.pos or "upos") for token in tokens]
    trees = {form: _tree(words, form) for form in options.trees}
    item = trees if len(trees) > 1 else trees.popitem()[1]
    return annotate(start, item, sentence.metadata, options)


def _word(token: Any, count: int, pos: str) -> _Word:
    def first(*fields: str) -> str:
        return next((token[f] for f in fields if token.get(f) not in (None, "", "_")), "_")

    head = token.get("head")
    if not isinstance(head, int) or not 0 <= head <= count:
        raise RecordError(f"word {token['id']} of the sentence needs a head from 0 to {count}")
    tag = first(pos, "upos", "xpos")
    lexeme = f"{first('lemma', 'form')}::{tag[0]}".lower()
    return _Word(f"LEX##{lexeme}", f"POS##{tag}", f"SYNT##{first('deprel')}", head - 1)


def _tree(words: list[_Word], form: str) -> str:
    dependents: list[list[int]] = [[] for _ in range(len(words) + 1)]
    for i, word in enumerate(words):
        dependents[word.head].append(i)
    if len(dependents[-1]) != 1:
        raise RecordError(f"the sentence must have one root, not {len(dependents[-1])}")
    labels: list[str] = []
    parents: list[int] = []
    reached = 0
    # A word still to be unfolded, or a chain of labels; and the node to hang it from.
    pending: list[tuple[int | list[str], int]] = [(dependents[-1][0], -1)]
    while pending:
        part, parent = pending.pop()
        if isinstance(part, list):
            parents += [parent, *range(len(labels), len(labels) + len(part) - 1)]
            labels += part
            continue
        reached += 1
        word = words[part]
        below: list[int | list[str]] = [*dependents[part]]
        if form == "grct":
            below.insert(sum(i < part for i in dependents[part]), [word.tag, word.lexeme])
        elif form == "lct":
            below += [[word.tag], [word.relation]]
        pending += [(child, len(labels)) for child in reversed(below)]
        labels.append(word.relation if form == "grct" else word.lexeme)
        parents.append(parent)
    if reached < len(words):
        raise RecordError("the sentence's heads form a cycle")
    return write_tree(labels, parents)
