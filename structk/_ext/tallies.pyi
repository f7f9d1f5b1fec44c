from typing import final

from numpy.typing import ArrayLike

from structk.arrays import Array, Sparse

@final
class Tally:
    def __init__(self, n_rows: int) -> None: ...
    def matrix(self, n_features: int) -> Sparse: ...

def grown(values: ArrayLike, needed: int) -> Array: ...
