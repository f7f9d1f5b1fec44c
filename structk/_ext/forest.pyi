from typing import Any, final

from structk._ext.keys import KeyTable
from structk.arrays import Integers

@final
class Forest:
    n_trees: int
    n_subtrees: int
    largest: int
    widest: int
    # Read-only buffers, for np.asarray.
    offsets: Any
    labels: Any
    sizes: Any
    arities: Any
    subtrees: Any
    tops: Any
    def __init__(self, labels: Integers, parents: Integers, offsets: Integers) -> None: ...
    def number_subtrees(self, table: KeyTable) -> Integers: ...
    def number_productions(self, table: KeyTable, leaves: bool) -> Integers: ...

@final
class Groups:
    def __init__(self, forest: Forest, keys: Integers, n_members: int, n_children: int) -> None: ...
