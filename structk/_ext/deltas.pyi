from typing import final

from structk._ext.forest import Forest, Groups
from structk._ext.similarity import Similarity
from structk.arrays import Floats, Integers

class Rule:
    def __init__(self, decay: float) -> None: ...

class PartialRule(Rule):
    def __init__(
        self, decay: float, depth_decay: float, terminal_factor: float, cap: int
    ) -> None: ...

@final
class Matcher:
    def __init__(
        self,
        rule: Rule,
        queries: Forest,
        keys: Integers,
        groups: Groups,
        similarity: Similarity | None,
    ) -> None: ...

def self_values(
    rule: Rule, forest: Forest, keys: Integers, similarity: Similarity | None
) -> Floats: ...
