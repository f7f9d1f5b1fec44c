from collections.abc import Callable

from structk._ext.rows import RowSource
from structk.arrays import Array

def instruction_set() -> str: ...

class StripWriter:
    def __init__(self, source: RowSource, check: Callable[[], None]) -> None: ...
    def write(self, out: Array, first: int, last: int, symmetric: bool) -> int: ...
