"""The partial-tree kernel."""

from __future__ import annotations

import sys
from dataclasses import KW_ONLY

import numpy as np

from structk._ext.deltas import PartialRule
from structk._ext.forest import Forest
from structk._ext.keys import KeyTable
from structk._ext.tree_rows import Occurrences, TreeRows
from structk.arrays import Floats, Integers, Items
from structk.checks import check_integer, check_number
from structk.kernels.base import StructuredKernel
from structk.kernels.index import Index
from structk.kernels.trees.forest import ForestIndex
from structk.kernels.trees.fragments import PartialSearch

#: Lambda, mu, the terminal factor and the longest subsequence.
Settings = tuple[float, float, float, int]

_EPOCHS = 8


class PartialTree(StructuredKernel):
    """Counts the fragments, with any of a node's children left out, that two trees share.

    K sums Delta(a, b) over all pairs of nodes (Moschitti 2006). Delta is 0 if the labels differ,
    mu lambda^2 terminal_factor if either node is a leaf, and otherwise mu (lambda^2 + S). S sums,
    over equally long subsequences of the two nodes' children, the product of their Deltas times
    lambda to the number of children skipped inside the two. A pair of nodes costs the product of
    their numbers of children, and a row meets each distinct subtree with a matching label once.

    Parameters
    ----------
    decay : float
        Lambda, above 0 and at most 1.
    depth_decay : float
        Mu, above 0 and at most 1.
    terminal_factor : float
        The weight of leaves, 0 or more. Above 1, the kernel is sure to be positive semi-definite
        only if no label is both a leaf's and an inner node's.
    max_subsequence : int, optional
        The longest subsequence of children. SVM-light-TK has 5.
    normalize : bool

    Examples
    --------
    Both have NP, D, the, N, (D the), and five larger fragments under NP:

    >>> trees = ["(NP (D the) (N dog))", "(NP (D the) (N cat))"]
    >>> PartialTree(decay=1, depth_decay=1, normalize=False)(trees)
    array([[15., 10.],
           [10., 15.]])
    """

    decay: float = 0.4
    _: KW_ONLY
    depth_decay: float = 0.4
    terminal_factor: float = 1.0
    max_subsequence: int | None = None

    _structure = "tree"

    @property
    def is_psd(self) -> bool:
        return bool(self.terminal_factor <= 1)

    def _check(self) -> None:
        settings(self.decay, self.depth_decay, self.terminal_factor, self.max_subsequence)

    def _raw_index(self, items: Items) -> Index:
        chosen = settings(self.decay, self.depth_decay, self.terminal_factor, self.max_subsequence)
        return PartialIndex(items, chosen)


def settings(decay: float, depth_decay: float, terminal_factor: float, cap: int | None) -> Settings:
    """A partial-tree kernel's parameters, checked."""
    check_number("decay", decay, above=0, at_most=1)
    check_number("depth_decay", depth_decay, above=0, at_most=1)
    check_number("terminal_factor", terminal_factor, at_least=0)
    if cap is not None:
        check_integer("max_subsequence", cap, 1)
    longest = sys.maxsize if cap is None else min(int(cap), sys.maxsize)
    return float(decay), float(depth_decay), float(terminal_factor), longest


def top_labels(forest: Forest) -> Integers:
    """The label of each distinct subtree."""
    labels: Integers = np.asarray(forest.labels)[np.asarray(forest.tops)]
    return labels


def by_shape(forest: Forest) -> Integers:
    """The distinct subtrees, so ordered that neighbours mostly have the same children's labels.

    A block of them then matches in few places. They are sorted only within stretches of the
    collection, so that a row that stops early still needs only the start of each group.
    """
    tops = np.asarray(forest.tops)
    epochs = tops.astype(np.int64) * _EPOCHS // len(forest.labels)
    productions = forest.number_productions(KeyTable(), True)
    return np.lexsort((productions, np.asarray(forest.arities)[tops], epochs)).astype(np.int32)


class PartialIndex(ForestIndex):
    """The distinct subtrees of a collection, grouped by label."""

    def __init__(self, items: Items, chosen: Settings) -> None:
        super().__init__(items)
        self.settings, self.rule = chosen, PartialRule(*chosen)
        self.occurrences = Occurrences(self.forest, top_labels(self.forest), by_shape(self.forest))
        self.square = self.match(self.forest, self.labels)

    def match(self, queries: Forest, labels: KeyTable) -> TreeRows:
        return TreeRows(self.rule, queries, top_labels(queries), self.occurrences)

    def top_features(self, coefficients: Floats, n: int) -> list[tuple[str, float]]:
        return PartialSearch(self.forest, self.labels, *self.settings).best(coefficients, n)
