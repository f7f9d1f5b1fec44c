from typing import final

from structk._ext.cache import RowCache
from structk._ext.rows import Pulse
from structk.arrays import Floats, Integers, Sparse

BATCH_ITEMS: int

class Descent:
    steps: int
    alpha: Floats
    scores: Floats
    def __init__(
        self, n_items: int, better: Integers, worse: Integers, C: float, limit: int, pulse: Pulse
    ) -> None: ...
    def survey(self) -> float: ...
    def improve(self, tol: float) -> None: ...

@final
class WeightDescent(Descent):
    def __init__(
        self, matrix: Sparse, better: Integers, worse: Integers, C: float, limit: int, pulse: Pulse
    ) -> None: ...
    def jump(self, alpha: Floats, weights: Floats) -> None: ...

@final
class RowDescent(Descent):
    def __init__(
        self, cache: RowCache, better: Integers, worse: Integers, C: float, limit: int, pulse: Pulse
    ) -> None: ...
