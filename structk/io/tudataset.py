"""TUDataset: a folder or zip archive of NAME_A.txt, NAME_graph_indicator.txt and their fellows."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from structk.arrays import Array, Integers
from structk.errors import DataError, warn
from structk.io.dataset import Dataset
from structk.io.opener import CONTENT, Text, open_text, reporting
from structk.io.source import Source, shown

_INDICATOR = re.compile(r"(.*_)graph_indicator\.txt(?:\.gz|\.bz2|\.xz)?")


class _Files:
    """The files of one data set, each a table of numbers."""

    def __init__(self, source: Source) -> None:
        self._source = source
        if source.is_folder:
            with reporting(source.name):
                folder = Path(source.name)
                found = [*folder.glob("[!.]*.txt*")]
                if not any(_INDICATOR.fullmatch(path.name) for path in found):
                    found = [*folder.glob("*/[!.]*.txt*")]
                names = [path.relative_to(folder).as_posix() for path in found]
        else:
            names = source.text.members() if source.text.is_zip else []
        stems = sorted({match[1] for match in map(_INDICATOR.fullmatch, names) if match})
        if len(stems) != 1:
            raise DataError(
                f"{source.name}: expected a folder or zip archive with one TUDataset "
                f"(one NAME_graph_indicator.txt), but found {len(stems)}"
            )
        self._stem = stems[0]
        part = re.compile(re.escape(self._stem) + r"(\w+)\.txt(?:\.gz|\.bz2|\.xz)?")
        self._names = {match[1]: match[0] for match in map(part.fullmatch, names) if match}
        self.used: dict[str, None] = {}

    def __contains__(self, part: str) -> bool:
        return part in self._names

    def table(self, part: str, rows: int | None = None, width: int | None = None) -> Array:
        if part not in self:
            raise DataError(f"{self._source.name}: {self._stem}{part}.txt is missing")
        self.used[part] = None
        whole = not part.endswith(("attributes", "graph_labels"))
        tables = []
        for first, block in self._blocks(part):
            table = _numbers(block, whole, width)
            if table is None:
                raise self._first_fault(part, first, block, whole, width)
            if len(table):
                tables.append(table)
                width = table.shape[1]
        table = np.concatenate(tables) if tables else np.empty((0, width or 1), np.int64)
        if rows is not None and len(table) != rows:
            raise DataError(
                f"{self._name(part)} has {len(table):,} rows, "
                f"but there are {rows:,} {part.partition('_')[0]}s"
            )
        return table

    def refuse(self, part: str, wrong: Any, problem: str) -> None:
        """Raises for the first row that is `wrong`, if any is."""
        if wrong.any():
            lines = (
                number
                for first, block in self._blocks(part)
                for number, line in enumerate(block.split("\n"), first)
                if CONTENT.match(line.replace(",", " "))
            )
            line = next(islice(lines, int(wrong.argmax()), None))
            raise DataError(f"{self._name(part)}, line {line}: {problem}")

    def _name(self, part: str) -> str:
        return str(Path(self._source.name, self._names[part]))

    def _blocks(self, part: str) -> Iterator[tuple[int, str]]:
        name, encoding = self._name(part), self._source.options.encoding
        with ExitStack() as stack:
            if self._source.is_folder:
                text = stack.enter_context(open_text(name, encoding))
            else:
                with reporting(name, ValueError):
                    stream = stack.enter_context(self._source.text.archive.open(self._names[part]))
                text = Text(stream, name, encoding)
            yield from text.blocks()

    def _first_fault(
        self, part: str, first: int, block: str, whole: bool, width: int | None
    ) -> DataError:
        for number, line in enumerate(block.split("\n"), first):
            row = _numbers(line, whole, width)
            if row is None:
                sort = "whole" if whole else "finite"
                expected = f"{f'{width} ' if width else ''}{sort} number{'s' * (width != 1)}"
                problem = f"expected {expected}, not {shown(line)}"
                return DataError(f"{self._name(part)}, line {number}: {problem}")
            width = row.shape[1] if len(row) else width
        return DataError(f"{self._name(part)} is not a table of numbers")


def _numbers(text: str, whole: bool, width: int | None) -> Array | None:
    """Whole numbers may be written as 1.0 or 1e+00, as `numpy.savetxt` writes them."""
    with warnings.catch_warnings(action="ignore"):  # about lines without data
        try:
            table = np.loadtxt(text.replace(",", " ").split("\n"), ndmin=2)
        except ValueError:
            return None
    if len(table) and width not in (None, table.shape[1]):
        return None
    if whole:
        return table.astype(np.int64) if _are_whole(table) else None
    return table if np.isfinite(table).all() else None


def _are_whole(numbers: Array) -> bool:
    return bool(((numbers == numbers.round()) & (abs(numbers) < 2**53)).all())


def read(source: Source) -> Iterator[Dataset]:
    import networkx as nx

    files = _Files(source)
    owner = files.table("graph_indicator", width=1)[:, 0] - 1
    y = _targets(files, source)
    count = len(y) if y is not None else min(int(owner.max(initial=-1)) + 1, len(owner))
    files.refuse(
        "graph_indicator", (owner < 0) | (owner >= count), f"graphs are numbered 1 to {count:,}"
    )
    edges = files.table("A", width=2) - 1
    outside = ((edges < 0) | (edges >= len(owner))).any(axis=1)
    files.refuse("A", outside, f"nodes are numbered 1 to {len(owner):,}")
    files.refuse("A", owner[edges[:, 0]] != owner[edges[:, 1]], "this edge joins two graphs")

    nodes = np.argsort(owner, kind="stable")
    node_starts = np.searchsorted(owner[nodes], np.arange(count + 1))
    local = np.empty_like(nodes)
    local[nodes] = np.arange(len(nodes)) - node_starts[owner[nodes]]
    node_data = _attributes(_columns(files, "node", len(owner)), nodes)

    edge_columns = _columns(files, "edge", len(edges))
    kept = _distinct(edges, len(owner), edge_columns, source)
    kept = kept[np.argsort(owner[edges[kept, 0]], kind="stable")]
    edge_starts = np.searchsorted(owner[edges[kept, 0]], np.arange(count + 1))
    ends = local[edges[kept]].T.tolist()
    links = zip(ends[0], ends[1], _attributes(edge_columns, kept), strict=True)

    graphs = []
    for size, degree in zip(np.diff(node_starts), np.diff(edge_starts), strict=True):
        graph = nx.Graph()
        graph.add_nodes_from(enumerate(islice(node_data, size)))
        graph.add_edges_from(islice(links, degree))
        graphs.append(graph)
    if "graph_attributes" in files:
        for graph, values in zip(graphs, files.table("graph_attributes", count), strict=True):
            graph.graph["attributes"] = values
    source.unit = "graph"
    source.notes.append(f"{len(owner):,} nodes, {len(kept):,} edges; from {', '.join(files.used)}")
    if graphs:
        yield source.dataset(graphs, y, None, list(range(1, count + 1)), "graph")


def _targets(files: _Files, source: Source) -> Array | None:
    """The classes; or a column of the graphs' attributes, as sets for regression have."""
    label = source.options.label
    if label is None or label is False:
        if "graph_labels" in files:
            y = files.table("graph_labels", width=1)[:, 0]
            return y.astype(np.int64) if _are_whole(y) and not source.options.numeric else y
        if "graph_attributes" not in files:
            return None
    table = files.table("graph_attributes")
    if label is False or (label is None and table.shape[1] == 1):
        return table[:, 0]
    if not (str(label).isdecimal() and 1 <= int(str(label)) <= table.shape[1]):
        raise DataError(
            f"{source.name}: the graphs have {table.shape[1]} attributes; "
            "pass label=NUMBER to pick the target"
        )
    return table[:, int(str(label)) - 1]


def _columns(files: _Files, owner: str, rows: int) -> dict[str, Array]:
    parts = {"label": f"{owner}_labels", "attributes": f"{owner}_attributes"}
    return {key: files.table(part, rows) for key, part in parts.items() if part in files}


def _attributes(columns: dict[str, Array], rows: Integers) -> Iterator[dict[str, Any]]:
    data: list[dict[str, Any]] = [{} for _ in range(len(rows))]
    for key, table in columns.items():
        values: Any = table[rows]
        if key == "label":
            values = values[:, 0].tolist() if table.shape[1] == 1 else map(tuple, values.tolist())
        for entry, value in zip(data, values, strict=True):
            entry[key] = value
    return iter(data)


def _distinct(edges: Integers, nodes: int, columns: dict[str, Array], source: Source) -> Integers:
    """The first row of each undirected edge."""
    keys = edges.min(axis=1) * nodes + edges.max(axis=1)
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    for key, table in columns.items():
        if (table[first][inverse] != table).any():
            warn(f"{source.name}: rows of one edge differ in their {key}; the first is kept")
    return np.sort(first)
