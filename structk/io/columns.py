"""What a table's first rows say about it: where the header is, and what each column holds."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from structk.errors import DataError
from structk.io.cells import Row
from structk.io.labels import MISSING
from structk.io.numerals import is_number
from structk.io.options import Column
from structk.io.source import Source, shown

#: Headings that give a column its role. Where several are there, the first of the list wins.
_HEADINGS = {
    "label": "label labels class target y category classlabel relevance grade",
    "id": "id name identifier seqid sequenceid accession index idx unnamed0 docid molid",
    "group": "group qid queryid groupid",
    "data": "text sequence seq tree parse smiles sentence question document dna rna protein",
}
_ROLES = {name: role for role, names in _HEADINGS.items() for name in names.split()}
_DNA = re.compile(r"[ACGTU][ACGTUN]{3,}|[ACGTURYKMSWBDHVN-]{12,}", re.IGNORECASE)
_PROTEIN = re.compile(r"[A-Zx*-]{15,}")
_DIGITS = re.compile(r"0\d{3,}|\d{20,}")
_TITLE_ROWS = 20


@dataclass
class Layout:
    """Columns are counted from 0."""

    width: int
    #: The position among the first rows at which the data starts.
    start: int
    header: list[str] | None
    #: The first cells of each column.
    samples: list[list[str]]
    roles: dict[str, int] = field(default_factory=dict)
    data: list[int] = field(default_factory=list)

    def name(self, column: int) -> str:
        return (self.header[column] if self.header else "") or f"column{column + 1}"

    def describe(self, columns: list[int]) -> str:
        names = [shown(self.name(c)) if self.header else f"column {c + 1}" for c in columns[:8]]
        return ", ".join(names) + ", ..." * (len(columns) > 8)


def heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def shape(cell: str) -> str:
    if cell.startswith("(") and (cell.endswith(")") or cell.count("(") > 2):
        return "tree"
    if _DNA.fullmatch(cell) or _PROTEIN.fullmatch(cell) or _DIGITS.fullmatch(cell):
        return "letters"
    if is_number(cell):
        return "number"
    return "prose" if len(cell) > 40 or cell.count(" ") > 2 else "word"


def usual_shape(cells: list[str]) -> str:
    shapes = Counter(shape(cell) for cell in cells[:200] if cell and cell not in MISSING)
    return shapes.most_common(1)[0][0] if shapes else "empty"


def find_layout(rows: list[Row], source: Source) -> Layout:
    """`rows` are the first ones that aren't empty."""
    plain = [row for row in rows if not row.hashed] or rows
    widths = Counter(row.width for row in plain)
    width = max(widths, key=lambda w: (widths[w] * (1 if w > 1 else 0.5), -w))
    start, has_header = _find_start(rows, width, source)
    header = None
    if has_header:
        header = [*rows[start].cells]
        header[0] = header[0].lstrip("# ") if rows[start].hashed else header[0]
        if rows[start].width == width - 1 and _ends_full(rows[start + 1 :], width):
            header.insert(0, "")  # R writes no heading over its row names.
        width = max(len(header), min(width, rows[start].width + (len(header) > rows[start].width)))
        header += [""] * (width - len(header))
    start += has_header
    layout = Layout(width, start, header, _samples(rows[start:], width))
    if any(layout.samples):
        _assign_roles(layout, source)
    return layout


def _ends_full(rows: list[Row], width: int) -> bool:
    return all(len(row.cells) == width or row.hashed for row in rows)


def _samples(rows: list[Row], width: int) -> list[list[str]]:
    fitting = [row.cells for row in rows if not row.hashed and len(row.cells) <= width <= row.width]
    if not fitting:
        fitting = [row.cells for row in rows[:10] if not row.hashed] or [r.cells for r in rows[:10]]
    return [[cells[c] if c < len(cells) else "" for cells in fitting] for c in range(width)]


