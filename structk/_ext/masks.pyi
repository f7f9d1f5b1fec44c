from typing import final

from structk._ext.packed import Words
from structk._ext.rows import RowSource
from structk.arrays import Array, Floats

@final
class Masked:
    def __init__(self, words: Words, n_letters: int, kept: Array, weights: Floats) -> None: ...

class MaskRows(RowSource):
    def __init__(self, queries: Words, index: Masked, diagonal: Floats) -> None: ...
