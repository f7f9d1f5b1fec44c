from structk._ext.rows import RowSource
from structk.arrays import Floats, Integers, Sparse

def tally(
    features: Integers, offsets: Integers, n_features: int
) -> tuple[Floats, Integers, Integers]: ...

class Vectors:
    matrix: Sparse
    def __init__(self, matrix: Sparse) -> None: ...
    def self_products(self, minimum: bool = False) -> Floats: ...

class Postings:
    def __init__(self, items: Vectors) -> None: ...

class SparseRows(RowSource):
    def __init__(
        self,
        queries: Vectors,
        postings: Postings,
        minimum: bool = False,
        diagonal: Floats | None = None,
    ) -> None: ...

class SparseDistances(RowSource):
    def __init__(self, products: SparseRows, near: float) -> None: ...
