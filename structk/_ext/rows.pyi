from collections.abc import Callable

from numpy.typing import ArrayLike

from structk.arrays import Floats, Integers

class Cursor: ...
class BatchCursor(Cursor): ...

class RowSource:
    n_rows: int
    n_columns: int
    batch: int
    repacks: bool
    diagonal: Floats
    blank: Integers
    def __init__(
        self, diagonal: ArrayLike, n_columns: int, batch: int = 1, repacks: bool = False
    ) -> None: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    def cursor(self) -> Cursor: ...
    def take(self, rows: ArrayLike, columns: ArrayLike) -> RowSource: ...
    def row(self, i: int, start: int = 0, stop: int | None = None) -> Floats: ...

class Computed(RowSource):
    def __init__(
        self, function: Callable[[int, int, int], ArrayLike], diagonal: ArrayLike, n_columns: int
    ) -> None: ...

class Pulse:
    def __init__(self, callback: Callable[[], None] | None = None) -> None: ...
