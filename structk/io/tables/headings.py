"""How one table's columns were read, so that tables compared with it are read alike."""

from __future__ import annotations

from typing import Any, NamedTuple, Self

from structk.io.tables.shapes import heading


class Headings(NamedTuple):
    """Columns are counted from 0. A model file holds this as a dict."""

    #: The names of all the columns.
    names: list[str]
    #: The data's columns, in the order of an item's parts, and what their cells look like.
    data: list[int]
    shapes: list[str]
    #: The columns of the label, the id and the group, where there are any.
    roles: dict[str, int]

    @classmethod
    def of(cls, plain: Any) -> Self:
        """Checks the dict, which may come from a damaged file."""
        try:
            known = cls(**plain)
            columns = [*known.data, *known.roles.values()]
            sound = (
                all(isinstance(text, str) for text in known.names + known.shapes)
                and all(isinstance(c, int) and 0 <= c < len(known.names) for c in columns)
                and len(known.data) == len(known.shapes) > 0
                and known.roles.keys() <= {"label", "id", "group"}
            )
        except (TypeError, AttributeError):
            sound = False
        if not sound:
            raise ValueError(
                "like must be a Dataset; if it comes from a model file, that is damaged"
            )
        return known

    @property
    def data_names(self) -> list[str]:
        return [self.names[c] for c in self.data]

    def by_name(self, names: list[str]) -> dict[int, int]:
        """Where each column is among `names`. Exact matches go first, and repeats in order."""
        found: dict[int, int] = {}
        for key in str, lambda name: heading(name) or name:
            free: dict[str, list[int]] = {}
            for c in sorted(set(range(len(names))) - set(found.values()), reverse=True):
                free.setdefault(key(names[c]), []).append(c)
            for c, name in enumerate(self.names):
                if c not in found and free.get(key(name)):
                    found[c] = free[key(name)].pop()
        return found

    def by_position(self, shapes: list[str]) -> dict[int, int]:
        """The same without a header, for numbers, whose cells don't tell one from another."""
        columns = range(len(self.names)) if len(shapes) == len(self.names) else sorted(self.data)
        found = {c: place for place, c in enumerate(columns)}
        fits = len(found) == len(shapes) and [shapes[found[c]] for c in self.data] == self.shapes
        return found if fits and "number" in self.shapes else {}
