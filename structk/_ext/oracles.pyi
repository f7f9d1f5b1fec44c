from collections.abc import Callable, Sequence

from structk.arrays import Floats, Integers

class Totals:
    def __init__(self, size: int) -> None: ...

class Oracle:
    n_examples: int
    n_weights: int
    def __init__(self, n_examples: int, n_weights: int) -> None: ...

class Called(Oracle):
    def __init__(
        self,
        function: Callable[[int, Floats], tuple[float, Integers, Floats]],
        n_examples: int,
        n_weights: int,
    ) -> None: ...

class Decoder(Oracle):
    def __init__(
        self, n_examples: int, n_weights: int, longest: int, truth: Sequence[Sequence[int]] | None
    ) -> None: ...
    def decode(self, i: int, weights: Floats) -> list[int]: ...
    def features(self, i: int) -> Floats: ...
