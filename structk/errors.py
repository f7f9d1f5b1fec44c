"""The errors and warnings that structk raises."""

from __future__ import annotations

import sys
import warnings
from pathlib import Path

_PACKAGE = str(Path(__file__).parent)


class DataError(ValueError):
    """Bad data. The message names the file and line, or the item's position."""


class ItemError(DataError):
    """A fault in one item of a collection, so that callers can say where that item came from."""

    def __init__(self, position: int, problem: str) -> None:
        super().__init__(int(position), problem)
        self.position, self.problem = int(position), problem

    def __str__(self) -> str:
        return f"item {self.position}: {self.problem}"


class UnsupportedError(ValueError):
    """A kernel or model was asked for something that it doesn't have."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warns at the line of the user's code that led here."""
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
