from typing import final

from structk._ext.graphs import Graphs

@final
class Search:
    def __new__(cls, graphs: Graphs) -> Search: ...