def _find_start(rows: list[Row], width: int, source: Source) -> tuple[int, bool]:
    """The position of the table's first row, below any title, and whether it is a header."""
    options = source.options
    picks = [options.label, options.id, options.group, *options.columns]
    wanted = {heading(pick) for pick in picks if isinstance(pick, str) and not pick.isdecimal()}
    full = [
        i
        for i, row in enumerate(rows)
        if (not row.hashed or options.comments is False)
        and sum(map(bool, row.cells)) >= min(width, 2)
    ]
    first = full[0] if full else 0
    if options.header is not False:
        for i, row in enumerate(rows[: first + _TITLE_ROWS]):
            names = [heading(cell) for cell in row.cells if len(cell) <= 200]
            known = {name for name in names if name in _ROLES or name in wanted}
            if wanted and wanted <= known and len(row.cells) >= min(width, 2):
                return i, True
            # Below other full rows it takes more to be a header, since those will be dropped.
            if len(known) >= 2 and len(row.cells) >= width - 1 and not _like_data(rows, i, width):
                return i, True
    if options.header is None:
        has_header = bool(wanted) or _is_header(rows[first], rows[first + 1 :], width, source)
    else:
        has_header = options.header
    if has_header:
        return first, True
    # Without a header, only a gap tells a title from a damaged first row.
    gaps = [i for i in range(1, first + 1) if rows[i].line > rows[i - 1].line + 1]
    if gaps and all(shape(row.cells[0]) in ("word", "prose") for row in rows[: gaps[-1]]):
        return gaps[-1], False
    return 0, False


def _like_data(rows: list[Row], position: int, width: int) -> bool:
    """Whether a row above `position` shares a value with the rows below, as a title wouldn't."""
    header = rows[position].cells
    below = _samples([row for row in rows[position + 1 :] if row.cells != header], width)
    return any(
        cell and (cell in column or shape(cell) in ("tree", "letters"))
        for row in rows[:position]
        if len(row.cells) == width > 1 and not row.hashed
        for cell, column in zip(row.cells, below, strict=True)
    )


def _is_header(row: Row, below: list[Row], width: int, source: Source) -> bool:
    samples = _samples([other for other in below if other.cells != row.cells], width)
    cells = row.cells[:width]
    if row.width == width - 1 and _ends_full(below, width):
        cells = ["", *cells]
    columns = [(c, s, usual_shape(s)) for c, s in zip(cells, samples, strict=False) if c]
    odd = any(
        usual in ("tree", "letters", "number") and shape(cell) not in (usual, "prose")
        for cell, _, usual in columns
        if cell not in MISSING
    )
    if odd and [cell for cell, _, _ in columns] == [str(i) for i in range(len(columns))]:
        return True  # pandas numbers the columns that have no names.
    if any(cell in sample for cell, sample, usual in columns if usual != "number" or not odd):
        return False
    if any(shape(cell) in ("tree", "letters") and heading(cell) not in _ROLES for cell in cells):
        return False
    numbers = any(shape(cell) == "number" for cell in cells)
    if not numbers and (odd or any(heading(cell) in _ROLES for cell in cells)):
        if width > 1 or heading(cells[0]) in _ROLES:
            return True
    elif not odd:
        if numbers or any(shape(cell) == "prose" for cell in cells):
            return False
        if not any(usual == "prose" or _repeats(sample, 6) for _, sample, usual in columns):
            return False
        if width == 1 and (" " in cells[0] or "word" in map(shape, samples[0])):
            return False
    elif any(cell in sample for cell, sample, _ in columns):
        return False
    raise source.error(
        row.line,
        f"can't tell whether {shown(', '.join(row.cells))} is a header or data; "
        "pass header=True or header=False",
    )


def _repeats(cells: list[str], fewest: int = 2) -> bool:
    return len(cells) >= fewest and 2 * len(set(cells)) <= len(cells)


def _assign_roles(layout: Layout, source: Source) -> None:
    options, roles = source.options, layout.roles
    picks = {"label": options.label, "id": options.id, "group": options.group}
    for role, pick in picks.items():
        if pick is not None and pick is not False:
            roles[role] = _find(pick, role, layout, source)
    layout.data = list(dict.fromkeys(_find(c, "column", layout, source) for c in options.columns))
    if roles.get("label") in layout.data:
        raise DataError(f"{source.name}: one column can't be both the label and the data")
    taken = {*roles.values(), *layout.data}
    free = [c for c in range(layout.width) if c not in taken]
    if layout.header:
        free = _assign_by_heading(layout, free, source)
    free = [c for c in free if any(layout.samples[c]) or (layout.header and layout.header[c])]

    def spare() -> bool:
        return len(free) > (not layout.data)

    # Only by a heading or an option can a table of numbers have an id column that isn't first.
    for c in [c for c in free if _is_id(layout, c, free)]:
        if "id" not in roles and spare():
            roles["id"] = c
            free.remove(c)
    if "label" not in roles and options.label is not False and spare():
        label = _guess_label(layout, free, source)
        if label is not None:
            roles["label"] = label
            free.remove(label)
    elif "label" not in roles and spare() and not layout.header:
        data = [c for c in free if usual_shape(layout.samples[c]) in ("tree", "letters", "prose")]
        free = data or free
    layout.data = layout.data or free
    if not layout.data:
        raise DataError(f"{source.name}: no column is left for the data; pass column=NAME")
    if options.label is False or ("label" in roles and not any(layout.samples[roles["label"]])):
        roles.pop("label", None)


