"""Kernels on pairs of items."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
from scipy import sparse

from structk.arrays import Items
from structk.brackets import is_nltk_tree
from structk.checks import check_flag
from structk.errors import ItemError
from structk.items import as_list
from structk.kernels.base import Kernel, check_kernel
from structk.kernels.composite.members import MemberIndex
from structk.kernels.composite.parts import Parts, PartsIndex, Place
from structk.kernels.index import Index
from structk.kernels.reach import Reach
from structk.kernels.wrappers import SumIndex

_SIDES = "first", "second"


class OnPairs(Kernel):
    base: Kernel

    _structure = "pair"

    def _check(self) -> None:
        check_kernel("base", self.base)

    def _reach(self) -> Reach:
        return Reach(members=self.base._reach())


class Preference(OnPairs):
    """K11 + K22 - K12 - K21, where Kij is `base` between member i of x and member j of y.

    It is the product of the pairs' differences in base's feature space (Shen and Joshi 2003).
    A classifier of pairs learns which member to prefer, as in reranking.

    >>> from structk.kernels import Linear
    >>> Preference(Linear())([([3, 1], [1, 1]), ([1, 1], [3, 1])])
    array([[ 4., -4.],
           [-4.,  4.]])
    """

    def _index(self, items: Items) -> Index:
        return _signed_index(self.base, items, -1.0)


class PairSum(OnPairs):
    """K11 + K22, where Kij is `base` between member i of x and member j of y.

    With `crossed`, K12 + K21 is added, so that the order within a pair doesn't matter.

    >>> from structk.kernels import Delta
    >>> pairs = [("question", "answer"), ("answer", "question")]
    >>> PairSum(Delta())(pairs)[0], PairSum(Delta(), crossed=True)(pairs)[0]
    (array([2., 0.]), array([2., 2.]))
    """

    _: KW_ONLY
    crossed: bool = False

    def _check(self) -> None:
        super()._check()
        check_flag("crossed", self.crossed)

    def _index(self, items: Items) -> Index:
        if self.crossed:
            return _signed_index(self.base, items, 1.0)

        def side(i: int) -> Index:
            what = f"the {_SIDES[i]} member"
            return MemberIndex(self.base, items, lambda x: _members(x)[i::2], what, _SIDES[i])

        return SumIndex(side(0), side(1))


def _members(pairs: Items) -> list[Any]:
    """The first pair's two members, then the second's, and so on."""
    members: list[Any] = []
    for position, pair in enumerate(as_list(pairs)):
        is_array = isinstance(pair, np.ndarray) and pair.ndim > 0
        if not (is_array or isinstance(pair, tuple | list)) or is_nltk_tree(pair):
            raise ItemError(position, f"expected a pair, (a, b), not {type(pair).__name__}")
        if len(pair) != 2:
            raise ItemError(position, f"expected a pair, (a, b), but it has {len(pair)} members")
        members.extend(pair)
    return members


def _signed_index(base: Kernel, items: Items, sign: float) -> Index:
    """The index of first + sign second, in which a member of many pairs is compared once."""

    def split(pairs: Items, _: bool) -> Parts:
        members = _members(pairs)
        seen: dict[Hashable, int] = {}
        numbers = [seen.setdefault(m if type(m) is str else id(m), len(seen)) for m in members]
        firsts = np.unique(numbers, return_index=True)[1].tolist()
        n = len(members) // 2
        counts = sparse.csr_array((np.tile([1.0, sign], n), numbers, 2 * np.arange(n + 1)))
        counts.sum_duplicates()

        def origin(number: int) -> tuple[int, str]:
            return firsts[number] // 2, f"the {_SIDES[firsts[number] % 2]} member"

        place = Place(base, [members[i] for i in firsts], "the members of the pairs", origin)
        return Parts(counts, np.arange(len(seen))[:, None], np.zeros(len(seen), int), [place])

    return PartsIndex(items, split, linear=True, psd=base.is_psd)
