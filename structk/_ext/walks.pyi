from typing import final

from numpy.typing import ArrayLike

from structk._ext.graphs import Graphs
from structk._ext.rows import Cursor, RowSource
from structk.arrays import Floats, Integers

@final
class SortedGraphs:
    size: int
    most_nodes: int
    def __init__(self, graphs: Graphs) -> None: ...

@final
class ProductGraph:
    size: int
    def __init__(self, xs: SortedGraphs, ys: SortedGraphs) -> None: ...
    def choose(self, x: int, y: int) -> None: ...
    def times(self, vector: ArrayLike) -> Floats: ...

@final
class Series:
    def __init__(self, decay: float, exponential: bool, longest: int) -> None: ...
    def self_values(self, graphs: SortedGraphs) -> Floats: ...

class WalkRows(RowSource):
    def __init__(
        self,
        xs: SortedGraphs,
        ys: SortedGraphs,
        series: Series,
        diagonal: Floats,
        rows: Integers | None = None,
        columns: Integers | None = None,
    ) -> None: ...

class WalkCursor(Cursor):
    def __init__(self, source: WalkRows) -> None: ...
