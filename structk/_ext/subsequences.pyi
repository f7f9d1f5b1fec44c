from typing import final

from structk._ext.rows import RowSource
from structk.arrays import Floats, Integers

@final
class Strings:
    def __init__(self, symbols: Integers, starts: Integers, lengths: Integers) -> None: ...

def self_subsequences(strings: Strings, shortest: int, longest: int, decay: float) -> Floats: ...

class SubsequenceRows(RowSource):
    def __init__(
        self,
        queries: Strings,
        strings: Strings,
        shortest: int,
        longest: int,
        decay: float,
        diagonal: Floats,
    ) -> None: ...
