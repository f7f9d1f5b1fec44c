from collections.abc import Sequence

from structk._ext.oracles import Decoder
from structk.arrays import Integers, Sparse

class Viterbi(Decoder):
    def __init__(
        self, tokens: Sparse, starts: Integers, n_tags: int, truth: Sequence[Sequence[int]] | None
    ) -> None: ...
