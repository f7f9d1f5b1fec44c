"""The continuous attributes of nodes, and their standardisation."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

import numpy as np

from structk._ext.graphs import missing_attribute
from structk.arrays import Floats
from structk.errors import DataError, ItemError
from structk.kernels.graphs.flatten import require_graphs
from structk.kernels.vector_index import as_vectors


def node_values(graphs: list[Any], name: Hashable) -> list[Any]:
    """The named attribute of every node, graph after graph."""
    require_graphs(graphs)
    values = []
    for position, graph in enumerate(graphs):
        for node, data in graph.nodes(data=True):
            if name not in data:
                error = missing_attribute(data, name, "node", node, "node_attributes")
                raise ItemError(position, str(error))
            values.append(data[name])
    return values


def node_vectors(graphs: list[Any], name: Hashable, width: int | None = None) -> Floats:
    """A row for every node, of `width` numbers if that is given. A lone number is a row of one."""
    values, rows = node_values(graphs, name), []
    with blaming_graphs(graphs, name):
        for position, value in enumerate(values):
            try:
                row = np.atleast_1d(value)
            except ValueError:
                row = np.empty(0)
            if row.ndim != 1 or row.dtype.kind not in "biuf" or not len(row):
                raise ItemError(position, f"expected a vector of numbers, not {value!r:.60}")
            width = width or len(row)
            if len(row) != width:
                raise ItemError(position, f"it has {len(row)} values, but others have {width}")
            rows.append(row)
        return as_vectors(np.array(rows)) if rows else np.empty((0, width or 0))


@contextmanager
def blaming_graphs(graphs: list[Any], name: Hashable) -> Iterator[None]:
    """Turns an error about the n-th of all nodes into one about its graph."""
    try:
        yield
    except ItemError as error:
        ends = list(accumulate(map(len, graphs)))
        position = int(np.searchsorted(ends, error.position, "right"))
        node = list(graphs[position])[error.position - ends[position]]
        raise ItemError(position, f"the {name!r} of node {node!r}: {error.problem}") from None


def learn_scaling(graphs: list[Any], name: Hashable = "attributes") -> tuple[Floats, Floats]:
    """Each attribute's mean and standard deviation over all nodes; 1 for a constant attribute."""
    vectors = node_vectors(graphs, name)
    if not len(vectors):
        raise DataError("the graphs have no nodes, so their attributes can't be standardised")
    units = np.abs(vectors).max(axis=0).clip(min=np.finfo(float).tiny)  # squares mustn't overflow
    vectors = vectors / units
    constant = np.ptp(vectors, axis=0) == 0
    return vectors.mean(axis=0) * units, np.where(constant, 1, vectors.std(axis=0) * units)


def apply_scaling(
    graphs: list[Any], means: Floats, scales: Floats, name: Hashable = "attributes"
) -> list[Any]:
    """Copies of the graphs, with (attribute - means) / scales at each node."""
    with np.errstate(over="ignore"):
        rows = iter((node_vectors(graphs, name, len(means)) - means) / scales)
    copies = [graph.copy() for graph in graphs]
    for graph in copies:
        for _, data in graph.nodes(data=True):
            data[name] = next(rows)
    return copies
