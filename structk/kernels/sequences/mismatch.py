"""The mismatch kernel."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY
from itertools import combinations, product

from structk.arrays import Integers
from structk.checks import check_integer
from structk.kernels.sequences.encoding import WordShape
from structk.kernels.sequences.hamming import Profile, ball_size, overlap
from structk.kernels.sequences.pair_features import Variants
from structk.kernels.sequences.pairs import LONGEST_WORD, PairKernel


class Mismatch(PairKernel):
    """The spectrum kernel in which a k-mer also counts for every word within m mismatches of it.

    Leslie, Eskin, Cohen, Weston and Noble 2004. A row of the matrix costs about as much as its
    pairs of k-mers within 2m mismatches; those words in between are never listed.

    Parameters
    ----------
    k : int
        The length of a word, at most 32.
    m : int
        The mismatches allowed.
    alphabet : "dna" or "protein"
        Case is folded, and each word with an ambiguous letter is skipped.
    reverse_complement : bool
        Add K(x, reverse complement of y).
    normalize : bool
        Divide by sqrt(K(x, x) K(y, y)).

    Examples
    --------
    >>> Mismatch(k=5, m=1, normalize=False)(["GATTA"], ["GATTA", "GATTC", "GATCC", "GACCC"])
    array([[16.,  4.,  2.,  0.]])
    """

    k: int = 5
    _: KW_ONLY
    m: int = 1
    alphabet: str | None = "dna"
    reverse_complement: bool = False

    def _check(self) -> None:
        check_integer("k", self.k, 1, LONGEST_WORD)
        check_integer("m", self.m, 0, self.k)
        self._check_alphabet(self.alphabet, self.reverse_complement)

    @property
    def _word(self) -> WordShape:
        return WordShape(int(self.k), self.alphabet or "dna", bool(self.reverse_complement))

    def _weights(self, n_letters: int) -> Profile:
        return overlap([int(h <= self.m) for h in range(self.k + 1)], n_letters)

    def _variants(self, n_letters: int) -> Variants:
        k, m = int(self.k), int(self.m)

        def neighbours(words: Integers) -> Iterator[Integers]:
            for h in range(m + 1):
                for places in map(list, combinations(range(k), h)):
                    for steps in product(range(1, n_letters), repeat=h):
                        changed = words.copy()
                        changed[:, places] = (words[:, places] + steps) % n_letters
                        yield changed

        return Variants(ball_size(k, m, n_letters), neighbours)
