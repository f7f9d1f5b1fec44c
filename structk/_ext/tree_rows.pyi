from structk._ext.deltas import Rule
from structk._ext.forest import Forest
from structk._ext.rows import Cursor, RowSource
from structk.arrays import Integers

class Occurrences:
    def __init__(self, forest: Forest, keys: Integers, members: Integers) -> None: ...

class TreeRows(RowSource):
    def __init__(self, rule: Rule, queries: Forest, keys: Integers, index: Occurrences) -> None: ...

class TreeCursor(Cursor):
    def __init__(self, source: TreeRows) -> None: ...
