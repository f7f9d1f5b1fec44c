from typing import final

from structk._ext.rows import RowSource
from structk.arrays import Array, Floats, Integers, Sparse

@final
class Words:
    length: int
    n_planes: int
    both_strands: bool
    weighted: bool
    n_items: int
    n_words: int
    def __init__(
        self,
        symbols: Integers,
        offsets: Integers,
        length: int,
        n_planes: int,
        both_strands: bool,
        peak: int = 1,
        half_life: float = 1,
    ) -> None: ...
    @property
    def ends(self) -> Integers: ...
    @property
    def word_weights(self) -> Array: ...
    def regroup(self, chosen: Integers, ends: Integers) -> Words: ...
    def codes(self) -> Integers: ...
    def self_sums(self, by_distance: Floats, most_words: int) -> Floats: ...
    def tables(self, coefficients: Sparse, eigenvalues: Floats) -> Floats: ...

class TableRows(RowSource):
    def __init__(self, queries: Words, tables: Floats, diagonal: Floats) -> None: ...
