from collections.abc import Hashable, Mapping
from typing import Any

from numpy.typing import ArrayLike

from structk.arrays import Array

class Graphs:
    size: int
    most_nodes: int
    most_arcs: int
    starts: ArrayLike
    offsets: ArrayLike
    labels: ArrayLike
    targets: ArrayLike
    arc_labels: ArrayLike
    weights: ArrayLike
    directed: Array
    def __init__(
        self,
        graphs: list[Any],
        symbols: Mapping[Hashable, int] | None = None,
        node_label: Hashable = None,
        edge_label: Hashable = None,
        weight: Hashable = None,
    ) -> None: ...
    def sort_arcs(self) -> None: ...

def missing_attribute(
    data: Mapping[Any, Any], name: Hashable, kind: str, where: object, parameter: str
) -> ValueError: ...
