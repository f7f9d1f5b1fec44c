from structk._ext.graphs import Graphs

class Search:
    def __init__(self, graphs: Graphs) -> None: ...
