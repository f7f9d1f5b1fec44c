"""Graphs in networkx's node-link JSON: one a line, or a whole file that is one or a list."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from structk.errors import DataError
from structk.io.dataset import Dataset
from structk.io.opener import MAX_LINE
from structk.io.options import Options
from structk.io.properties import annotate
from structk.io.source import Entry, RecordError, Source, shown


def recognise(lines: list[str]) -> bool:
    return re.match(r'\[?\s*\{\s*"', "".join(lines[:3])) is not None


def read(source: Source) -> Iterator[Dataset]:
    lines = (line for line in source.content_lines() if not line[1].lstrip().startswith("//"))
    first = [line for _, line in zip(range(2), lines, strict=False)]
    starts = [line.lstrip()[0] for _, line in first]
    records: Iterator[tuple[int, Any]] = chain(first, lines)
    spread = starts[:1] == ["{"] and starts[1:] != ["{"] and first[0][1].rstrip()[-1] != "}"
    if spread or starts[:1] == ["["]:
        records = enumerate(_whole_file(records, source), 1)
        source.unit = "graph"
    return source.batches(source.parsed(records, partial(_entry, options=source.options)), "graph")


def _whole_file(lines: Iterator[tuple[int, str]], source: Source) -> list[Any]:
    numbers, pieces = [], []
    for number, line in lines:
        numbers.append(number)
        pieces.append(line)
        if source.consumed > MAX_LINE:
            raise DataError(f"{source.name}: JSON this large must be written one graph a line")
    try:
        content = json.loads("\n".join(pieces))
    except (ValueError, RecursionError) as error:
        raise source.error(numbers[getattr(error, "lineno", 1) - 1], _damage(error)) from None
    return content if isinstance(content, list) else [content]


def _damage(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"damaged JSON at column {error.colno}: {error.msg}"
    return "the JSON is nested too deeply, or holds too long a number"


def _entry(number: int, record: Any, options: Options) -> Entry:
    import networkx as nx

    try:
        record = json.loads(record) if isinstance(record, str) else record
    except (ValueError, RecursionError) as error:
        raise RecordError(_damage(error)) from None
    if not isinstance(record, dict):
        raise RecordError("a graph must be a JSON object")
    edges = "edges" if "edges" in record else "links"
    for key in "nodes", edges:
        members = record.get(key)
        if not isinstance(members, list) or not all(isinstance(m, dict) for m in members):
            raise RecordError('a graph needs "nodes" and "edges" (or "links"), lists of objects')
    try:
        graph = nx.node_link_graph(record, multigraph=False, edges=edges)
        graph.graph = dict(graph.graph)
    except (nx.NetworkXError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise RecordError(f"not a node-link graph: {type(error).__name__} {error}"[:200]) from None
    names = {repr(node.get("id", i)) for i, node in enumerate(record["nodes"])}
    if not len(names) == len(graph) == len(record["nodes"]):
        raise RecordError("each node must be listed once")
    structure = "nodes", edges, "graph", "directed", "multigraph"
    properties = graph.graph | {k: v for k, v in record.items() if k not in structure}
    return annotate(number, tidy(graph), properties, options)


def tidy(graph: Any) -> Any:
    """Makes a `label` that is a list a tuple, and `attributes` an array, on nodes and edges."""
    for *_, data in chain(graph.nodes(data=True), graph.edges(data=True)):
        if isinstance(data.get("label"), list):
            data["label"] = tuple(data["label"])
        if "attributes" in data:
            data["attributes"] = _numbers(data["attributes"])
    return graph


def _numbers(value: Any) -> Any:
    words = value.strip("[]() ").replace(",", " ").split() if isinstance(value, str) else value
    try:
        numbers = np.array(words, dtype=np.float64, ndmin=1)
        if numbers.ndim == 1 and np.isfinite(numbers).all():
            return numbers
    except (ValueError, TypeError, OverflowError):
        pass
    raise RecordError(f"attributes must be finite numbers, not {shown(str(value))}")
