from typing import final

from structk._ext.deltas import Rule
from structk._ext.forest import Forest
from structk._ext.rows import Cursor, RowSource
from structk._ext.similarity import Similarity
from structk.arrays import Floats, Integers

@final
class Occurrences:
    def __init__(self, forest: Forest, keys: Integers, members: Integers) -> None: ...

class TreeRows(RowSource):
    def __init__(
        self,
        rule: Rule,
        queries: Forest,
        keys: Integers,
        index: Occurrences,
        within: Similarity | None = None,
        across: Similarity | None = None,
    ) -> None: ...
    def shares(self, i: int, coefficients: Floats) -> Floats: ...

class TreeCursor(Cursor):
    def __init__(self, source: TreeRows) -> None: ...
