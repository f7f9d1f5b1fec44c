"""A kernel on one field of a record."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from numbers import Integral
from typing import Any

from structk.arrays import Items
from structk.errors import DataError, ItemError
from structk.kernels.base import Kernel, check_kernel
from structk.kernels.composite.members import MemberIndex
from structk.kernels.index import Index
from structk.kernels.reach import Reach


class Field(Kernel):
    """base(x[name], y[name]), for items with several views.

    An item is a mapping from field names to values, or a row of a data frame. Add or multiply
    such kernels to use several fields. To a vector kernel, a number is a vector of one.

    Parameters
    ----------
    name : str or int
    base : kernel

    Examples
    --------
    >>> from structk.kernels import Linear, Spectrum
    >>> records = [{"text": "abab", "size": 2}, {"text": "ba", "size": 3}]
    >>> (Field("text", Spectrum(k=2, normalize=False)) + Field("size", Linear()))(records)
    array([[ 9.,  7.],
           [ 7., 10.]])
    """

    name: str | int
    base: Kernel

    _structure = "record"

    def _check(self) -> None:
        if not isinstance(self.name, str | Integral) or isinstance(self.name, bool):
            raise ValueError(f"name must be the name of a field, such as 'text', not {self.name!r}")
        check_kernel("base", self.base)

    def _reach(self) -> Reach:
        return Reach(fields={self.name: self.base._reach()})

    def _index(self, items: Items) -> Index:
        name = self.name
        return MemberIndex(self.base, items, partial(_column, name), f"field {name!r}", str(name))


def _column(name: str | int, records: Items) -> list[Any]:
    if not isinstance(records, list):
        raise DataError("Field takes a list of mappings or a data frame, not a matrix")
    values = []
    for position, record in enumerate(records):
        if not (isinstance(record, Mapping) or hasattr(record, "keys")):
            raise ItemError(
                position,
                f"Field takes a mapping from field names to values, not {type(record).__name__}",
            )
        if name not in record:
            found = ", ".join(map(repr, record.keys())) or "none"
            raise ItemError(position, f"it has no field {name!r}; it has {found:.300}")
        values.append(record[name])
    return values
