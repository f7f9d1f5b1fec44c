import json

import networkx as nx
import pytest

from structk import DataError

GRAPHML = """<?xml version="1.0" encoding="UTF-8"?>
<graphml>
<key id="l" for="node" attr.name="label" attr.type="string"><default>C</default></key>
<key id="a" for="node" attr.name="attributes" attr.type="string"/>
<key id="c" for="graph" attr.name="class" attr.type="int"/>
<graph id="g1" edgedefault="undirected"><data key="c">1</data>
<node id="x"><data key="l">é</data><data key="a">1.5, 2</data></node><node id="y"/>
<edge source="x" target="y"/></graph>
<graph id="g2" edgedefault="directed"><data key="c">0</data><node id="z"/></graph>
</graphml>
"""
NODE_LINK = {"nodes": [{"id": 0}, {"id": 1}], "links": [{"source": 0, "target": 1}], "label": "a"}


def example(kind):
    graph = kind(label="toxic", name="one")
    graph.add_nodes_from([("a", {"label": "C"}), ("b", {"label": "N"}), ("c", {"label": "C"})])
    graph.add_edges_from([("a", "b", {"weight": 0.5}), ("b", "a", {"weight": 2.5})])
    return graph


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
@pytest.mark.parametrize(
    "save",
    [
        lambda graph: "\n".join(nx.generate_graphml(graph)),
        lambda graph: json.dumps(nx.node_link_data(graph, edges="edges")),
        lambda graph: json.dumps(nx.node_link_data(graph, edges="links"), indent=1),
        lambda graph: json.dumps([nx.node_link_data(graph, edges="links")]),
    ],
)
def test_what_networkx_wrote_comes_back(parse, save, kind):
    graph = example(kind)
    data = parse(save(graph))
    (back,) = data.X
    assert (type(back), data.y.tolist()) == (kind, ["toxic"])
    assert dict(back.nodes(data=True)) == dict(graph.nodes(data=True))
    assert list(back.edges(data="weight")) == list(graph.edges(data="weight"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_graphml_with_several_graphs_and_defaults(parse, encoding):
    data = parse(GRAPHML.encode(encoding))
    assert (data.y.tolist(), data.ids) == ([1, 0], ["g1", "g2"])
    assert dict(data.X[0].nodes(data="label")) == {"x": "é", "y": "C"}
    assert data.X[0].nodes["x"]["attributes"].tolist() == [1.5, 2]
    assert data.X[1].is_directed()


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("</graphml>", "", "damaged XML"),
        ("<graphml>", '<!DOCTYPE g [<!ENTITY a "b">]><graphml>', "declares entities"),
        ('target="y"', 'target="w"', "graph 1: each node must be declared"),
        ('key="c">0', 'key="c">no', "graph 2: not valid GraphML"),
        ('<node id="z"/>', '<node id="z"><graph/></node>', "graph within a graph"),
        ("graphml>", "svg>", "not GraphML"),
    ],
)
def test_bad_graphml(parse, old, new, problem):
    with pytest.raises(DataError, match=problem):
        parse(GRAPHML.replace(old, new))


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('{"nodes": [', "damaged JSON"),
        ('{"nodes": ' + "[" * 100_000, "nested too deeply"),
        ('{"text": "hello"}', 'needs "nodes"'),
        (json.dumps(NODE_LINK | {"nodes": [{"id": 0}]}), "listed once"),
        (json.dumps(NODE_LINK | {"links": [{"source": 0}]}), "not a node-link graph"),
        (json.dumps(NODE_LINK | {"label": [1]}), "text or a finite number"),
        (json.dumps(NODE_LINK | {"label": 1}), "a number as its label, unlike others"),
    ],
    ids=range(7),
)
def test_bad_json_lines(parse, line, problem):
    text = "\n".join([json.dumps(NODE_LINK), line, json.dumps(NODE_LINK)])
    with pytest.raises(DataError, match=f"line 2: .*{problem}"):
        parse(text)
    with pytest.warns(UserWarning, match="1 bad record, at line 2"):
        assert parse(text, errors="skip").y.tolist() == ["a", "a"]


def test_a_line_above_json_does_not_make_it_a_table(parse):
    assert parse("// exported\n" + json.dumps(NODE_LINK))._kind == "graph"
    with pytest.raises(DataError, match="line 1: damaged JSON"):
        parse("Our graphs\n" + json.dumps(NODE_LINK))


def test_an_edge_listed_twice_must_agree_with_itself(parse):
    def listed(*labels, **flags):
        edges = [{"source": i, "target": 1 - i, "label": label} for i, label in enumerate(labels)]
        return parse(json.dumps({"nodes": [{"id": 0}, {"id": 1}], "edges": edges, **flags})).X[0]

    assert list(listed("a", "a").edges(data="label")) == [(0, 1, "a")]
    assert listed("a", "b", directed=True).size() == listed("a", "b", multigraph=True).size() == 2
    with pytest.raises(DataError, match="listed twice"):
        listed("a", "b")
    with pytest.raises(DataError, match="true or false"):
        listed("a", directed="false")
