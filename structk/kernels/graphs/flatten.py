"""From the user's networkx graphs to the flat arrays that the loops read."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from structk._ext.graphs import Graphs
from structk.arrays import Array, Integers, Items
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
    require_graphs(items)
    return Graphs(items, symbols, node_label, edge_label, weight)


def require_graphs(items: Items) -> None:
    import networkx as nx

    if not isinstance(items, list):
        raise DataError(
            "a graph kernel takes a list of networkx graphs, not an array of numbers; "
            "networkx.from_numpy_array makes a graph of an adjacency matrix"
        )
    for position, item in enumerate(items):
        if not isinstance(item, nx.Graph):
            raise ItemError(position, f"expected a networkx graph, not {type(item).__name__}")


def refuse(faulty: Array | list[bool], problem: str) -> None:
    """Raises an error about the first graph that is marked, if any is."""
    if np.any(faulty):
        raise ItemError(int(np.argmax(faulty)), problem)


def require_undirected(graphs: Graphs, kernel: object) -> None:
    refuse(
        graphs.directed,
        f"it is directed, but {type(kernel).__name__} is defined on undirected graphs; pass "
        "graph.to_undirected(), or use WeisfeilerLehman or ShortestPath, which follow directions",
    )


def require_at_most(graphs: Graphs, n_nodes: int, kernel: object) -> None:
    refuse(
        np.diff(graphs.starts) > n_nodes,
        f"it has more than {n_nodes:,} nodes, the limit of {type(kernel).__name__}; "
        "use WeisfeilerLehman, whose cost is in proportion to the edges",
    )


def owners(offsets: object) -> Integers:
    """For `Graphs.starts`, each node's graph; for `Graphs.offsets`, each arc's node."""
    sizes = np.diff(np.asarray(offsets))
    return np.repeat(np.arange(len(sizes)), sizes)


def label_text(label: int, symbols: Symbols) -> str:
    """A label of `Graphs`, readably."""
    return str(symbols.value(label - 1)) if label else "*"


def refuse_edge_labels(kernel: object, edge_label: object) -> None:
    """For a kernel that takes `edge_label`, as all on labels do, but has no use for one."""
    if edge_label is not None:
        raise ValueError(
            f"{type(kernel).__name__} ignores edge labels, so edge_label must be None; "
            "add EdgeHistogram(), or use WeisfeilerLehman"
        )


def check_attribute(parameter: str, value: object) -> None:
    """Requires what networkx takes as an attribute's name. A flag is surely a mistake."""
    if not isinstance(value, Hashable) or isinstance(value, bool):
        raise ValueError(
            f"{parameter} must be the name of an attribute, such as 'label', not {value!r}"
        )
