from structk._ext.cache import RowCache
from structk._ext.rows import Pulse, RowSource
from structk.arrays import Floats

class Smo:
    gap: float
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

def sum_rows(source: RowSource, weights: Floats, first: int, last: int, pulse: Pulse) -> Floats: ...
