"""Which of a table's columns are its label, its id, its group and its data."""

from __future__ import annotations

import re

from structk.errors import DataError, warn
from structk.io.options import Column
from structk.io.source import Source, shown
from structk.io.tables.headings import Headings
from structk.io.tables.layout import Layout
from structk.io.tables.shapes import STRUCTURED, heading, repeats, role_of, shape

_ROLES = "label", "id", "group"
_ID_HEADING = re.compile(r"(?:[\W_]id|[a-z]I[Dd]|[\W_]ID)$")
#: Under any other heading, numbers that count up are a measurement.
_COUNTERS = frozenset(["", "no", "nr", "num", "number", "row", "rownumber", "item", "key"])


def _counts_up(cells: list[str]) -> bool:
    whole = all(cell.isdecimal() and len(cell) < 20 for cell in cells)
    return whole and all(int(cell) == int(cells[0]) + i for i, cell in enumerate(cells))


class Columns:
    """Options decide first, then an earlier table, then headings, then what the cells look like."""

    def __init__(self, layout: Layout, source: Source) -> None:
        self._layout, self._name, self._options = layout, source.name, source.options
        picks = {role: getattr(source.options, role) for role in _ROLES}
        self.roles = {
            role: self._find(pick, role)
            for role, pick in picks.items()
            if pick is not None and pick is not False
        }
        self.data = [*dict.fromkeys(self._find(c, "column") for c in source.options.columns)]
        #: What the parts of an item are called.
        self.names: list[str] = []
        self._guesses_label = self._heeds_label = True
        earlier = source.headings
        lacking = self._follow(earlier) if earlier else []
        if self.roles.get("label") in self.data:
            raise DataError(f"{source.name}: one column can't be both the label and the data")
        self._assign_rest()
        self._check_data(lacking)
        self.roles = {role: c for role, c in self.roles.items() if picks[role] is not False}
        if "label" in self.roles and not any(layout.samples[self.roles["label"]]):
            del self.roles["label"]
        self.names = self.names or [layout.name(c) for c in self.data]
        if layout.header and not earlier:
            source.headings = Headings(
                [layout.name(c) for c in range(layout.width)],
                self.data,
                [layout.shapes[c] for c in self.data],
                {r: c for r, c in self.roles.items() if r != "label" or not source.has_class},
            )

    def _assign_rest(self) -> None:
        """Each step takes columns from the free ones, and those that are left are the data."""
        layout, taken = self._layout, {*self.roles.values(), *self.data}
        self._free = [
            c
            for c in range(layout.width)
            if c not in taken and (any(layout.samples[c]) or (layout.header and layout.header[c]))
        ]
        for role in _ROLES if layout.header else ():
            self._take_headed(role)
        self._take_ids()
        self._set_aside()
        self._take_label()
        # The other assays and properties in a table of molecules would give the label away.
        molecules = [c for c in self._free if layout.shapes[c] == "molecule"]
        self.data = self.data or molecules or self._free

    def _check_data(self, lacking: list[str]) -> None:
        described = self._layout.describe(self.data)
        if lacking:
            if len(self.data) != 1:
                raise self._lacks(lacking)
            warn(f"{self._name} lacks the column {lacking[0]!r}, so {described} is read instead")
        if not self.data:
            raise DataError(f"{self._name}: no column is left for the data; pass column=NAME")
        if not any(any(self._layout.samples[c]) for c in self.data):
            raise DataError(f"{self._name}: the data, in {described}, is empty")

    def _follow(self, earlier: Headings) -> list[str]:
        """Takes the columns that an earlier table had, and returns the data's that are absent."""
        layout = self._layout
        if layout.header:
            found = earlier.by_name([layout.name(c) for c in range(layout.width)])
        elif self.data or not (found := earlier.by_position(layout.shapes)):
            return []
        elif any(c in self.roles.values() for c in map(found.get, earlier.data)):
            return []  # The options show that this table is laid out otherwise.
        elif 0 in earlier.data and self._options.id is None and self._starts_with_count(earlier):
            raise DataError(
                f"{self._name}: can't tell whether column 1 numbers the rows or is "
                f"{shown(earlier.names[0])}; pass id=1 or id=False"
            )
        lacking = [] if self.data else [earlier.names[c] for c in earlier.data if c not in found]
        if lacking and (len(earlier.data) > 1 or "number" in earlier.shapes):
            raise self._lacks(lacking)  # Only a lone text can be known under another heading.
        if not (self.data or lacking):
            self.data, self.names = [found[c] for c in earlier.data], earlier.data_names
        for role, c in earlier.roles.items():
            if c in found and found[c] not in {*self.data, *self.roles.values()}:
                self.roles.setdefault(role, found[c])
        self._guesses_label = False
        if (label := earlier.roles.get("label")) is not None:
            # "label" may stand in for "species", whose classes show a mistake, but not for "price".
            self._heeds_label = (
                role_of(earlier.names[label]) == "label" or not self._options.numeric
            )
        return lacking

    def _starts_with_count(self, earlier: Headings) -> bool:
        """Whether row numbers and the data alone would be as wide as the table is."""
        cells = self._layout.samples[0]
        return (
            self._layout.width == len(earlier.data) + 1 and len(cells) >= 10 and _counts_up(cells)
        )

    def _lacks(self, names: list[str]) -> DataError:
        listed = ", ".join(map(shown, names[:8])) + ", ..." * (len(names) > 8)
        return DataError(
            f"{self._name} lacks the column{'s' * (len(names) > 1)} {listed} of the data that it "
            f"goes with; it has {self._layout.describe(list(range(self._layout.width)))}; "
            "pass column=NAME for each, in their order, if they are headed otherwise"
        )

    @property
    def _has_spare(self) -> bool:
        return len(self._free) > (not self.data)

    def _take(self, role: str, column: int, others: list[int]) -> None:
        """The `others` are like it, and may give the answer away, so they aren't data unasked."""
        self.roles.setdefault(role, column)
        gone = {self.roles[role], *others}
        left = [c for c in self._free if c not in gone]
        self._free = left if left or self.data else [c for c in others if c != self.roles[role]]

    def _take_headed(self, role: str) -> None:
        layout = self._layout
        named = [c for c in self._free if role_of(layout.header[c]) == role]
        if role == "label" and not self._heeds_label:
            return
        if role == "id" and self._free[:1] == [0] and not layout.header[0]:
            named.append(0)
        if role == "group" and not named:  # A query is data if it is text, and a group if a code.
            queries = [c for c in self._free if heading(layout.header[c]) == "query"]
            named = [c for c in queries if len(self._free) > 1 and self._holds_codes(c)]
        if role == "label" and len(self._free) > 2 and "x" in map(heading, layout.header):
            named = [c for c in named if heading(layout.header[c]) != "y"]  # a coordinate
        # A last column may be data under the heading "name", but not under "id" or "label".
        if not named or (not self._has_spare and heading(layout.header[named[0]]) == "name"):
            return
        best = [c for c in named if heading(layout.header[c]) == role] or named
        if len(best) > 1 and role != "id" and getattr(self._options, role) is None:
            raise self._ambiguous(role, best)
        self._take(role, best[0], named)

    def _holds_codes(self, column: int) -> bool:
        shape, cells = self._layout.shapes[column], self._layout.samples[column]
        return shape in ("word", "number") and " " not in "".join(cells)

    def _set_aside(self) -> None:
        """Drops remarks and the like, if another column is plainly the data."""
        layout = self._layout
        others = [c for c in self._free if role_of(layout.name(c)) != "aside"]
        shapes = [layout.shapes[c] for c in others]
        # Beside numbers alone, comments in whole sentences are what is to be learned from.
        is_matrix = shapes.count("number") > 1 and all(
            layout.shapes[c] != "prose" or not all(layout.samples[c]) for c in self._free
        )
        is_headed = any(role_of(layout.name(c)) == "data" for c in others)
        if self.data or is_matrix or is_headed or STRUCTURED.intersection(shapes):
            self._free = others

    def _take_ids(self) -> None:
        shapes = {self._layout.shapes[c] for c in self._free + self.data}
        ids = [c for c in self._free if self._is_id(c, shapes)]
        if ids and self._has_spare:
            self._take("id", ids[0], ids)

    def _is_id(self, column: int, shapes: set[str]) -> bool:
        layout = self._layout
        cells, name = layout.samples[column], layout.header[column] if layout.header else ""
        if "molecule" in shapes and not layout.header and self._holds_names(column):
            return True
        if len(set(cells)) < len(cells) or role_of(name) in ("data", "molecule"):
            return False
        if _ID_HEADING.search(name):
            return True
        if len(cells) < 2:
            return False
        if all(cell.isdecimal() and len(cell) < 20 for cell in cells):
            counts = _counts_up(cells) and heading(name) in _COUNTERS
            return counts and column == 0 and len(cells) >= (3 if len(self._free) > 2 else 10)
        if layout.shapes[column] != "word":
            return False
        if all(" " not in cell and re.search(r"\d", cell) for cell in cells):
            return column == 0 or bool(shapes - {"word", "number"})
        return len(cells) >= 20 and bool(shapes & STRUCTURED) and not layout.header

    def _holds_names(self, column: int) -> bool:
        """Names, as in a .smi file, may be any text or a registry's numbers, and a few repeat."""
        cells = [cell for cell in self._layout.samples[column] if cell]
        if self._layout.shapes[column] == "number":
            return len(set(cells)) == len(cells) >= 20 and all(map(str.isdecimal, cells))
        is_text = self._layout.shapes[column] in ("word", "prose")
        return is_text and len(cells) >= 3 and len(set(cells)) > 0.8 * len(cells)

    def _take_label(self) -> None:
        """The label is the one column that can't be data."""
        if "label" in self.roles or not self._has_spare or not self._guesses_label:
            return
        layout = self._layout
        short = [
            c
            for c in self._free
            if layout.shapes[c] in ("word", "number", "empty") and role_of(layout.name(c)) != "data"
        ]
        if self._options.label is False:
            # Without a header, short columns beside real data are the labels that aren't wanted.
            if not layout.header and 0 < len(short) < len(self._free):
                self._take("label", short[0], short)
            return
        if len(short) == len(self._free) and not self.data:
            short = self._among_short(short)
        short = short or [
            c
            for c in self._free
            if repeats(layout.samples[c], 6)
            and shape(layout.samples[c][0]) in ("letters", "prose")
            and role_of(layout.name(c)) is None
        ]
        if len(short) > 1:
            raise self._ambiguous("label", short)
        if short:
            self._take("label", short[0], short)

    def _among_short(self, columns: list[int]) -> list[int]:
        """The candidates, when the data too is just words or numbers."""
        samples = self._layout.samples
        words = [c for c in columns if self._layout.shapes[c] == "word"]
        if len(columns) > 2:
            return words if len(words) == 1 else columns
        unspaced = [c for c in columns if not any(" " in cell for cell in samples[c])]
        recurring = [c for c in columns if len(set(samples[c])) < len(samples[c])]
        if len(recurring) == 1 and (len(words) == 2 or repeats(samples[recurring[0]])):
            return recurring
        if len(words) == 1:
            return [c for c in columns if c not in words]
        if len(unspaced) == 1:
            return unspaced
        longest = [max(map(len, samples[c])) for c in words]
        return words[:1] if words and longest[0] <= longest[1] else columns

    def _ambiguous(self, role: str, columns: list[int]) -> DataError:
        return DataError(
            f"{self._name}: the {role} may be any of {self._layout.describe(columns)}; "
            f"pass {role}={'NAME' if self._layout.header else 'NUMBER'}, "
            f"or {role}=False if there is none"
        )

    def _find(self, pick: Column, option: str) -> int:
        layout = self._layout
        if isinstance(pick, str):
            found = [c for c, name in enumerate(layout.header) if name == pick] or [
                c for c, name in enumerate(layout.header) if name and heading(name) == heading(pick)
            ]
            if len(found) == 1:
                return found[0]
            if found:
                raise DataError(
                    f"{self._name}: {len(found)} columns are headed {pick!r}; pass {option}=NUMBER"
                )
        if str(pick).isdecimal() and 1 <= int(pick) <= layout.width:
            return int(pick) - 1
        columns = layout.describe(list(range(layout.width)))
        raise DataError(f"{self._name}: {option}={pick!r} names no column; there are {columns}")
