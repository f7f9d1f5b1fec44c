from structk._ext.rows import RowSource
from structk.arrays import Floats, Integers

class BlockSums(RowSource):
    def __init__(
        self, base: RowSource, row_starts: Integers, column_starts: Integers, diagonal: Floats
    ) -> None: ...

def diagonal_blocks(square: RowSource, starts: Integers) -> Floats: ...
