"""Kernels whose features are words found at the positions of a sequence."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from structk._ext.keys import KeyTable
from structk._ext.words import find_repeats, number_words, read_word
from structk.arrays import Floats, Integers, Items, Sparse
from structk.kernels.counting import CountingKernel, count_matrix, stack_rows
from structk.kernels.sequences.encoding import Encoded, encode, plain
from structk.kernels.vocabulary import Vocabulary

#: Words counted at a time, so that only the result grows with the collection.
_BLOCK = 2**20
#: A longer word is keyed by the numbers of its pieces, so that no key grows with k.
_PIECE = 32


class Layer(NamedTuple):
    """One kind of word: its feature at each position or -1, and its letters' distances from there.

    With `once`, a number for each position: of those that share one, an item counts only one.
    The features at the positions `doubled` count twice in the kernel.
    """

    features: Integers
    pattern: Integers
    once: Integers | None = None
    doubled: Integers | None = None


class WordKernel(CountingKernel):
    """A subclass gives `_alphabet`, `_n_layers` and `_layers`."""

    _structure = "sequence"

    @property
    def _alphabet(self) -> str | None:
        raise NotImplementedError

    @property
    def _n_layers(self) -> int:
        raise NotImplementedError

    def _layers(self, sequences: Encoded, vocabulary: Vocabulary) -> Iterator[Layer]:
        raise NotImplementedError

    def _count(self, items: Items, vocabulary: Vocabulary) -> Sparse:
        sequences = encode(items, self._alphabet, vocabulary.symbols)
        blocks = sequences.blocks(_BLOCK // self._n_layers)
        return stack_rows(self._count_block(block, vocabulary) for block in blocks)

    def _count_block(self, block: Encoded, vocabulary: Vocabulary) -> Sparse:
        layers = list(self._layers(block, vocabulary))
        found = np.empty((len(block.symbols), len(layers)), dtype=np.int32)
        for column, layer in zip(found.T, layers, strict=True):
            column[:] = layer.features
            if layer.once is not None:
                column[find_repeats(layer.once, block.offsets)] = -1
        counts = count_matrix(found.ravel(), block.offsets * len(layers), len(vocabulary.features))
        if (scales := _scales(layers, len(vocabulary.features))) is not None:
            counts.data *= scales[counts.indices]
        return counts

    def _spread(self, item: Any, vocabulary: Vocabulary) -> tuple[Sparse, list[Any]]:
        sequence = encode([item], self._alphabet, vocabulary.symbols)
        layers, labels = list(self._layers(sequence, vocabulary)), list(plain(item))
        scales = _scales(layers, len(vocabulary.features))
        shape = len(labels), len(vocabulary.features)
        parts = sparse.csr_array(shape)
        for features, pattern, once, _ in layers:
            starts = np.flatnonzero(features >= 0)
            shares = np.full(len(starts), 1 / len(pattern))
            if once is not None:
                shares /= np.bincount(once[starts])[once[starts]]
            if scales is not None:
                shares *= scales[features[starts]]
            places = (starts[:, None] + pattern).ravel(), features[starts].repeat(len(pattern))
            parts += sparse.csr_array((shares.repeat(len(pattern)), places), shape=shape)
        return parts, labels


def _scales(layers: list[Layer], n_features: int) -> Floats | None:
    """What one occurrence of each feature counts, if not always 1."""
    doubled = [layer.features[layer.doubled] for layer in layers if layer.doubled is not None]
    if not any(map(len, doubled)):
        return None
    scales = np.ones(n_features)
    scales[np.concatenate(doubled)] = np.sqrt(2)
    return scales


def number_kmers(sequences: Encoded, k: int, table: KeyTable, pieces: KeyTable) -> Integers:
    """The table's number for the k symbols from each position, or -1. Its tag is k."""
    numbers, length = sequences.symbols, 1
    while (longer := length * _PIECE) < k:
        numbers = number_words(numbers, sequences.offsets, _cover(longer, length), longer, pieces)
        length = longer
    return number_words(numbers, sequences.offsets, _cover(k, length), k, table)


def read_kmer(key: bytes, pieces: KeyTable) -> list[int]:
    """The symbols of a word that `number_kmers` keyed."""
    k, *numbers = read_word(key)
    if k <= _PIECE:
        return numbers
    *whole, last = (read_kmer(pieces[number], pieces) for number in numbers)
    return [symbol for piece in whole for symbol in piece][: k - len(last)] + last


def _cover(k: int, length: int) -> Integers:
    """Where pieces of a length start that cover k symbols. The last may overlap."""
    return np.minimum(np.arange(0, k, length, dtype=np.int64), k - length)
