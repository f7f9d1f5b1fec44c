from structk._ext.rows import RowSource
from structk.arrays import Floats, Integers, Sparse

class Tuples:
    def __init__(self, counts: Sparse, parts: Integers, groups: Integers) -> None: ...

class PartSums(RowSource):
    def __init__(
        self, sources: list[RowSource], rows: Tuples, columns: Tuples | None, diagonal: Floats
    ) -> None: ...

def own_values(squares: list[RowSource], tuples: Tuples) -> Floats: ...
