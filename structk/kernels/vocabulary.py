"""The numbers that an index has given to symbols and features."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

import numpy as np

from structk._ext.keys import KeyTable
from structk.arrays import Integers


class Symbols(dict[Hashable, int]):
    """Numbers any hashable values from 0: `symbols[value]` gives a new value the next number.

    Like a KeyTable, it continues a parent's numbering without changing the parent.
    """

    def __init__(self, parent: Symbols | None = None) -> None:
        super().__init__()
        self.parent = parent
        self.inherited: int = 0 if parent is None else parent.size
        self.added: list[Hashable] = []
        self.sample = b""  # of plain text, which needs no numbers, to compare a query's case with

    @property
    def size(self) -> int:
        return self.inherited + len(self.added)

    def __missing__(self, value: Hashable) -> int:
        number = None if self.parent is None else self.parent.find(value)
        if number is None:
            if isinstance(value, float | np.floating) and value != value:
                raise ValueError("NaN can't be a label, since it doesn't equal itself")
            number = self.size
            self.added.append(value)
        self[value] = number
        return number

    def find(self, value: Hashable) -> int | None:
        number = self.get(value)
        return self.parent.find(value) if number is None and self.parent is not None else number

    def encode(self, values: Iterable[Hashable]) -> Integers:
        """The values' numbers. Raises TypeError for an unhashable value, ValueError for NaN."""
        return np.fromiter(map(self.__getitem__, values), dtype=np.int32)

    def value(self, number: int) -> Hashable:
        if self.parent is not None and number < self.inherited:
            return self.parent.value(number)
        return self.added[number - self.inherited]


class Vocabulary:
    """Labels or tokens in `symbols`, features in `features`, and steps between in `parts`.

    A query works in a child of the index's vocabulary, where what is new gets further numbers.
    """

    def __init__(self, parent: Vocabulary | None = None) -> None:
        self.symbols: Symbols = Symbols(None if parent is None else parent.symbols)
        self.features: KeyTable = KeyTable(None if parent is None else parent.features)
        self.parts: KeyTable = KeyTable(None if parent is None else parent.parts)
