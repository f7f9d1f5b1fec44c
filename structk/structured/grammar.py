"""Learning to parse with a weighted context-free grammar."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np

from structk._ext.cky import Parser
from structk._ext.oracles import Decoder
from structk.brackets import escape, unescape
from structk.errors import ItemError, warn
from structk.structured.problem import CompiledProblem
from structk.structured.rules import Rule, Tables, is_rule, read_tree, rules_of

MOST_TOKENS = 1_000
MOST_CELLS = 250_000_000  # spans times states, of 8 bytes each


class Grammar(CompiledProblem):
    """A weighted context-free grammar, decoded by CKY (Tsochantaridis et al. 2005).

    An input is a list of tokens, and an output an nltk.Tree over them; for training it may be a
    bracketed string. The loss is the count of labelled spans that only one of two trees has.

    Every production keeps its length. The unary ones over a span count as one chain, so a parse
    has only chains that the grammar lists, and can't loop. Any tag may cover any word, known or
    not. Tokens that have no parse get a flat tree, with a warning. A sentence of n tokens, 1,000
    at most, costs n^3 times the size of the grammar.

    Parameters
    ----------
    rules : list of tuples, optional
        One for each weight: ("root", "S"), ("chain", "NP", "N"), ("branch", "S", "NP", "VP"),
        ("tag", "N") or ("word", "N", "dog"). A span with one node has a chain of one label.
        A word within a branch is a 1-tuple. Taken from the training trees if left out.

    Examples
    --------
    >>> grammar = Grammar().fitted_to([["dogs", "bark"]], ["(S (NP (N dogs)) (V bark))"])
    >>> print(grammar.decode(["cats", "purr"], [0] * len(grammar.rules)))
    (S (NP (N cats)) (V purr))
    """

    _: KW_ONLY
    rules: Sequence[Rule] | None = None

    def _check(self) -> None:
        if self.rules is None or self._tables_if_current():
            return
        if not isinstance(self.rules, list | tuple):
            raise ValueError(f"rules must be a list of tuples, not {self.rules!r:.60}")
        for rule in self.rules:
            if not is_rule(rule):
                raise ValueError(
                    f"{rule!r:.60} is no rule; write one like ('branch', 'S', 'A', 'B')"
                )
        if len(set(self.rules)) < len(self.rules) or all(r[0] != "root" for r in self.rules):
            raise ValueError("rules must be distinct, and hold one such as ('root', 'S')")

    def __repr__(self) -> str:
        return "Grammar()" if self.rules is None else f"Grammar(rules=<{len(self.rules):,} rules>)"

    def fitted_to(self, X: Sequence[Any], y: Sequence[Any]) -> Self:
        if self.rules is not None:
            return copy(self).set_params(rules=tuple(self.rules))
        found = {rule for i, tree in enumerate(y) for rule in rules_of(*read_tree(tree, i))}
        return copy(self).set_params(rules=tuple(sorted(found, key=repr)))

    def _tables_if_current(self) -> Tables | None:
        # Only a tuple that is still the same object is sure not to have changed.
        rules, tables = vars(self).get("_compiled", (None, None))
        return tables if rules is self.rules else None

    def _tables(self) -> Tables:
        if tables := self._tables_if_current():
            return tables
        self._require_fitted()
        rules = tuple(self.rules or ())
        tables = Tables(rules)
        vars(self)["_compiled"] = rules, tables
        return tables

    @property
    def _n_weights(self) -> int:
        return self._tables().n_weights

    def _decoder(self, X: Sequence[Any], y: Sequence[Any] | None) -> Decoder:
        tables = self._tables()
        sentences = [_as_words(x, i, tables.n_states) for i, x in enumerate(X)]
        truth = None
        if y is not None:
            pairs = enumerate(zip(sentences, y, strict=True))
            truth = [_encode(words, tree, i, tables) for i, (words, tree) in pairs]
        words = [word for sentence in sentences for word in sentence]
        return Parser(
            tables,
            np.array([tables.words.get(word, -1) for word in words], dtype=np.int32),
            np.array([tables.symbols.get((word,), -1) for word in words], dtype=np.int32),
            np.cumsum([0, *map(len, sentences)], dtype=np.int64),
            truth,
        )

    def _output(self, x: Any, codes: list[int]) -> Any:
        from nltk import Tree

        tables, tokens = self._tables(), list(x)
        if not codes:
            warn(f"the grammar has no parse of {' '.join(tokens)!r:.60}, so its tree is flat")
            return Tree(escape(next(r[1] for r in self.rules or () if r[0] == "root")), tokens)
        # Backwards through the pre-order, a node's children are built before it, the first last.
        built: list[tuple[Any, int]] = []  # trees, and where they stop
        for t in range(len(codes) - 4, -1, -4):
            chain, rule, position, stop = codes[t : t + 4]
            children = []
            for part in tables.bottom_rules[rule][2:] or [()]:
                is_word = isinstance(part, tuple)
                child, position = (tokens[position], position + 1) if is_word else built.pop()
                children.append(child)
            for label in reversed(tables.chain_rules[chain][1:]):
                children = [Tree(escape(label), children)]
            built.append((children[0], stop))
        return built[0][0]

    def _compare(self, y_true: Any, y: Any) -> tuple[int, int]:
        (words, truth), (others, spans) = _spans(y_true), _spans(y)
        _require_words(others, words, 0)
        total = truth.total() + spans.total()
        return total - 2 * (truth & spans).total(), total


def _spans(tree: Any) -> tuple[list[str], Counter[tuple[str, int, int]]]:
    words, constituents = read_tree(tree, 0)
    return words, Counter((label, c.start, c.stop) for c in constituents for label in c.chain[1:])


def _as_words(tokens: Any, position: int, n_states: int) -> list[str]:
    tokens = tokens.tolist() if isinstance(tokens, np.ndarray) else tokens
    if not (type(tokens) in (list, tuple) and tokens and all(isinstance(t, str) for t in tokens)):
        raise ItemError(
            position, f"expected a list of words, as from tree.leaves(), not {tokens!r:.60}"
        )
    n = len(tokens)
    if n > MOST_TOKENS or n * (n + 1) // 2 * n_states > MOST_CELLS:
        longest = min(MOST_TOKENS, int((2 * MOST_CELLS / n_states) ** 0.5) - 1)
        raise ItemError(
            position, f"it has {n:,} tokens, but this grammar parses about {longest:,}; split it"
        )
    return [unescape(str(token)) for token in tokens]


def _require_words(words: list[str], leaves: list[str], position: int) -> None:
    if words != leaves:
        raise ItemError(
            position, f"its tokens, {words!r:.80}, aren't its tree's leaves, {leaves!r:.80}"
        )


def _encode(words: list[str], tree: Any, position: int, tables: Tables) -> list[int]:
    leaves, constituents = read_tree(tree, position)
    _require_words(words, leaves, position)
    try:
        codes = [
            code
            for chain, bottom, start, stop in constituents
            for code in (tables.codes[chain], tables.codes[bottom], start, stop)
        ]
        if tables.roots[tables.symbols[root := constituents[0].chain[1]]] < 0:
            raise KeyError(("root", root))
    except KeyError as error:
        raise ItemError(
            position, f"its tree needs the rule {error}, which the grammar lacks"
        ) from None
    return codes
