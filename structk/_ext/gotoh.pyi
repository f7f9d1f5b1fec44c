from collections.abc import Sequence

from structk._ext.oracles import Decoder
from structk.arrays import Integers

class Gotoh(Decoder):
    def __init__(
        self,
        letters: Integers,
        starts: Integers,
        n_letters: int,
        truth: Sequence[Sequence[int]] | None,
    ) -> None: ...
