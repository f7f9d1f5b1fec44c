"""The rules of a tree, and the tables by which the parser applies them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from structk.arrays import Integers
from structk.brackets import BracketError, flatten
from structk.errors import ItemError

#: ("root", label), ("chain", top label, ..., bottom label), ("branch", label, child, child, ...),
#: ("tag", label) or ("word", label, word). A child that is a word is a 1-tuple.
Rule = tuple[Any, ...]
_LENGTHS = {
    "root": (2, 2),
    "chain": (2, np.inf),
    "branch": (4, np.inf),
    "tag": (2, 2),
    "word": (3, 3),
}


class Constituent(NamedTuple):
    """All the nodes over one span: their chain, and the branch or tag at its bottom."""

    chain: Rule
    bottom: Rule
    start: int
    stop: int


def read_tree(tree: Any, position: int) -> tuple[list[str], list[Constituent]]:
    """A tree's words, and its constituents in pre-order."""
    try:
        labels, parents = flatten(tree)
    except BracketError as error:
        raise ItemError(position, str(error)) from None
    if len(labels) == 1:
        raise ItemError(position, "its tree has no words")
    children: list[list[int]] = [[] for _ in labels]
    for node, parent in enumerate(parents[1:], 1):
        children[parent].append(node)
    words: list[str] = []
    starts = []
    for node, label in enumerate(labels):
        starts.append(len(words))
        if not children[node]:
            words.append(label)
    stops = [start + 1 for start in starts]
    for node in reversed(range(len(labels))):
        if children[node]:
            stops[node] = stops[children[node][-1]]
    constituents, chain = [], []
    for node, below in enumerate(children):
        if not below:
            continue
        chain.append(labels[node])
        if len(below) == 1 and children[below[0]]:
            continue
        right = [labels[child] if children[child] else (labels[child],) for child in below]
        bottom = ("tag", chain[-1]) if len(below) == 1 else ("branch", chain[-1], *right)
        constituents.append(Constituent(("chain", *chain), bottom, starts[node], stops[node]))
        chain = []
    return words, constituents


def rules_of(words: list[str], constituents: list[Constituent]) -> Iterable[Rule]:
    yield "root", constituents[0].chain[1]
    for chain, bottom, start, _ in constituents:
        yield from (chain, bottom)
        if bottom[0] == "tag":
            yield "word", bottom[1], words[start]


def is_rule(rule: Any) -> bool:
    if not (isinstance(rule, tuple) and rule and isinstance(rule[0], str) and rule[0] in _LENGTHS):
        return False
    shortest, longest = _LENGTHS[rule[0]]
    return shortest <= len(rule) <= longest and all(
        isinstance(part, str)
        or (rule[0] == "branch" and i > 1 and type(part) is tuple and [*map(type, part)] == [str])
        for i, part in enumerate(rule)
    )


class Tables:
    """A grammar as ext/cky.pyx reads it. Rule i has weight i; labels are the first symbols."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.n_weights = len(rules)
        weights = {rule: weight for weight, rule in enumerate(rules)}
        parts = {part for rule in rules for part in rule[1 : 2 if rule[0] == "word" else None]}
        ordered = sorted(parts, key=lambda part: (isinstance(part, tuple), part))
        self.symbols = symbols = {part: number for number, part in enumerate(ordered)}
        self.n_symbols = len(symbols)
        self.roots = _table(weights.get(("root", p), -1) for p in ordered if isinstance(p, str))

        self.chain_rules = [rule for rule in rules if rule[0] == "chain"]
        self.chains = _rows(
            [(weights[r], symbols[r[1]], symbols[r[-1]]) for r in self.chain_rules], 3
        )
        self.chain_starts = _starts(len(rule) - 1 for rule in self.chain_rules)
        self.chain_labels = _table(
            label
            for rule in self.chain_rules
            for label in sorted(map(symbols.__getitem__, rule[1:]))
        )

        self.bottom_rules = [rule for rule in rules if rule[0] in ("branch", "tag")]
        states = self._number_states([[symbols[p] for p in rule[2:]] for rule in self.bottom_rules])
        pairs = zip(self.bottom_rules, states, strict=True)
        self.rules = _rows([(weights[rule], symbols[rule[1]], state) for rule, state in pairs], 3)
        #: Each chain's, branch's and tag's code.
        self.codes = {
            rule: code
            for some in (self.chain_rules, self.bottom_rules)
            for code, rule in enumerate(some)
        }

        lexicon: dict[str, list[tuple[int, int]]] = {}
        for rule in rules:
            if rule[0] == "word" and ("tag", rule[1]) in self.codes:
                lexicon.setdefault(rule[2], []).append((self.codes["tag", rule[1]], weights[rule]))
        self.words = {word: number for number, word in enumerate(lexicon)}
        self.entry_starts = _starts(map(len, lexicon.values()))
        self.entries = _rows([entry for entries in lexicon.values() for entry in entries], 2)

    def _number_states(self, sides: list[list[int]]) -> list[int]:
        """Each right side's state, or -1. Sides that begin alike share the states of that part."""
        states = [side[0] if side else -1 for side in sides]
        steps: list[tuple[int, int]] = []
        longer, length = list(range(len(sides))), 1
        while longer := [i for i in longer if len(sides[i]) > length]:
            new = sorted({(states[i], sides[i][length]) for i in longer})
            numbers = {step: n for n, step in enumerate(new, self.n_symbols + len(steps))}
            for i in longer:
                states[i] = numbers[states[i], sides[i][length]]
            steps += new
            length += 1
        self.lefts, self.rights = (_table(step[side] for step in steps) for side in (0, 1))
        self.n_states = self.n_symbols + len(steps)
        return states


def _table(values: Iterable[int]) -> Integers:
    return np.fromiter(values, dtype=np.int32)


def _rows(rows: Sequence[tuple[int, ...]], width: int) -> Integers:
    return np.array(rows, dtype=np.int32).reshape(-1, width)


def _starts(lengths: Iterable[int]) -> Integers:
    return np.cumsum([0, *lengths], dtype=np.int32)
