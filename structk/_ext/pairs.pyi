from collections.abc import Sequence
from typing import final

from structk._ext.packed import Words
from structk._ext.rows import RowSource
from structk.arrays import Floats

@final
class Buckets:
    def __init__(self, words: Words, start: int, stop: int, radius: int, fewest: int) -> None: ...

class PairRows(RowSource):
    def __init__(
        self,
        queries: Words,
        buckets: Sequence[Buckets],
        by_distance: Floats,
        eigenvalues: Floats,
        most_scanned: float,
        diagonal: Floats,
        most_excess: float = ...,
    ) -> None: ...
