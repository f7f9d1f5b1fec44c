from structk._ext.rows import RowSource
from structk.arrays import Array, Integers

class Stored(RowSource):
    def __init__(
        self,
        matrix: Array,
        diagonal: Array | None = None,
        rows: Integers | None = None,
        columns: Integers | None = None,
    ) -> None: ...
