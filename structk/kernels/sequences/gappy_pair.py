"""The gappy pair kernel."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY

import numpy as np

from structk._ext.words import number_words, read_word
from structk.checks import check_flag, check_integer
from structk.kernels.sequences.encoding import Encoded, check_alphabet, spell
from structk.kernels.sequences.words import Layer, WordKernel
from structk.kernels.vocabulary import Vocabulary


class GappyPair(WordKernel):
    """Counts pairs of k-mers with up to `max_gap` symbols between them.

    Kuksa, Huang and Pavlovic 2008, as in KeBABS. It costs as much as max_gap + 1 spectrum kernels.

    Parameters
    ----------
    k : int
        The length of each of the two words, at most 32.
    max_gap : int
        At most 100. What lies in the gap doesn't matter, even an ambiguous letter.
    distinct_gaps : bool
        Whether two pairs match only if their gaps are equally long.
    alphabet : None, "dna" or "protein"
        None takes characters or tokens as they are. The others fold case, and skip each word
        with an ambiguous letter.
    normalize : bool
        Divide by sqrt(K(x, x) K(y, y)).

    Examples
    --------
    >>> GappyPair(k=1, max_gap=1, normalize=False)(["GAT"], ["GCT", "GAC", "CGT"])
    array([[1., 1., 0.]])
    """

    k: int = 2
    _: KW_ONLY
    max_gap: int = 3
    distinct_gaps: bool = True
    alphabet: str | None = None

    def _check(self) -> None:
        check_integer("k", self.k, 1, 32)
        check_integer("max_gap", self.max_gap, 0, 100)
        check_flag("distinct_gaps", self.distinct_gaps)
        check_alphabet(self.alphabet)

    @property
    def _alphabet(self) -> str | None:
        return self.alphabet

    @property
    def _n_layers(self) -> int:
        return self.max_gap + 1

    def _layers(self, sequences: Encoded, vocabulary: Vocabulary) -> Iterator[Layer]:
        word = np.arange(self.k, dtype=np.int64)
        for gap in range(self.max_gap + 1):
            pattern = np.concatenate([word, word + self.k + gap])
            tag = gap if self.distinct_gaps else 0
            pairs = number_words(
                sequences.symbols, sequences.offsets, pattern, tag, vocabulary.features
            )
            yield Layer(pairs, pattern)

    def _name(self, feature: int, vocabulary: Vocabulary) -> str:
        gap, *symbols = read_word(vocabulary.features[feature])
        first, second = (
            spell(word, self.alphabet, vocabulary.symbols)
            for word in (symbols[: self.k], symbols[self.k :])
        )
        between = "." * gap if self.distinct_gaps else "*"
        return (" " if vocabulary.symbols.size else "").join([first, *between, second])
