"""The weighted degree kernel, with shifts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from structk._ext.keys import KeyTable
from structk._ext.positions import PositionRows, self_matches, tile_sequences
from structk._ext.rows import RowSource
from structk.arrays import Floats, Integers, Items, Sparse
from structk.checks import check_integer
from structk.errors import ItemError, UnsupportedError
from structk.kernels.base import StructuredKernel
from structk.kernels.index import Features, Index, Shares
from structk.kernels.sequences.encoding import Encoded, check_alphabet, encode, plain, spell
from structk.kernels.sequences.words import number_kmers, read_kmer
from structk.kernels.vocabulary import Symbols


class WeightedDegree(StructuredKernel):
    """Counts the words that two sequences of one length have in the same place.

    Rätsch and Sonnenburg 2004; with shifts, Rätsch, Sonnenburg and Schölkopf 2005. A word of k
    letters weighs 2 (degree - k + 1) / (degree (degree + 1)). A pair of sequences costs their
    length times 2 max_shift + 1, whatever the degree.

    Parameters
    ----------
    degree : int
        The longest word, at most 1,000.
    max_shift : int
        A match s places apart, in either direction, counts 1 / (2 s). At most 1,000.
    alphabet : None, "dna" or "protein"
        None takes characters or tokens as they are. The others fold case, and skip each word
        with an ambiguous letter.
    normalize : bool
        Divide by sqrt(K(x, x) K(y, y)).

    Examples
    --------
    >>> 3 * WeightedDegree(degree=2, normalize=False)(["GATT"], ["GACT", "ATTG"])
    array([[7., 2.]])
    """

    degree: int = 8
    _: KW_ONLY
    max_shift: int = 0
    alphabet: str | None = None

    def _check(self) -> None:
        check_integer("degree", self.degree, 1, 1000)
        check_integer("max_shift", self.max_shift, 0, 1000)
        check_alphabet(self.alphabet)

    _structure = "sequence"

    def _raw_index(self, items: Items) -> Index:
        return PositionIndex(self, items)


class PositionIndex(Index):
    def __init__(self, kernel: WeightedDegree, items: Items) -> None:
        self.degree, self.max_shift = int(kernel.degree), int(kernel.max_shift)
        self.alphabet, self.tokens = kernel.alphabet, Symbols()
        sequences = encode(items, self.alphabet, self.tokens)
        lengths, first, counts = np.unique(sequences.lengths, return_index=True, return_counts=True)
        self.length = int(lengths[np.lexsort([first, -counts])[0]])
        self.sequences = self.as_matrix(sequences)
        self.tiles = tile_sequences(self.sequences)
        self.square = self.source(self.sequences)

    def as_matrix(self, sequences: Encoded) -> Integers:
        if len(odd := np.flatnonzero(sequences.lengths != self.length)):
            raise ItemError(
                odd[0],
                f"its length is {sequences.lengths[odd[0]]}, but WeightedDegree needs all to have "
                f"one length, here {self.length}; cut them to one window, or use Spectrum",
            )
        return sequences.symbols.reshape(len(sequences), self.length)

    def queries(self, items: Items) -> Integers:
        return self.as_matrix(encode(items, self.alphabet, Symbols(self.tokens)))

    def diagonal(self, queries: Integers) -> Floats:
        return self_matches(queries, self.degree, self.max_shift)

    def source(self, queries: Integers) -> RowSource:
        sizes = len(self.sequences), self.degree, self.max_shift
        return PositionRows(queries, self.tiles, *sizes, self.diagonal(queries))

    def rows(self, items: Items) -> RowSource:
        return self.source(self.queries(items))

    def word_lengths(self) -> Iterator[tuple[int, float]]:
        for k in range(1, min(self.degree, self.length) + 1):
            yield k, 2 * (self.degree - k + 1) / (self.degree * (self.degree + 1))

    def shifts(self) -> Iterator[tuple[int, float]]:
        most = min(self.max_shift, self.length - 1)
        return ((s, 0.5 / abs(s) if s else 1.0) for s in range(-most, most + 1))

    def attribute(self, item: Any, coefficients: Floats) -> Shares:
        query, labels = self.queries([item]), list(plain(item))
        values = np.zeros(len(labels))
        for shift, factor in self.shifts():
            first, last = max(0, shift), self.length + min(0, shift)
            x = query[0, first:last]
            same = (self.sequences[:, first - shift : last - shift] == x) & (x >= 0)
            for k, weight in self.word_lengths():
                if not same.any():
                    break
                shares = factor * weight / k * (coefficients @ same)
                values[first:last] += np.convolve(shares, np.ones(k))
                same = same[:, :-1] & same[:, 1:]
        return Shares(values, labels, float(self.diagonal(query)[0]))

    def placed_words(self, sequences: Integers, words: KeyTable) -> Iterator[Sparse]:
        """For each length of word, a matrix whose column w * length + p says if word w is at p."""
        flat = Encoded.of_rows(sequences)
        for k, _ in self.word_lengths():
            numbers = number_kmers(flat, k, words, words).astype(np.int64).reshape(sequences.shape)
            items, places = np.nonzero(numbers >= 0)
            entries = np.ones(len(items)), (items, numbers[items, places] * self.length + places)
            yield sparse.coo_array(entries, shape=(len(sequences), len(words) * self.length))

    def name(self, column: int, words: KeyTable) -> str:
        word, place = divmod(column, self.length)
        return f"{spell(read_kmer(words[word], words), self.alphabet, self.tokens)} at {place + 1}"

    def top_features(self, coefficients: Floats, n: int) -> list[tuple[str, float]]:
        words, found = KeyTable(), list[tuple[str, float]]()
        layers = zip(self.word_lengths(), self.placed_words(self.sequences, words), strict=True)
        for (k, weight), placed in layers:
            own, inverse = np.unique(placed.col, return_inverse=True)
            sums = weight * np.bincount(inverse, coefficients[placed.row], len(own))
            moved, parts = [], []
            for shift, factor in self.shifts():
                places = own % self.length + shift
                inside = (places >= 0) & (places <= self.length - k)
                moved.append(own[inside] + shift)
                parts.append(factor * sums[inside])
            columns, inverse = np.unique(np.concatenate(moved), return_inverse=True)
            weights = np.bincount(inverse, np.concatenate(parts), len(columns))
            best = np.argsort(-weights, kind="stable")[:n]
            found += [(self.name(int(columns[i]), words), float(weights[i])) for i in best]
        return sorted(found, key=lambda feature: -feature[1])[:n]

    @cached_property
    def explicit(self) -> tuple[KeyTable, Integers]:
        """The indexed items' words, and the columns of `placed_words` that they use."""
        if self.max_shift:
            raise UnsupportedError("WeightedDegree has explicit features only without shifts")
        words = KeyTable()
        used = [placed.col for placed in self.placed_words(self.sequences, words)]
        return words, np.unique(np.concatenate([np.empty(0, np.int64), *used]))

    def features(self, items: Items | None = None) -> Features:
        words, columns = self.explicit
        sequences = self.sequences if items is None else self.queries(items)
        matrix = sparse.csr_array((len(sequences), len(columns)))
        layers = self.placed_words(sequences, KeyTable(words))
        for (_, weight), placed in zip(self.word_lengths(), layers, strict=True):
            known = np.isin(placed.col, columns)
            places = placed.row[known], np.searchsorted(columns, placed.col[known])
            entries = (
                np.full(known.sum(), np.sqrt(weight)),
                tuple(p.astype(np.int32) for p in places),
            )
            matrix += sparse.csr_array(entries, shape=matrix.shape)
        return Features(matrix, self.diagonal(sequences))

    def feature_names(self, numbers: Integers) -> list[str]:
        words, columns = self.explicit
        return [self.name(column, words) for column in columns[numbers].tolist()]
