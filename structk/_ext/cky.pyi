from collections.abc import Sequence

from structk._ext.oracles import Decoder
from structk.arrays import Integers

class Parser(Decoder):
    def __init__(
        self,
        tables: object,
        words: Integers,
        terminals: Integers,
        starts: Integers,
        truth: Sequence[Sequence[int]] | None,
    ) -> None: ...
