"""Learning to align two sequences."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np

from structk._ext.gotoh import Gotoh
from structk._ext.oracles import Decoder
from structk.errors import ItemError
from structk.kernels.sequences.encoding import plain
from structk.kernels.vocabulary import Symbols
from structk.structured.problem import CompiledProblem, check_size

GAP = "-"
MOST_CELLS = 1_000_000_000  # of a byte each
_BOTH, _FIRST, _SECOND = range(3)


class Alignment(CompiledProblem):
    """The global alignment of two sequences with affine gaps (Joachims 2003; Gotoh 1982).

    An input is a pair of strings, and an output the same pair with "-" for gaps. The loss is the
    count of letters, in both, whose partner is wrong. A pair costs the product of its lengths,
    which may be up to 10^9.

    The first four weights are for a column of equal letters, one of unequal letters, a gap, and
    each letter in a gap. A table follows, which adds to the first two: a row for each letter of
    the first sequence and a column for each of the second. Unknown letters go without it.

    Parameters
    ----------
    letters : str, optional
        Taken from the training examples if left out.

    Examples
    --------
    >>> Alignment(letters="").decode(("GATTACA", "GAACA"), [1, -1, -2, -0.5])
    ('GATTACA', 'GA--ACA')
    """

    _: KW_ONLY
    letters: str | None = None

    def _check(self) -> None:
        letters = self.letters
        if letters is not None and not (
            isinstance(letters, str) and len(set(letters) - {GAP}) == len(letters)
        ):
            raise ValueError(f"letters must be a string without repeats or '-', not {letters!r}")

    def fitted_to(self, X: Sequence[Any], y: Sequence[Any]) -> Self:
        if self.letters is not None:
            return copy(self)
        found = {letter for i, x in enumerate(X) for letter in "".join(_sequences(x, i))}
        return copy(self).set_params(letters="".join(sorted(found)))

    @property
    def _n_weights(self) -> int:
        self._require_fitted()
        return 4 + len(self.letters or "") ** 2

    def _decoder(self, X: Sequence[Any], y: Sequence[Any] | None) -> Decoder:
        check_size(self._n_weights, "name fewer letters")
        pairs = [_sequences(x, i) for i, x in enumerate(X)]
        truth = None
        if y is not None:
            truth = []
            for i, (pair, aligned) in enumerate(zip(pairs, y, strict=True)):
                ungapped, columns = _read_alignment(aligned, i)
                if ungapped != pair:
                    raise ItemError(i, "its alignment, without the gaps, isn't its two sequences")
                truth.append(columns)
        symbols = Symbols()
        n_letters = len(symbols.encode(self.letters or ""))
        sequences = [sequence for pair in pairs for sequence in pair]
        starts = np.cumsum([0, *map(len, sequences)], dtype=np.int64)
        return Gotoh(symbols.encode("".join(sequences)), starts, n_letters, truth)

    def _output(self, x: Any, codes: list[int]) -> tuple[str, str]:
        first, second = map(iter, _pair(x, 0))
        return (
            "".join(GAP if code == _SECOND else next(first) for code in codes),
            "".join(GAP if code == _FIRST else next(second) for code in codes),
        )

    def _compare(self, y_true: Any, y: Any) -> tuple[int, int]:
        (pair, truth), (other, columns) = _read_alignment(y_true, 0), _read_alignment(y, 0)
        if pair != other:
            raise ItemError(0, "its alignment, without the gaps, isn't its two sequences")
        differing = _matches(truth) ^ _matches(columns)
        wrong = len({a for a, _ in differing}) + len({b for _, b in differing})
        return wrong, len(pair[0]) + len(pair[1])


def _pair(item: Any, position: int) -> tuple[str, str]:
    item = item.tolist() if isinstance(item, np.ndarray) else item
    if isinstance(item, tuple | list) and len(item) == 2:
        first, second = (plain(member, position) for member in item)
        if isinstance(first, str) and isinstance(second, str):
            return first, second
    raise ItemError(position, f"expected a pair of strings, not {item!r:.60}")


def _sequences(item: Any, position: int) -> tuple[str, str]:
    first, second = _pair(item, position)
    if GAP in first or GAP in second:
        raise ItemError(position, "its sequences hold '-', which marks gaps; remove it from X")
    if (len(first) + 1) * (len(second) + 1) > MOST_CELLS:
        raise ItemError(
            position, f"the product of its lengths is above {MOST_CELLS:,}; align it in pieces"
        )
    return first, second


def _read_alignment(aligned: Any, position: int) -> tuple[tuple[str, str], list[int]]:
    """The sequences and the columns' codes. Columns of two gaps, from a larger alignment, go."""
    first, second = _pair(aligned, position)
    if len(first) != len(second):
        raise ItemError(
            position,
            f"its gapped strings have {len(first)} and {len(second)} columns; pad with '-'",
        )
    columns = [
        _SECOND if a == GAP else _FIRST if b == GAP else _BOTH
        for a, b in zip(first, second, strict=True)
        if a != GAP or b != GAP
    ]
    return (first.replace(GAP, ""), second.replace(GAP, "")), columns


def _matches(columns: list[int]) -> set[tuple[int, int]]:
    matches, a, b = set(), 0, 0
    for code in columns:
        if code == _BOTH:
            matches.add((a, b))
        a, b = a + (code != _SECOND), b + (code != _FIRST)
    return matches
