from structk._ext.rows import RowSource
from structk.arrays import Floats, Integers

class Tiles:
    def __init__(
        self, matrix: Floats, chosen: Integers | None = None, coarse: bool = False
    ) -> None: ...

class DenseRows(RowSource):
    def __init__(
        self,
        queries: Floats,
        items: Tiles,
        diagonal: Floats,
        distances: bool = False,
        chosen: Integers | None = None,
    ) -> None: ...
