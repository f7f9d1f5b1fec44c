from typing import final

from structk._ext.cache import RowCache
from structk._ext.rows import Pulse, RowSource
from structk.arrays import Floats, Integers

class Steps:
    gap: float

@final
class Smo(Steps):
    def __init__(
        self,
        cache: RowCache,
        beta: Floats,
        residual: Floats,
        lower: Floats,
        upper: Floats,
        tube: float,
        split: int,
        pulse: Pulse,
    ) -> None: ...
    def run(self, max_steps: int, tol: float) -> int: ...
    def summary(self, targets: Floats) -> tuple[list[float], float, float, int]: ...

@final
class PairSmo(Steps):
    def __init__(
        self, order: Integers, starts: Integers, offsets: Integers, within: Floats, diagonal: Floats
    ) -> None: ...
    def load(self, first: int, second: int, across: Floats) -> None: ...
    def solve(
        self, bounds: Floats, max_steps: int, tol: float
    ) -> tuple[Integers, Floats, float, float, float, int, int]: ...

def sum_rows(source: RowSource, weights: Floats, first: int, last: int, pulse: Pulse) -> Floats: ...
