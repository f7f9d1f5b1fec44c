"""The subset-tree kernel."""

from __future__ import annotations

from dataclasses import KW_ONLY

import numpy as np

from structk._ext.deltas import Rule
from structk._ext.forest import Forest
from structk._ext.keys import KeyTable
from structk._ext.tree_rows import Occurrences, TreeRows
from structk.arrays import Floats, Items
from structk.checks import check_flag, check_number
from structk.kernels.base import StructuredKernel
from structk.kernels.index import Index
from structk.kernels.trees.forest import ForestIndex
from structk.kernels.trees.fragments import SubsetSearch


class SubsetTree(StructuredKernel):
    """Counts the fragments, made of whole productions, that two trees share.

    K sums Delta(a, b) over all pairs of nodes. Delta is 0 if either is a leaf or their
    productions differ, and otherwise `decay` times the product of 1 + Delta over their children
    (Collins and Duffy 2002). A row costs one step for each distinct subtree in the collection
    that has the production of one of the tree's nodes.

    Parameters
    ----------
    decay : float
        Lambda, above 0 and at most 1. A fragment weighs decay to the number of its productions.
    leaves : bool
        Whether each pair of equal leaves adds `decay` too.
    normalize : bool

    Examples
    --------
    Both have (D the), (NP D N) and (NP (D the) N):

    >>> trees = ["(NP (D the) (N dog))", "(NP (D the) (N cat))"]
    >>> SubsetTree(decay=1, normalize=False)(trees)
    array([[6., 3.],
           [3., 6.]])
    """

    decay: float = 0.4
    _: KW_ONLY
    leaves: bool = False

    _structure = "tree"

    def _check(self) -> None:
        check_number("decay", self.decay, above=0, at_most=1)
        check_flag("leaves", self.leaves)

    def _raw_index(self, items: Items) -> Index:
        return SubsetIndex(items, float(self.decay), bool(self.leaves))


class SubsetIndex(ForestIndex):
    """The distinct subtrees of a collection, grouped by production."""

    def __init__(self, items: Items, decay: float, leaves: bool) -> None:
        super().__init__(items)
        self.rule, self.decay, self.leaves = Rule(decay), decay, leaves
        self.productions = KeyTable()
        self.keys = self.forest.number_productions(self.productions, leaves)
        members = np.arange(len(self.keys), dtype=np.int32)
        self.occurrences = Occurrences(self.forest, self.keys, members)
        self.square = TreeRows(self.rule, self.forest, self.keys, self.occurrences)

    def match(self, queries: Forest, labels: KeyTable) -> TreeRows:
        keys = queries.number_productions(KeyTable(self.productions), self.leaves)
        return TreeRows(self.rule, queries, keys, self.occurrences)

    def top_features(self, coefficients: Floats, n: int) -> list[tuple[str, float]]:
        search = SubsetSearch(self.forest, self.labels, self.keys, self.decay)
        return search.best(coefficients, n)
