"""A user's trees as a compiled forest, and what the indexes on such a forest share."""

from __future__ import annotations

from typing import Any

import numpy as np

from structk._ext.brackets import BracketError, TreeReader
from structk._ext.forest import Forest
from structk._ext.keys import KeyTable
from structk._ext.rows import RowSource
from structk._ext.tree_rows import TreeRows
from structk.arrays import Floats, Items
from structk.brackets import label_text, to_text
from structk.errors import DataError, ItemError
from structk.kernels.index import Index, Shares


def read_forest(items: Items, labels: KeyTable) -> Forest:
    """The trees, with their labels numbered by the table."""
    if not isinstance(items, list):
        raise DataError("a tree kernel takes bracketed strings or nltk trees, not a matrix")
    reader = TreeReader(labels)
    for position, item in enumerate(items):
        try:
            reader.add(item if type(item) is str else to_text(item))
        except BracketError as error:
            raise ItemError(position, str(error)) from None
    return Forest(*reader.arrays())


def node_labels(forest: Forest, labels: KeyTable) -> list[str]:
    return [label_text(labels, number) for number in np.asarray(forest.labels).tolist()]


class ForestIndex(Index):
    """A collection whose identical subtrees are stored once. A subclass gives `match`."""

    def __init__(self, items: Items) -> None:
        self.labels = KeyTable()
        self.forest = read_forest(items, self.labels)

    def match(self, queries: Forest, labels: KeyTable) -> TreeRows:
        """The rows of these trees, whose table of labels continues the index's."""
        raise NotImplementedError

    def rows(self, items: Items) -> RowSource:
        labels = KeyTable(self.labels)
        return self.match(read_forest(items, labels), labels)

    def attribute(self, item: Any, coefficients: Floats) -> Shares:
        """Gives each node, in pre-order, the score of the fragments that it is the top of."""
        labels = KeyTable(self.labels)
        query = read_forest([item], labels)
        source = self.match(query, labels)
        shares = source.shares(0, np.ascontiguousarray(coefficients, dtype=np.float64))
        return Shares(shares, node_labels(query, labels), float(source.diagonal[0]))
