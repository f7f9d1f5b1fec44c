from structk._ext.forest import Forest, Groups
from structk.arrays import Floats, Integers

class Rule:
    def __init__(self, decay: float) -> None: ...

class Matcher:
    def __init__(self, rule: Rule, queries: Forest, keys: Integers, groups: Groups) -> None: ...

def self_values(rule: Rule, forest: Forest, keys: Integers) -> Floats: ...
