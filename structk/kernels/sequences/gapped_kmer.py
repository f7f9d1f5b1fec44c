"""The gapped k-mer kernels of gkm-SVM and LS-GKM."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY
from itertools import combinations, takewhile
from math import comb

from structk.arrays import Integers
from structk.checks import check_choice, check_integer, check_number
from structk.errors import UnsupportedError
from structk.kernels.sequences.encoding import LETTERS, WordShape
from structk.kernels.sequences.hamming import Profile, eigenvalues, overlap, with_eigenvalues
from structk.kernels.sequences.pair_features import GAP, Variants
from structk.kernels.sequences.pairs import LONGEST_WORD, PairKernel


class GappedKmer(PairKernel):
    """Compares the words of a length through the gapped k-mers that they share.

    Ghandi, Lee, Mohammad-Noori and Beer 2014; the defaults are those of LS-GKM (Lee 2016). It sums
    a weight w[h] over all pairs of words at a Hamming distance h up to `max_mismatches`, and a row
    of the matrix costs about as much as those pairs. With that cut-off it is not sure to be
    positive semi-definite.

    Parameters
    ----------
    length : int
        Of a word, at most 32.
    k : int
        The letters that a gapped k-mer keeps.
    max_mismatches : int
        Pairs of words further apart count nothing.
    weighting : "counts", "full" or "truncated"
        The number of shared gapped k-mers, C(length - h, k); or the product of the word counts
        estimated from them, by the full filter or by its positive start. LS-GKM's types 0, 1, 2.
    center_weight : (M, H), optional
        Weigh word i of n by min(M, floor(M 2^(-|i - n // 2| / H) + 1)). LS-GKM's type 4.
    alphabet : "dna" or "protein"
        Case is folded, and each word with an ambiguous letter is skipped.
    reverse_complement : bool, optional
        Add K(x, reverse complement of y). By default, for DNA.
    normalize : bool
        Divide by sqrt(K(x, x) K(y, y)).

    Examples
    --------
    >>> kernel = GappedKmer(4, k=2, weighting="counts", reverse_complement=False, normalize=False)
    >>> kernel(["GATT"], ["GATT", "GATC", "GACC"])
    array([[6., 3., 1.]])
    """

    length: int = 11
    _: KW_ONLY
    k: int = 7
    max_mismatches: int = 3
    weighting: str = "truncated"
    center_weight: tuple[int, float] | None = None
    alphabet: str | None = "dna"
    reverse_complement: bool | None = None

    def _check(self) -> None:
        check_integer("length", self.length, 1, LONGEST_WORD)
        check_integer("k", self.k, 1, self.length)
        check_integer("max_mismatches", self.max_mismatches, 0, self.length)
        check_choice("weighting", self.weighting, ["counts", "full", "truncated"])
        if (center := self.center_weight) is not None:
            if not (isinstance(center, tuple | list) and len(center) == 2):
                raise ValueError(f"center_weight must be None or a pair (M, H), not {center!r}")
            check_integer("center_weight's M", center[0], 1, 2**16 - 1)
            check_number("center_weight's H", center[1], above=0)
        both = False if self.reverse_complement is None else self.reverse_complement
        self._check_alphabet(self.alphabet, both)

    @property
    def is_psd(self) -> bool:
        n_letters = len(LETTERS[self.alphabet or "dna"])
        return min(eigenvalues(self._weights(n_letters), n_letters)) >= 0

    @property
    def _word(self) -> WordShape:
        both = (
            self.alphabet == "dna" if self.reverse_complement is None else self.reverse_complement
        )
        return WordShape(int(self.length), self.alphabet or "dna", bool(both))

    def _weights(self, n_letters: int) -> Profile:
        distances = range(self.length + 1)
        weights: Profile = [comb(self.length - h, self.k) for h in distances]
        if self.weighting != "counts":
            # The full filter projects onto what the gapped k-mers' counts can tell.
            weights = with_eigenvalues([int(n <= self.k) for n in distances], n_letters)
        if self.weighting == "truncated":
            start = list(takewhile(lambda weight: weight > 0, weights))
            weights = overlap([*start, *[0] * (len(weights) - len(start))], n_letters)
        return [weights[h] if h <= self.max_mismatches else 0 for h in distances]

    def _centering(self) -> tuple[int, float]:
        peak, half_life = self.center_weight or (1, 1.0)
        return int(peak), float(half_life)

    def _variants(self, n_letters: int) -> Variants:
        length, n_gaps = int(self.length), int(self.length - self.k)
        if self.weighting != "counts" or self.max_mismatches < n_gaps:
            raise UnsupportedError(
                'GappedKmer has explicit features only with weighting="counts" and '
                f"max_mismatches={n_gaps}; Nystroem gives approximate ones"
            )

        def gapped(words: Integers) -> Iterator[Integers]:
            for gaps in combinations(range(length), n_gaps):
                changed = words.copy()
                changed[:, list(gaps)] = GAP
                yield changed

        return Variants(comb(length, n_gaps), gapped)
