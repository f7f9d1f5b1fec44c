"""Kernels that sum a weight for each Hamming distance over all pairs of words."""

from __future__ import annotations

import math
import threading
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from structk._ext.algebra import Weighted
from structk._ext.packed import TableRows, Words
from structk._ext.rows import RowSource
from structk.arrays import Floats, Integers, Items, Sparse
from structk.errors import UnsupportedError
from structk.kernels.base import StructuredKernel
from structk.kernels.gram import fill_matrix
from structk.kernels.index import Features, Index, Scorer, Shares
from structk.kernels.sequences.encoding import (
    LETTERS,
    Encoded,
    WordShape,
    check_alphabet,
    encode,
    plain,
    spell,
)
from structk.kernels.sequences.hamming import Profile
from structk.kernels.sequences.pair_features import PairFeatures, Variants, first_strand
from structk.kernels.sequences.pair_finders import PairWeights, Scanned, choose_finder
from structk.kernels.sequences.pair_plans import count_planes

LONGEST_WORD = 32
#: Entries in the tables of all a model's machines.
_MOST_FOR_MACHINES = 2**26
#: An item with more words is compared with itself through buckets, not pair by pair.
_MOST_COMPARED = 2048


class PairKernel(StructuredKernel):
    """K(x, y) = the sum over words u of x and v of y of w[distance(u, v)]."""

    _structure = "sequence"

    @property
    def _word(self) -> WordShape:
        raise NotImplementedError

    def _weights(self, n_letters: int) -> Profile:
        """w, for each distance from 0 to the words' length."""
        raise NotImplementedError

    def _centering(self) -> tuple[int, float]:
        """The weight of an item's middle word, and the distance over which it halves."""
        return 1, 1.0

    def _variants(self, n_letters: int) -> Variants:
        """How a word turns into its explicit features."""
        raise NotImplementedError

    def _check_alphabet(self, alphabet: object, reverse_complement: object) -> None:
        if alphabet is None and not reverse_complement:
            raise ValueError(
                f"{type(self).__name__} counts the words that an alphabet allows, so alphabet "
                "must be 'dna' or 'protein'; for other symbols use GappyPair or Subsequence"
            )
        check_alphabet(alphabet, reverse_complement)

    def _raw_index(self, items: Items) -> Index:
        return PairIndex(self, items)


