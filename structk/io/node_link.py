"""Graphs in networkx's node-link JSON: one a line, or a whole file that is one or a list."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from structk.errors import DataError
from structk.io.dataset import Dataset
from structk.io.opener import MAX_LINE
from structk.io.options import Options
from structk.io.properties import annotate, tidy
from structk.io.source import Entry, RecordError, Source, shown


def recognise(lines: list[str]) -> bool:
    return re.match(r'\[?\s*\{\s*"', "".join(lines[:3])) is not None


def read(source: Source) -> Iterator[Dataset]:
    lines = (line for line in source.content_lines() if not line[1].lstrip().startswith("//"))
    first = list(islice(lines, 2))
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
    if not all(record.get(key) in (None, True, False) for key in ("directed", "multigraph")):
        raise RecordError('"directed" and "multigraph" must be true or false')
    try:
        graph = nx.node_link_graph(record, multigraph=False, edges=edges)
        graph.graph = dict(graph.graph)
    except (nx.NetworkXError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise RecordError(f"not a node-link graph: {type(error).__name__} {error}"[:200]) from None
    names = {repr(node.get("id", i)) for i, node in enumerate(record["nodes"])}
    if not len(names) == len(graph) == len(record["nodes"]):
        raise RecordError("each node must be listed once")
    if graph.number_of_edges() < len(record[edges]):
        _check_repeats(record[edges], graph.is_directed())
    structure = "nodes", edges, "graph", "directed", "multigraph"
    properties = graph.graph | {k: v for k, v in record.items() if k not in structure}
    return annotate(number, tidy(graph), properties, options)


def _check_repeats(edges: list[dict[str, Any]], directed: bool) -> None:
    """An edge may be listed from both its ends, but networkx would hide any disagreement."""
    seen: dict[tuple[str, ...], dict[str, Any]] = {}
    for edge in edges:
        data = dict(edge)
        ends = repr(data.pop("source")), repr(data.pop("target"))
        key = (*(ends if directed else sorted(ends)), repr(data.get("key")))
        if seen.setdefault(key, data) != data:
            raise RecordError(
                f"the edge {shown(' to '.join(ends))} is listed twice, with different data; "
                'for two edges, write "multigraph": true'
            )
