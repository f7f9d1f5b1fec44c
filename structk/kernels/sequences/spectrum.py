"""The spectrum kernel."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY

import numpy as np

from structk._ext.words import number_words, read_word
from structk.checks import check_flag, check_integer
from structk.kernels.sequences.encoding import Encoded, WordShape, check_alphabet, spell
from structk.kernels.sequences.words import Layer, WordKernel, number_kmers, read_kmer
from structk.kernels.vocabulary import Vocabulary

_MOST_LENGTHS = 100


class Spectrum(WordKernel):
    """The number of pairs of equal k-mers, one from x and one from y.

    Leslie, Eskin and Noble 2002. Counting is linear in the sequences' length, and a row of the
    matrix costs only the k-mers that are shared.

    Parameters
    ----------
    k : int
        The length of a word.
    k_min : int, optional
        Sum the kernels of all lengths from k_min to k, at most 100 of them: the blended spectrum.
    alphabet : None, "dna" or "protein"
        None takes characters or tokens as they are. The others fold case, and skip each word
        with an ambiguous letter.
    reverse_complement : bool
        Add K(x, reverse complement of y). Implies "dna".
    binary : bool
        Count a word once in a sequence, however often it occurs.
    normalize : bool
        Divide by sqrt(K(x, x) K(y, y)).

    Examples
    --------
    >>> Spectrum(k=2, normalize=False)(["GATTA", "ATAT"])
    array([[4., 3.],
           [3., 5.]])
    """

    k: int = 3
    _: KW_ONLY
    k_min: int | None = None
    alphabet: str | None = None
    reverse_complement: bool = False
    binary: bool = False

    def _check(self) -> None:
        check_integer("k", self.k, 1)
        if self.k_min is not None:
            check_integer("k_min", self.k_min, max(1, self.k - _MOST_LENGTHS + 1), self.k)
        check_alphabet(self.alphabet, self.reverse_complement)
        check_flag("binary", self.binary)

    @property
    def _alphabet(self) -> str | None:
        return "dna" if self.reverse_complement else self.alphabet

    @property
    def _n_layers(self) -> int:
        return self.k - (self.k_min or self.k) + 1

    @property
    def _word(self) -> WordShape:
        return WordShape(int(self.k), self._alphabet, bool(self.reverse_complement))

    def _layers(self, sequences: Encoded, vocabulary: Vocabulary) -> Iterator[Layer]:
        for k in range(self.k_min or self.k, min(self.k, sequences.longest) + 1):
            if self.reverse_complement:
                yield self._both_strands(sequences, k, vocabulary)
            else:
                words = number_kmers(sequences, k, vocabulary.features, vocabulary.parts)
                yield Layer(words, np.arange(k), words if self.binary else None)

    def _both_strands(self, sequences: Encoded, k: int, vocabulary: Vocabulary) -> Layer:
        # A word and its reverse complement are one feature. A palindrome matches both strands.
        parts = vocabulary.parts
        words = number_kmers(sequences, k, parts, parts)
        others = number_kmers(sequences.other_strand(), k, parts, parts)
        others = np.roll(others[::-1], 1 - k)
        features = number_words(
            np.minimum(words, others),
            sequences.offsets,
            np.zeros(1, np.int64),
            0,
            vocabulary.features,
        )
        palindromes = np.flatnonzero((words == others) & (words >= 0))
        return Layer(features, np.arange(k), words if self.binary else None, palindromes)

    def _name(self, feature: int, vocabulary: Vocabulary) -> str:
        key = vocabulary.features[feature]
        if not self.reverse_complement:
            return spell(read_kmer(key, vocabulary.parts), self.alphabet, vocabulary.symbols)
        word = read_kmer(vocabulary.parts[read_word(key)[1]], vocabulary.parts)
        return spell(min(word, [3 - symbol for symbol in reversed(word)]), "dna")
