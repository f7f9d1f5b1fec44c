"""Ready ways to take an item apart, for Convolution."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import KW_ONLY
from itertools import accumulate, pairwise
from typing import Any, ClassVar

import numpy as np

from structk._ext.graphs import missing_attribute
from structk.brackets import BracketError, flatten
from structk.checks import check_integer
from structk.errors import ItemError
from structk.kernels.graphs.flatten import check_attribute, require_graphs
from structk.kernels.parameters import Parameters
from structk.kernels.sequences.encoding import plain


class Decomposition(Parameters):
    """Turns an item into tuples of parts. A faulty item raises ItemError, at any position."""

    _structure: ClassVar[str]

    @property
    def _n_parts(self) -> int:
        raise NotImplementedError

    def __call__(self, item: Any) -> Iterable[tuple[Any, ...]]:
        raise NotImplementedError


class Windows(Decomposition):
    """At each position of a sequence, adjacent stretches of the given sizes: one for each part.

    A stretch is a string, or a tuple of tokens.

    >>> list(Windows([1, 2])("ACGT"))
    [('A', 'CG'), ('C', 'GT')]
    """

    sizes: Sequence[int] | int

    _structure = "sequence"

    def _sizes(self) -> list[int]:
        many = isinstance(self.sizes, list | tuple | range | np.ndarray)
        return list(self.sizes) if many else [self.sizes]  # type: ignore[arg-type, list-item]

    def _check(self) -> None:
        if not self._sizes():
            raise ValueError("sizes must have a size for each part, such as [2, 1, 2]")
        for size in self._sizes():
            check_integer("each of sizes", size, 1, 10**9)

    @property
    def _n_parts(self) -> int:
        return len(self._sizes())

    def __call__(self, item: Any) -> Iterable[tuple[Any, ...]]:
        sequence = plain(item)
        sequence = sequence if isinstance(sequence, str) else tuple(sequence)
        bounds = list(accumulate(self._sizes(), initial=0))
        starts = range(len(sequence) - bounds[-1] + 1)
        stretches = ([sequence[i + a : i + b] for i in starts] for a, b in pairwise(bounds))
        return zip(*stretches, strict=True)


class Productions(Decomposition):
    """For each node of a tree that has children, two parts: its label and the tuple of theirs.

    >>> list(Productions()("(NP (D a) (N dog))"))
    [('NP', ('D', 'N')), ('D', ('a',)), ('N', ('dog',))]
    """

    _structure = "tree"
    _n_parts = 2

    def __call__(self, item: Any) -> Iterable[tuple[Any, ...]]:
        try:
            labels, parents = flatten(item)
        except BracketError as error:
            raise ItemError(0, str(error)) from None
        children: dict[int, list[str]] = {}
        for label, parent in zip(labels[1:], parents[1:], strict=True):
            children.setdefault(parent, []).append(label)
        return [(labels[node], tuple(below)) for node, below in children.items()]


class Edges(Decomposition):
    """For each edge of a graph, three parts: the labels of its source, itself and its target.

    An undirected edge is taken in both directions. A label may be anything that its kernel takes,
    such as a vector. One that is ignored, or that an unlabelled graph lacks, is None.

    Parameters
    ----------
    node_label, edge_label : str or None
        The attributes that hold the labels.

    Examples
    --------
    >>> import networkx as nx
    >>> graph = nx.Graph([(0, 1, {"label": "="})])
    >>> nx.set_node_attributes(graph, {0: "C", 1: "O"}, "label")
    >>> list(Edges(edge_label="label")(graph))
    [('C', '=', 'O'), ('O', '=', 'C')]
    """

    _: KW_ONLY
    node_label: Hashable = "label"
    edge_label: Hashable = None

    _structure = "graph"
    _n_parts = 3

    def _check(self) -> None:
        check_attribute("node_label", self.node_label)
        check_attribute("edge_label", self.edge_label)

    def __call__(self, item: Any) -> Iterable[tuple[Any, ...]]:
        require_graphs([item])
        nodes = dict(item.nodes(data=True))
        name = self.node_label if any(nodes.values()) else None
        labels = {node: _label(data, name, "node", node) for node, data in nodes.items()}
        tuples = []
        for u, v, data in item.edges(data=True):
            label = _label(data, self.edge_label, "edge", (u, v))
            tuples.append((labels[u], label, labels[v]))
            if not item.is_directed():
                tuples.append((labels[v], label, labels[u]))
        return tuples


def _label(data: dict[Hashable, Any], name: Hashable, kind: str, where: Any) -> Any:
    if name is not None and name not in data:
        raise ItemError(0, str(missing_attribute(data, name, kind, where, f"{kind}_label")))
    return None if name is None else data[name]
