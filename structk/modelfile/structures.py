"""Other libraries' trees, graphs, sequences and tables as flat lists, and back.

Each comes back as the object it was, since a user's own function may be given it.
"""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

_TREE_CLASSES = ("ImmutableTree", "ParentedTree", "Tree")
_GRAPH_CLASSES = ("MultiDiGraph", "MultiGraph", "DiGraph", "Graph")
_WORD = -1  # in place of a count of children


def flatten(value: Any) -> tuple[str, list[Any]] | None:
    """The tag and fields of a foreign object, or None if it is of no kind known here."""
    if kind := _class_among(value, "networkx", _GRAPH_CLASSES):
        return "graph", [kind, *_flatten_graph(value)]
    if kind := _class_among(value, "nltk.tree", _TREE_CLASSES):
        return "tree", [kind, *_flatten_tree(value)]
    if _class_among(value, "Bio.Seq", ["Seq", "MutableSeq"]):
        return "seq", [str(value)]
    if _class_among(value, "Bio.SeqRecord", ["SeqRecord"]):
        return "seqrecord", [str(value.seq), value.id, value.name, value.description]
    if _class_among(value, "pandas", ["DataFrame"]):
        return "frame", [list(value.columns), [column.to_numpy() for _, column in value.items()]]
    return None


def _class_among(value: Any, module: str, names: Sequence[str]) -> str | None:
    # A library that hasn't been imported can't have made the value.
    if library := sys.modules.get(module):
        return next((name for name in names if isinstance(value, getattr(library, name))), None)
    return None


def _flatten_tree(tree: Any) -> tuple[list[Any], list[int]]:
    """Labels and counts of children, in preorder."""
    from nltk.tree import Tree

    labels, counts, waiting = [], [], [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Tree):
            labels.append(node.label())
            counts.append(len(node))
            waiting.extend(list.__reversed__(node))
        else:
            labels.append(node)
            counts.append(_WORD)
    return labels, counts


def build_tree(kind: str, labels: list[Any], counts: list[int]) -> Any:
    if kind not in _TREE_CLASSES:
        raise ValueError("a tree is of no known kind")
    from nltk import tree

    make = getattr(tree, kind)
    built: list[Any] = []
    for label, count in zip(reversed(labels), reversed(counts), strict=True):
        if not _WORD <= count <= len(built):
            raise ValueError("a tree's counts of children don't add up")
        built.append(label if count == _WORD else make(label, [built.pop() for _ in range(count)]))
    if len(built) != 1 or counts[0] == _WORD:
        raise ValueError("a tree doesn't have one root")
    return built[0]


def _flatten_graph(graph: Any) -> list[Any]:
    position = {node: i for i, node in enumerate(graph)}
    multi = graph.is_multigraph()
    edges = list(iter(graph.edges(keys=True, data=True) if multi else graph.edges(data=True)))
    return [
        graph.graph,
        list(position),
        _columns([attributes for _, attributes in graph.nodes(data=True)]),
        [position[edge[0]] for edge in edges],
        [position[edge[1]] for edge in edges],
        [edge[2] for edge in edges] if multi else None,
        _columns([edge[-1] for edge in edges]),
    ]


def _columns(rows: list[Mapping[Any, Any]]) -> list[Any]:
    """For each attribute its name, the positions that have it (None for all) and its values."""
    columns = []
    for name in {name: None for row in rows for name in row}:
        values = [row[name] for row in rows if name in row]
        where = None if len(values) == len(rows) else [i for i, r in enumerate(rows) if name in r]
        columns.append([name, where, values])
    return columns


def build_graph(
    kind: str,
    attributes: dict[Any, Any],
    nodes: list[Any],
    node_columns: list[Any],
    sources: list[int],
    targets: list[int],
    keys: list[Any] | None,
    edge_columns: list[Any],
) -> Any:
    if kind not in _GRAPH_CLASSES or kind.startswith("Multi") == (keys is None):
        raise ValueError("a graph is of no known kind")
    import networkx

    graph = getattr(networkx, kind)()
    graph.graph.update(attributes)
    graph.add_nodes_from(nodes)
    if len(graph) != len(nodes):
        raise ValueError("a graph has a node twice")
    _fill([row for _, row in graph.nodes(data=True)], node_columns)
    rows: list[dict[Any, Any]] = [{} for _ in sources]
    _fill(rows, edge_columns)
    ends = _take(nodes, sources), _take(nodes, targets)
    graph.add_edges_from(zip(*ends, *([] if keys is None else [keys]), rows, strict=True))
    return graph


def _fill(rows: list[dict[Any, Any]], columns: list[Any]) -> None:
    for name, where, values in columns:
        for row, value in zip(rows if where is None else _take(rows, where), values, strict=True):
            row[name] = value


def _take(values: list[Any], positions: list[int]) -> list[Any]:
    if positions and not 0 <= min(positions) <= max(positions) < len(values):
        raise ValueError("a graph refers to a node or an edge that it lacks")
    return [values[i] for i in positions]


def build_seq(letters: str) -> Any:
    """Biopython's Seq or, where that isn't installed, the letters, which kernels read alike."""
    if not isinstance(letters, str):
        raise ValueError("a sequence isn't text")
    if find_spec("Bio") is None:
        return letters
    from Bio.Seq import Seq

    return Seq(letters)


def build_seqrecord(letters: str, identifier: str, name: str, description: str) -> Any:
    sequence = build_seq(letters)
    if isinstance(sequence, str):
        return sequence
    from Bio.SeqRecord import SeqRecord

    return SeqRecord(sequence, identifier, name, description)


def build_frame(names: list[Any], columns: list[Any]) -> Any:
    import pandas

    return pandas.DataFrame(dict(enumerate(columns))).set_axis(names, axis="columns")