def _assign_by_heading(layout: Layout, free: list[int], source: Source) -> list[int]:
    """Gives roles to columns with telling headings, and returns the others."""
    headings = [heading(name) for name in layout.header or []]
    for role in "label", "id", "group":
        named = [c for c in free if _ROLES.get(headings[c]) == role]
        if role == "id":
            named += [c for c in free if c == 0 and not headings[0] and any(layout.samples[0])]
        if role == "label":  # Among x, y and z, y is no label.
            named = [c for c in named if headings[c] != "y" or "x" not in headings or len(free) < 3]
        if not named or (len(named) == len(free) and len(free) == 1 and not layout.data):
            continue
        best = [c for c in named if headings[c] == role] or named
        if role not in layout.roles:
            if len(best) > 1 and role != "id" and getattr(source.options, role) is not False:
                raise DataError(
                    f"{source.name}: the {role} may be any of {layout.describe(best)}; "
                    f"pass {role}=NAME"
                )
            layout.roles[role] = best[0]
        # The others may give the answer away, so they are data only on request.
        free = [c for c in free if c not in named] or [
            c for c in named if c not in layout.roles.values() and not layout.data
        ]
    return free


def _is_id(layout: Layout, column: int, free: list[int]) -> bool:
    cells = layout.samples[column]
    name = layout.header[column] if layout.header else ""
    if re.search(r"(?:[\W_]id|[a-z]I[Dd]|[\W_]ID)$", name):
        return len(set(cells)) == len(cells)
    if len(cells) < 2 or len(set(cells)) < len(cells) or _ROLES.get(heading(name)) == "data":
        return False
    if all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        first = int(cells[0])
        counts = all(int(cell) == first + i for i, cell in enumerate(cells))
        return counts and column == 0 and len(cells) >= (3 if len(free) > 2 else 10)
    others = {usual_shape(layout.samples[c]) for c in free if c != column}
    coded = all(shape(cell) == "word" and re.fullmatch(r"\S*\d\S*", cell) for cell in cells[:200])
    named = len(cells) >= 20 and usual_shape(cells) == "word" and bool(others & {"tree", "letters"})
    return (coded and (column == 0 or bool(others - {"word", "number"}))) or named


def _guess_label(layout: Layout, free: list[int], source: Source) -> int | None:
    """The one column that can't be data."""
    shapes = {c: usual_shape(layout.samples[c]) for c in free}
    headed = {c for c in free if layout.header and _ROLES.get(heading(layout.header[c])) == "data"}
    short = [c for c in free if shapes[c] in ("word", "number", "empty") and c not in headed]
    if not short:
        short = [c for c in free if _repeats(layout.samples[c], 6) and shapes[c] != "tree"]
        if not short:
            return None
    if len(short) == len(free) and not layout.data:
        words = [c for c in short if shapes[c] == "word"]
        repeating = [c for c in short if len(set(layout.samples[c])) < len(layout.samples[c])]
        if len(free) > 2:
            short = words if len(words) == 1 else short
        elif len(repeating) == 1 and (len(words) == 2 or _repeats(layout.samples[repeating[0]])):
            short = repeating
        elif len(words) == 1:
            short = [c for c in short if c not in words]
        elif words:
            longest = {c: max(map(len, layout.samples[c])) for c in words}
            short = [words[0]] if longest[words[0]] <= longest[words[1]] else short
    if len(short) > 1:
        hint = "NAME" if layout.header else "NUMBER"
        raise DataError(
            f"{source.name}: the label may be any of {layout.describe(short)}; "
            f"pass label={hint}, or label=False if there is none"
        )
    return short[0]


def _find(pick: Column, option: str, layout: Layout, source: Source) -> int:
    names = layout.header or []
    if isinstance(pick, str):
        found = [c for c, name in enumerate(names) if name == pick]
        found = found or [
            c for c, name in enumerate(names) if name and heading(name) == heading(pick)
        ]
        if len(found) == 1:
            return found[0]
        if found:
            raise DataError(
                f"{source.name}: {len(found)} columns are headed {pick!r}; pass {option}=NUMBER"
            )
    if str(pick).isdecimal() and 1 <= int(pick) <= layout.width:
        return int(pick) - 1
    columns = layout.describe(list(range(layout.width)))
    raise DataError(f"{source.name}: {option}={pick!r} names no column; there are {columns}")
