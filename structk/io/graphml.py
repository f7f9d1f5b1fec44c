"""GraphML, with any number of graphs in a file."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from functools import partial
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from structk.errors import DataError
from structk.io.dataset import Dataset
from structk.io.options import Options
from structk.io.properties import annotate, tidy
from structk.io.source import Entry, RecordError, Source

_NAMESPACE = "{http://graphml.graphdrawing.org/xmlns}"


def recognise(lines: list[str]) -> bool:
    return re.match(r"<(\?xml|graphml|!--|!DOCTYPE)", lines[0]) is not None and "\t" not in lines[0]


def read(source: Source) -> Iterator[Dataset]:
    source.unit = "graph"
    documents = enumerate(_documents(source), 1)
    return source.batches(
        source.parsed(documents, partial(_entry, options=source.options)), "graph"
    )


def _documents(source: Source) -> Iterator[Element]:
    """A document for each graph, since networkx reads only the first of several."""
    keys: list[Element] = []
    path: list[Element] = []
    for event, element in _events(source):
        if event == "start":
            if not element.tag.startswith("{"):
                element.tag = _NAMESPACE + element.tag
            if not path and element.tag != _NAMESPACE + "graphml":
                raise DataError(f"{source.name}: this XML is not GraphML")
            path.append(element)
            continue
        path.pop()
        if len(path) == 1:
            path[0].remove(element)
            if element.tag == _NAMESPACE + "key":
                element.attrib.setdefault("attr.name", element.get("id", ""))
                keys.append(element)
            elif element.tag == _NAMESPACE + "graph":
                document = Element(_NAMESPACE + "graphml")
                document.extend([*keys, element])
                yield document


def _events(source: Source) -> Iterator[tuple[str, Element]]:
    parser: ElementTree.XMLPullParser[Element] = ElementTree.XMLPullParser(["start", "end"])
    try:
        for first, block in source.text.blocks():
            if "<!ENTITY" in block:
                raise DataError(f"{source.name}: XML that declares entities is not read")
            parser.feed(block.lstrip() if first == 1 else block)
            yield from parser.read_events()  # type: ignore[misc]
        parser.close()
        yield from parser.read_events()  # type: ignore[misc]
    except ElementTree.ParseError as error:
        raise DataError(f"{source.name}: damaged XML: {error}") from None


def _entry(number: int, document: Element, options: Options) -> Entry:
    import networkx as nx

    element = document[-1]
    if element.find(f".//{_NAMESPACE}graph") is not None:
        raise RecordError("a graph within a graph can't be read")
    names = [node.get("id") for node in element.findall(_NAMESPACE + "node")]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about keys without a type, which are text
            graph = nx.parse_graphml(ElementTree.tostring(document, encoding="unicode"))
    except (nx.NetworkXError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as e:
        raise RecordError(f"not valid GraphML: {str(e)[:200]}") from None
    if len(names) != len(graph) or set(names) != set(graph):
        raise RecordError("each node must be declared once, with an id")
    members = {"node": graph.nodes(data=True), "edge": graph.edges(data=True)}
    for kind, entries in members.items():
        defaults = graph.graph.pop(f"{kind}_default", None)
        for *_, data in entries if isinstance(defaults, dict) else []:
            data.update(defaults | data)
    return annotate(number, tidy(graph), {"id": element.get("id"), **graph.graph}, options)
