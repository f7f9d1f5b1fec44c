"""The gap-weighted subsequence kernel."""

from __future__ import annotations

from dataclasses import KW_ONLY

import numpy as np

from structk._ext.rows import RowSource
from structk._ext.subsequences import Strings, SubsequenceRows, self_subsequences
from structk.arrays import Items
from structk.checks import check_integer, check_number
from structk.errors import ItemError
from structk.kernels.base import StructuredKernel
from structk.kernels.index import Index
from structk.kernels.sequences.encoding import encode
from structk.kernels.vocabulary import Symbols

_LONGEST = 50_000


class Subsequence(StructuredKernel):
    """Sums over the common subsequences of k symbols, which need not be contiguous.

    Lodhi, Saunders, Shawe-Taylor, Cristianini and Watkins 2002. An occurrence weighs
    decay^(last index - first index + 1). A pair costs k len(x) len(y), so a sequence may have
    50,000 symbols at most. Characters or tokens are taken as they are.

    Parameters
    ----------
    k : int
        The length of a subsequence, at most 100.
    k_min : int, optional
        Sum the kernels of all lengths from k_min to k.
    decay : float
        Above 0 and at most 1.
    normalize : bool
        Divide by sqrt(K(x, x) K(y, y)).

    Examples
    --------
    >>> Subsequence(k=2, decay=0.5, normalize=False)(["cat"], ["car", "cut"])
    array([[0.0625  , 0.015625]])
    """

    k: int = 3
    _: KW_ONLY
    k_min: int | None = None
    decay: float = 0.5

    def _check(self) -> None:
        check_integer("k", self.k, 1, 100)
        if self.k_min is not None:
            check_integer("k_min", self.k_min, 1, self.k)
        check_number("decay", self.decay, above=0, at_most=1)
        if float(self.decay) ** (2 * (self.k_min or self.k)) < 1e-290:
            raise ValueError(f"decay={self.decay!r} is so small that every value would round to 0")

    _structure = "sequence"

    def _raw_index(self, items: Items) -> Index:
        return SubsequenceIndex(self, items)


class SubsequenceIndex(Index):
    def __init__(self, kernel: Subsequence, items: Items) -> None:
        self.settings = int(kernel.k_min or kernel.k), int(kernel.k), float(kernel.decay)
        self.tokens = Symbols()
        self.strings = _strings(items, self.tokens)
        self.square = self.source(self.strings)

    def source(self, queries: Strings) -> RowSource:
        diagonal = self_subsequences(queries, *self.settings)
        return SubsequenceRows(queries, self.strings, *self.settings, diagonal)

    def rows(self, items: Items) -> RowSource:
        return self.source(_strings(items, Symbols(self.tokens)))


def _strings(items: Items, tokens: Symbols) -> Strings:
    sequences = encode(items, None, tokens, case_advice="upper-case them")
    if sequences.longest > _LONGEST:
        raise ItemError(
            int(np.argmax(sequences.lengths)),
            f"it has {sequences.longest:,} symbols, and Subsequence takes at most {_LONGEST:,}, "
            "since its cost is quadratic; use Spectrum or GappyPair",
        )
    return Strings(sequences.symbols, sequences.offsets[:-1], sequences.lengths)
