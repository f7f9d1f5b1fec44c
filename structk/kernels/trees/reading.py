"""A user's trees as a compiled forest."""

from __future__ import annotations

from structk._ext.brackets import BracketError, TreeReader
from structk._ext.forest import Forest
from structk._ext.keys import KeyTable
from structk.arrays import Items
from structk.brackets import to_text
from structk.errors import DataError, ItemError


def read_forest(items: Items, labels: KeyTable) -> Forest:
    """The trees, with their labels numbered by the table."""
    if not isinstance(items, list):
        raise DataError("a tree kernel takes bracketed strings or nltk trees, not a matrix")
    reader = TreeReader(labels)
    for position, item in enumerate(items):
        try:
            reader.add(item if type(item) is str else to_text(item))
        except BracketError as error:
            raise ItemError(position, str(error)) from None
    return Forest(*reader.arrays())