class PairIndex(Index):
    def __init__(self, kernel: PairKernel, items: Items) -> None:
        self.kernel, self.shape, self.centering = kernel, kernel._word, kernel._centering()
        self.n_letters = len(LETTERS[self.shape.alphabet or "dna"])
        self.weights = PairWeights(kernel._weights(self.n_letters), self.n_letters)
        self.sequences = encode(items, self.shape.alphabet)
        self.words = self.pack(self.sequences)
        self.finder = choose_finder(self.weights, self.words)
        self.square = self.finder.rows(self.words, self.diagonal(self.words))
        self.latest: tuple[list[bytes], Folded] | None = None

    def pack(self, sequences: Encoded, centered: bool = True) -> Words:
        layout = self.shape.length, count_planes(self.n_letters), self.shape.both_strands
        peak, half_life = self.centering if centered else (1, 1.0)
        return Words(sequences.symbols, sequences.offsets, *layout, peak, half_life)

    def diagonal(self, words: Words) -> Floats:
        totals = words.self_sums(self.weights.by_distance, _MOST_COMPARED)
        for i in np.flatnonzero(np.diff(words.ends) > _MOST_COMPARED):
            first, last = words.ends[i : i + 2]
            item = words.regroup(np.arange(first, last), np.array([0, last - first]))
            totals[i] = Scanned(self.weights, item).rows(item, np.zeros(1)).row(0)[0]
        return totals

    def rows(self, items: Items) -> RowSource:
        words = self.pack(encode(items, self.shape.alphabet))
        return self.finder.rows(words, self.diagonal(words))

    def fold(self, coefficients: Sparse) -> Scorer:
        folded = self.folded(coefficients)
        return lambda items: folded.score(self.pack(encode(items, self.shape.alphabet)))

    def folded(self, coefficients: Sparse) -> Folded:
        """The latest is kept, so that a stream of calls on one model makes its table once."""
        arrays = coefficients.data, coefficients.indices, coefficients.indptr
        key, latest = [array.tobytes() for array in arrays], self.latest
        if latest is None or latest[0] != key:
            self.latest = latest = key, Folded(self, coefficients)
        return latest[1]

    def word_weights(self, sequences: Encoded, coefficients: Floats, centered: bool) -> Floats:
        """What each word of the sequences adds to sum_j coefficients[j] K(., item j)."""
        words = self.pack(sequences, centered)
        singly = words.regroup(np.arange(words.n_words), np.arange(words.n_words + 1))
        return fill_matrix(self.folded(sparse.csr_array(coefficients[None])).score(singly))[:, 0]

    def attribute(self, item: Any, coefficients: Floats) -> Shares:
        sequence, labels = encode([item], self.shape.alphabet), list(plain(item))
        shares = self.word_weights(sequence, coefficients, True) / self.shape.length
        starts, values = sequence.word_starts(self.shape.length), np.zeros(len(labels))
        for step in range(self.shape.length):
            values[starts + step] += shares
        return Shares(values, labels, float(self.diagonal(self.pack(sequence))[0]))

    def top_features(self, coefficients: Floats, n: int) -> list[tuple[str, float]]:
        """Among all words if they fit in a table, and else among those of the indexed items."""
        length, both = self.shape.length, self.shape.both_strands
        if math.isfinite(self.weights.table_cost):
            table = self.folded(sparse.csr_array(coefficients[None])).tables()[0]
            n_best = min(n * (1 + both), len(table))
            codes = np.argpartition(-table, n_best - 1)[:n_best]
            bits = codes[:, None] >> np.arange(length)
            words = (bits & 1) + 2 * (bits >> length & 1)
        else:
            words = self.sequences.words(length)
        words, first = np.unique(
            first_strand(words)[0] if both else words, axis=0, return_index=True
        )
        if math.isfinite(self.weights.table_cost):
            weights = table[codes[first]]
        else:
            weights = self.word_weights(Encoded.of_rows(words), coefficients, False)
        best = np.argsort(-weights, kind="stable")[:n]
        return [(spell(words[i], self.shape.alphabet), float(weights[i])) for i in best]

    @cached_property
    def explicit(self) -> PairFeatures:
        if self.words.weighted:
            raise UnsupportedError("this kernel has no explicit features with center_weight")
        return PairFeatures(self.shape, self.kernel._variants(self.n_letters), self.sequences)

    def features(self, items: Items | None = None) -> Features:
        if items is None:
            return Features(self.explicit.matrix, self.square.diagonal)
        sequences = encode(items, self.shape.alphabet)
        return Features(self.explicit.of(sequences), self.diagonal(self.pack(sequences)))

    def feature_names(self, numbers: Integers) -> list[str]:
        return [self.explicit.name(number) for number in numbers.tolist()]


class Folded:
    """A model's machines, which score through a table of all words where that pays."""

    def __init__(self, index: PairIndex, coefficients: Sparse) -> None:
        self.index, self.coefficients = index, coefficients.copy()
        n_machines = coefficients.shape[0]
        fits = n_machines * 4**index.shape.length <= _MOST_FOR_MACHINES
        self.cost = n_machines * index.weights.table_cost if fits else math.inf
        self.made: Floats | None = None
        self.lock = threading.Lock()

    def tables(self) -> Floats:
        if self.made is None:
            with self.lock:
                if self.made is None:
                    words, weights = self.index.words, self.index.weights
                    self.made = words.tables(self.coefficients, weights.eigenvalues)
        return self.made

    def score(self, queries: Words) -> RowSource:
        # The two ways round differently, so the choice rests on these queries alone, and a call
        # always repeats bit for bit. A large block is taken as one of several.
        index = self.index
        direct = queries.n_words * index.finder.cost + queries.n_items * index.words.n_items
        if 8 * direct > self.cost:
            return TableRows(queries, self.tables(), index.diagonal(queries))
        return Weighted(index.finder.rows(queries, index.diagonal(queries)), self.coefficients)
