"""The smoothed partial-tree kernel."""

from __future__ import annotations

import copy
import os
from collections.abc import Mapping
from dataclasses import KW_ONLY
from itertools import islice
from typing import Any, NoReturn, Self

import numpy as np

from structk._ext.deltas import PartialRule
from structk._ext.forest import Forest
from structk._ext.keys import KeyTable
from structk._ext.rows import Computed
from structk._ext.tree_rows import Occurrences, TreeRows
from structk.arrays import Floats, Integers, Items
from structk.brackets import label_text
from structk.checks import check_number
from structk.errors import DataError, UnsupportedError
from structk.items import in_excerpt
from structk.kernels.base import StructuredKernel
from structk.kernels.index import Index
from structk.kernels.trees.forest import ForestIndex
from structk.kernels.trees.lexicons import PairLexicon, VectorLexicon, Words
from structk.kernels.trees.partial import Settings, by_shape, settings, top_labels


class SmoothedPartialTree(StructuredKernel):
    """The partial-tree kernel, with each Delta multiplied by the similarity of the two labels.

    Equal labels score 1 (Croce, Moschitti and Basili 2011). A label is looked up whole, then as
    its bare word: `LEX##how::w` as `how::w` and as `how`. Labels that come to one word score 1
    too, and one that isn't found matches only itself. Every pair of nodes whose labels are both
    found is compared, so the cost grows with the share of such nodes.

    Parameters
    ----------
    similarity : mapping, optional
        From pairs of labels, in either order, to numbers. Other pairs score 0.
    embeddings : mapping or path, optional
        A vector for each word, compared by cosine, or a word2vec or GloVe text file of them.
        Give this or `similarity`.
    threshold : float
        A similarity below this counts as 0.
    decay, depth_decay, terminal_factor, max_subsequence, normalize
        As in `PartialTree`.

    Examples
    --------
    >>> kernel = SmoothedPartialTree({("dog", "cat"): 0.5}, decay=1, depth_decay=1, normalize=False)
    >>> kernel(["(N dog)"], ["(N dog)", "(N cat)", "(N car)"])
    array([[3., 2., 1.]])
    """

    similarity: Mapping[tuple[str, str], float] | None = None
    _: KW_ONLY
    embeddings: Mapping[str, Any] | str | os.PathLike[str] | None = None
    threshold: float = 0.01
    decay: float = 0.4
    depth_decay: float = 0.4
    terminal_factor: float = 1.0
    max_subsequence: int | None = None

    _structure = "tree"

    @property
    def is_psd(self) -> bool:
        return False

    def _check(self) -> None:
        self._settings()
        check_number("threshold", self.threshold, at_most=1)
        if not isinstance(self.similarity, Mapping | None):
            raise ValueError(
                "similarity must map pairs of labels to numbers, as in {('dog', 'cat'): 0.6}; "
                "for word vectors, pass embeddings="
            )
        if not isinstance(self.embeddings, Mapping | str | os.PathLike | None):
            raise ValueError(
                "embeddings must map words to vectors, or be the path of a word2vec or GloVe "
                f"text file, not a {type(self.embeddings).__name__}"
            )
        if self.similarity is not None and self.embeddings is not None:
            raise ValueError("give similarity or embeddings, not both")

    def _settings(self) -> Settings:
        return settings(self.decay, self.depth_decay, self.terminal_factor, self.max_subsequence)

    def _vectors(self) -> Mapping[str, Any] | None:
        if isinstance(self.embeddings, Mapping | None):
            return self.embeddings
        from structk.io.embeddings import read_embeddings

        return read_embeddings(self.embeddings)

    def _self_contained(self) -> Self:
        whole = copy.copy(self)
        whole.embeddings = self._vectors()
        return whole

    def _raw_index(self, items: Items) -> Index:
        lexicon: PairLexicon | VectorLexicon
        if self.similarity is not None:
            lexicon = PairLexicon(self.similarity, float(self.threshold))
        elif (vectors := self._vectors()) is not None:
            lexicon = VectorLexicon(vectors, float(self.threshold))
        else:
            raise ValueError("SmoothedPartialTree needs similarity= or embeddings=")
        return SmoothedIndex(items, self._settings(), lexicon)


class SmoothedIndex(ForestIndex):
    """The subtrees whose label is a known word form one group; the others are grouped by label."""

    def __init__(
        self, items: Items, chosen: Settings, lexicon: PairLexicon | VectorLexicon
    ) -> None:
        super().__init__(items)
        self.rule, self.lexicon = PartialRule(*chosen), lexicon
        self.words = lexicon.words(self.forest, self.labels)
        self.knows_none = not in_excerpt() and bool((self.words.numbers < 0).all())
        keys = _keys(self.forest, self.words)
        self.occurrences = Occurrences(self.forest, keys, by_shape(self.forest))
        self.square = self.compare(self.forest, self.words)
        if self.knows_none:
            # Only once a row is asked for: the trees that these are compared with may have words.
            self.square = Computed(self.refuse, self.square.diagonal, self.forest.n_trees)

    def match(self, queries: Forest, labels: KeyTable) -> TreeRows:
        words = self.lexicon.words(queries, labels)
        if self.knows_none and (words.numbers < 0).all():
            self.refuse()
        return self.compare(queries, words)

    def compare(self, queries: Forest, words: Words) -> TreeRows:
        within, across = self.lexicon.within(words), self.lexicon.across(words, self.words)
        return TreeRows(self.rule, queries, _keys(queries, words), self.occurrences, within, across)

    def refuse(self, *_: int) -> NoReturn:
        labels = [label_text(self.labels, i) for i in range(min(5, len(self.labels)))]
        raise DataError(
            f"no label of the trees, such as {labels}, is among the words of the similarity or "
            f"embeddings, such as {list(islice(self.lexicon.known, 5))}; check their spelling "
            "and case, or use PartialTree"
        )

    def top_features(self, coefficients: Floats, n: int) -> list[tuple[str, float]]:
        raise UnsupportedError(
            "SmoothedPartialTree matches fragments inexactly, so they have no weights of their "
            "own; attribute a tree's score to its nodes instead"
        )


def _keys(forest: Forest, words: Words) -> Integers:
    return np.where(words.numbers[np.asarray(forest.tops)] >= 0, 0, top_labels(forest) + 1)
