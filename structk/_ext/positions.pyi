from structk._ext.rows import RowSource
from structk.arrays import Floats, Integers

def tile_sequences(sequences: Integers) -> Integers: ...
def self_matches(sequences: Integers, degree: int, max_shift: int) -> Floats: ...

class PositionRows(RowSource):
    def __init__(
        self,
        queries: Integers,
        tiles: Integers,
        n_columns: int,
        degree: int,
        max_shift: int,
        diagonal: Floats,
    ) -> None: ...
