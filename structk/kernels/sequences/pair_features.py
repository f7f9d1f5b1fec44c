"""Explicit features of the word-pair kernels that have them: variants of each word."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from structk._ext.keys import KeyTable
from structk.arrays import Array, Integers, Sparse
from structk.errors import UnsupportedError
from structk.kernels.counting import count_matrix
from structk.kernels.sequences.encoding import LETTERS, Encoded, WordShape

GAP = -1
_MOST_VARIANTS, _MOST_ENTRIES = 10_000, 2**28


class Variants(NamedTuple):
    """`make` turns a matrix with a word in each row into `number` matrices of changed words."""

    number: int
    make: Callable[[Integers], Iterator[Integers]]


class PairFeatures:
    def __init__(self, shape: WordShape, variants: Variants, sequences: Encoded) -> None:
        self.shape, self.variants, self.table = shape, variants, KeyTable()
        self.matrix = self.count(sequences, self.table)

    def of(self, sequences: Encoded) -> Sparse:
        return self.count(sequences, KeyTable(self.table))[:, : len(self.table)]

    def count(self, sequences: Encoded, table: KeyTable) -> Sparse:
        starts, number = sequences.word_starts(self.shape.length), self.variants.number
        if number > _MOST_VARIANTS or number * len(starts) > _MOST_ENTRIES:
            raise UnsupportedError(
                f"{len(starts):,} words with {number:,} explicit features each are too many; "
                "use the kernel itself, or Nystroem features"
            )
        found, doubled = np.empty((len(starts), number), dtype=np.int32), []
        made = self.variants.make(sequences.words(self.shape.length))
        for column, words in zip(found.T, made, strict=True):
            if self.shape.both_strands:
                words, palindromes = first_strand(words)
                column[:] = table.add_rows(words)
                doubled.append(column[palindromes])
            else:
                column[:] = table.add_rows(words)
        offsets = np.searchsorted(starts, sequences.offsets) * number
        counts, scales = count_matrix(found.ravel(), offsets, len(table)), np.ones(len(table))
        for features in doubled:
            scales[features] = np.sqrt(2)
        counts.data *= scales[counts.indices]
        return counts

    def name(self, feature: int) -> str:
        letters = LETTERS[self.shape.alphabet or "dna"]
        symbols = np.frombuffer(self.table[feature], dtype=np.int32)
        return "".join("." if symbol == GAP else letters[symbol] for symbol in symbols)


def first_strand(words: Integers) -> tuple[Integers, Array]:
    """Each row of DNA or its reverse complement, whichever sorts first; and the palindromes."""
    others = np.where(words == GAP, words, 3 - words)[:, ::-1]
    rows, at = np.arange(len(words)), np.argmax(words != others, axis=1)
    order = words[rows, at] - others[rows, at]
    return np.ascontiguousarray(np.where(order[:, None] > 0, others, words)), order == 0
