from structk._ext.graphs import Graphs
from structk.arrays import Integers

def count_graphlets(graphs: Graphs, k: int, shapes: Integers) -> Integers: ...
