from structk._ext.graphs import Graphs
from structk._ext.keys import KeyTable
from structk.arrays import Sparse

def count_pairs(
    graphs: Graphs, radius: int, distance: int, parts: KeyTable, table: KeyTable, most_nodes: int
) -> Sparse: ...
