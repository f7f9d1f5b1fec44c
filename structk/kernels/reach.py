"""How much of an item a kernel reads, which is all that a fitted model should keep."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Reach:
    """The whole item, some fields of a record, or the members of a pair; or several of those."""

    whole: bool = False
    fields: Mapping[Any, Reach] = field(default_factory=dict)
    members: Reach | None = None

    def __or__(self, other: Reach) -> Reach:
        fields = dict(self.fields)
        for name, reach in other.fields.items():
            fields[name] = fields[name] | reach if name in fields else reach
        ours, theirs = self.members, other.members
        members = ours | theirs if ours and theirs else ours or theirs
        return Reach(self.whole or other.whole, fields, members)

    def keep(self, item: Any) -> Any:
        """A copy of what is read. A record becomes a dict; a faulty item stays as it is."""
        if self.fields and hasattr(item, "keys") and all(name in item for name in self.fields):
            names = item.keys() if self.whole else self.fields
            return {name: self.fields.get(name, WHOLE).keep(item[name]) for name in names}
        if self.members and isinstance(item, tuple | list) and len(item) == 2:
            return tuple(map(self.members.keep, item))
        return _detached(item)


WHOLE = Reach(whole=True)


def _detached(value: Any, depth: int = 4) -> Any:
    """A value that later changes to the user's lists, mappings and arrays won't reach.

    Graphs and nltk trees are shared all the same, since copying them costs more than a fit.
    """
    if isinstance(value, str | int | float) or not depth:
        return value
    if type(value) in (list, tuple):
        return type(value)([_detached(part, depth - 1) for part in value])
    if isinstance(value, dict):
        twin = copy.copy(value)
        dict.update(twin, {key: _detached(part, depth - 1) for key, part in value.items()})
        return twin
    is_array = isinstance(value, np.ndarray | bytearray) or sparse.issparse(value)
    return value.copy() if is_array or hasattr(value, "iloc") else value
