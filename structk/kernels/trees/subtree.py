"""The subtree kernel."""

from __future__ import annotations

from dataclasses import KW_ONLY
from typing import Any

import numpy as np

from structk._ext.forest import Forest
from structk.arrays import Integers, Items, Sparse
from structk.brackets import label_text, write_tree
from structk.checks import check_flag, check_number
from structk.kernels.counting import CountingKernel, count_matrix
from structk.kernels.trees.forest import node_labels, read_forest
from structk.kernels.vocabulary import Vocabulary


class Subtree(CountingKernel):
    """Counts the whole subtrees, from a node down to its leaves, that two trees share.

    Each pair of equal subtrees adds `decay` to the power of the number of their inner nodes
    (Vishwanathan and Smola 2002). The cost is linear in the size of the trees.

    Parameters
    ----------
    decay : float
        Lambda, above 0 and at most 1.
    leaves : bool
        Whether each pair of equal leaves adds `decay` too.
    normalize : bool

    Examples
    --------
    >>> trees = ["(NP (D the) (N dog))", "(NP (D the) (N cat))"]
    >>> Subtree(decay=1, normalize=False)(trees)
    array([[3., 1.],
           [1., 3.]])
    """

    decay: float = 0.4
    _: KW_ONLY
    leaves: bool = False

    _structure = "tree"

    def _check(self) -> None:
        check_number("decay", self.decay, above=0, at_most=1)
        check_flag("leaves", self.leaves)

    # `vocabulary.parts` numbers both labels and subtrees. A number may stand for one of each,
    # since its place always says which is meant. A feature is the number of a subtree.

    def _count(self, items: Items, vocabulary: Vocabulary) -> Sparse:
        forest = read_forest(items, vocabulary.parts)
        return self._weigh(forest, np.asarray(forest.offsets), vocabulary)

    def _spread(self, item: Any, vocabulary: Vocabulary) -> tuple[Sparse, list[Any]]:
        forest = read_forest([item], vocabulary.parts)
        counts = self._weigh(forest, np.arange(forest.largest + 1), vocabulary)
        return counts, node_labels(forest, vocabulary.parts)

    def _weigh(self, forest: Forest, offsets: Integers, vocabulary: Vocabulary) -> Sparse:
        """The subtrees of the nodes between each two offsets, as weighted counts."""
        tops, sizes = np.asarray(forest.tops), np.asarray(forest.sizes)
        counted = np.flatnonzero((sizes[tops] > 1) | self.leaves)
        tops = tops[counted]
        features = np.full(forest.n_subtrees, -1, dtype=np.int32)
        subtrees = forest.number_subtrees(vocabulary.parts)[tops]
        features[counted] = vocabulary.features.add_rows(subtrees[:, None])
        inner_before = np.concatenate([[0], np.cumsum(sizes > 1)])
        n_inner = inner_before[tops + sizes[tops]] - inner_before[tops]
        weights = np.empty(len(vocabulary.features))
        weights[features[counted]] = float(self.decay) ** (np.maximum(n_inner, 1) / 2)
        counts = count_matrix(features[np.asarray(forest.subtrees)], offsets, len(weights))
        counts.data = counts.data * weights[counts.indices]
        return counts

    def _name(self, feature: int, vocabulary: Vocabulary) -> str:
        labels: list[str] = []
        parents: list[int] = []
        pending = [(int(np.frombuffer(vocabulary.features[feature], np.int32)[0]), -1)]
        while pending:
            subtree, parent = pending.pop()
            label, *children = np.frombuffer(vocabulary.parts[subtree], np.int32).tolist()
            pending += [(child, len(labels)) for child in reversed(children)]
            labels.append(label_text(vocabulary.parts, label))
            parents.append(parent)
        return write_tree(labels, parents)
