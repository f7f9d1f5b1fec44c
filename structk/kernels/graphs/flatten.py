"""From the user's networkx graphs to the flat arrays that the loops read."""

from __future__ import annotations

from collections.abc import Hashable

from structk._ext.graphs import Graphs
from structk.arrays import Items
from structk.errors import DataError, ItemError
from structk.kernels.vocabulary import Symbols


def flatten(
    items: Items,
    symbols: Symbols | None = None,
    *,
    node_label: Hashable = None,
    edge_label: Hashable = None,
    weight: Hashable = None,
) -> Graphs:
    """The graphs with the named attributes, their labels numbered by `symbols`."""
    import networkx as nx

    if not isinstance(items, list):
        raise DataError(
            "a graph kernel takes a list of networkx graphs, not an array of numbers; "
            "networkx.from_numpy_array makes a graph of an adjacency matrix"
        )
    for position, item in enumerate(items):
        if not isinstance(item, nx.Graph):
            raise ItemError(position, f"expected a networkx graph, not {type(item).__name__}")
    return Graphs(items, symbols, node_label, edge_label, weight)


def check_attribute(parameter: str, value: object) -> None:
    """Requires what networkx takes as an attribute's name. A flag is surely a mistake."""
    if not isinstance(value, Hashable) or isinstance(value, bool):
        raise ValueError(
            f"{parameter} must be the name of an attribute, such as 'label', not {value!r}"
        )
