from structk._ext.rows import RowSource
from structk.arrays import Floats, Sparse

class Mapped(RowSource):
    def __init__(
        self,
        base: RowSource,
        function: str,
        diagonal: Floats,
        row_terms: Floats | None = None,
        column_terms: Floats | None = None,
        slope: float = 1,
        offset: float = 0,
        degree: int = 1,
    ) -> None: ...

class Combined(RowSource):
    def __init__(self, left: RowSource, right: RowSource, multiply: bool = False) -> None: ...

class Weighted(RowSource):
    def __init__(self, base: RowSource, weights: Sparse) -> None: ...
