"""Three ways to sum over the near pairs of words, and the choice among them.

Each gives `rows`, and the `cost` of one query word in rough nanoseconds.
"""

from __future__ import annotations

import numpy as np
from scipy import sparse

from structk._ext.masks import Masked, MaskRows
from structk._ext.packed import Words
from structk._ext.pairs import Buckets, PairRows
from structk._ext.rows import RowSource
from structk._ext.sparse import Postings, SparseRows, Vectors
from structk.arrays import Floats
from structk.kernels.sequences.hamming import Profile, eigenvalues
from structk.kernels.sequences.pair_plans import masks_cost, masks_for, plan_scan, table_cost

_MOST_SMOOTHED = 2**24  # entries in the tables of all the items


class PairWeights:
    """The weight of a pair of words at each distance, also as the eigenvalues that tables need."""

    def __init__(self, weights: Profile, n_letters: int) -> None:
        length, self.n_letters = len(weights) - 1, n_letters
        self.by_distance = np.trim_zeros(np.array(weights, dtype=np.float64), "b")
        self.eigenvalues = np.array(eigenvalues(weights, n_letters), dtype=np.float64)
        self.eigenvalues /= float(n_letters) ** length  # the transform there and back
        self.farthest, self.table_cost = len(self.by_distance) - 1, table_cost(length, n_letters)


def choose_finder(weights: PairWeights, words: Words) -> Scanned | Smoothed | ByMasks:
    scanned, entries = Scanned(weights, words), words.n_items * 4**words.length
    if weights.n_letters > 4 and not words.weighted:
        cost = masks_cost(words.length, weights.farthest, weights.n_letters, words.n_words)
        return ByMasks(weights, words, cost) if cost < scanned.cost else scanned
    if entries > _MOST_SMOOTHED:
        return scanned
    making = words.n_items * weights.table_cost + 20 * entries
    cost = making + 0.2 * words.n_words * words.n_items
    return Smoothed(weights, words) if cost < scanned.cost * words.n_words else scanned


class Scanned:
    """Finds the near words through buckets."""

    def __init__(self, weights: PairWeights, words: Words) -> None:
        self.words, self.weights = words, weights
        cost, self.keys = plan_scan(
            words.length, weights.farthest, weights.n_letters, words.n_words
        )
        self.cost = cost * (1 + words.both_strands)
        by_table = weights.table_cost + 2 * words.n_words
        self.most_scanned, self.most_excess = by_table / self.cost, by_table
        self.buckets: list[Buckets] = []

    def rows(self, queries: Words, diagonal: Floats) -> RowSource:
        self.buckets = self.buckets or [Buckets(self.words, *key) for key in self.keys]
        weights = self.weights.by_distance, self.weights.eigenvalues
        return PairRows(
            queries, self.buckets, *weights, self.most_scanned, diagonal, self.most_excess
        )


class ByMasks:
    """For short protein words: a spectrum kernel for each mask of kept positions."""

    def __init__(self, weights: PairWeights, words: Words, cost: float) -> None:
        self.cost = cost
        self.masked: Masked | None = None
        self.arguments = words, weights.n_letters, *masks_for(weights.by_distance, words.length)

    def rows(self, queries: Words, diagonal: Floats) -> RowSource:
        self.masked = self.masked or Masked(*self.arguments)
        return MaskRows(queries, self.masked, diagonal)


class Smoothed:
    """For short DNA words: holds every word's value against every item, and adds those up."""

    def __init__(self, weights: PairWeights, words: Words) -> None:
        n, size = words.n_items, 4**words.length
        values = words.tables(sparse.eye_array(n, format="csr"), weights.eigenvalues).ravel()
        columns = np.tile(np.arange(size, dtype=np.int32), n)
        arrays = values, columns, np.arange(0, n * size + 1, size, dtype=np.int32)
        self.postings = Postings(Vectors(sparse.csr_array(arrays, shape=(n, size))))
        self.cost = 0.2 * n

    def rows(self, queries: Words, diagonal: Floats) -> RowSource:
        arrays = queries.word_weights.astype(np.float64), queries.codes(), queries.ends.copy()
        counts = sparse.csr_array(arrays, shape=(queries.n_items, 4**queries.length))
        counts.sum_duplicates()
        return SparseRows(Vectors(counts), self.postings, diagonal=diagonal)
