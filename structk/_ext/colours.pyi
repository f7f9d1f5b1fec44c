from structk._ext.graphs import Graphs
from structk._ext.keys import KeyTable
from structk.arrays import Integers

def refine(graphs: Graphs, n_rounds: int, table: KeyTable) -> Integers: ...
