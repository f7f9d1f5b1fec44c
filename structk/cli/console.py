"""Text for a person to read. Whatever a label or an id holds, it is shown and never obeyed."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence

_MOST_ALIKE = 5
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def printable(text: object) -> str:
    """The text on one line, with tabs, line ends and terminal codes written as escapes."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def complain(kind: str, message: object) -> None:
    one_line = re.sub(r"\s*\n\s*", " ", str(message).strip())
    print(f"structk: {kind}: {printable(one_line)}", file=sys.stderr, flush=True)


class WarningPrinter:
    """Stands in for `warnings.showwarning`. Folds and blocks repeat a warning; this doesn't."""

    def __init__(self) -> None:
        self._shown: dict[str, set[str]] = {}

    def __call__(self, message: Warning | str, *details: object, **more: object) -> None:
        alike = self._shown.setdefault(re.sub(r"[\d,.]+", "", str(message))[:30], set())
        if len(alike) < _MOST_ALIKE and str(message) not in alike:
            alike.add(str(message))
            last = " (no more like this will be shown)" * (len(alike) == _MOST_ALIKE)
            complain("warning", f"{message}{last}")


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 'es' if noun.endswith('s') else 's'}"


def listed(names: Iterable[object], most: int = 8) -> str:
    words = list(map(str, names))
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def facts(pairs: Iterable[tuple[str, object]]) -> str:
    """Names and values, one pair a line."""
    return table([[name, value] for name, value in pairs], left=2)


def table(rows: Sequence[Sequence[object]], *, left: int = 1) -> str:
    """Rows in columns, the first `left` of them aligned left and the others right."""
    from rich.cells import cell_len

    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def pad(column: int, cell: str) -> str:
        space = " " * (widths[column] - cell_len(cell))
        return cell + space if column < left else space + cell

    return "\n".join("  ".join(pad(*cell) for cell in enumerate(row)).rstrip() for row in cells)
