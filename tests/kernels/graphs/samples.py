"""Graphs for the tests: generated ones, and those that other programs' matrices belong to."""

import json
import random
from pathlib import Path

import networkx as nx
import numpy as np
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from tests.slow_kernels.graphs import dot

KINDS = (nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)
NODE_IDS = [0, 1, 2, -7, "a", "b", (0, 1), 2.5, frozenset(), b"x", 10**30, "0"]
REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())


def random_graph(rng, n_nodes, n_edges, kind=nx.Graph, labels="CNO", loops=True):
    """Nodes with odd ids, a `label` and `attributes`; edges with a `label` and a `length`."""
    graph = kind()
    ids = rng.sample(NODE_IDS, n_nodes) if n_nodes <= len(NODE_IDS) else range(n_nodes)
    for node in ids:
        vector = [rng.uniform(-1, 1), rng.uniform(-1, 1)]
        graph.add_node(
            node, **({"label": rng.choice(labels), "attributes": vector} if labels else {})
        )
    for _ in range(n_edges if n_nodes else 0):
        u, v = rng.choice(ids), rng.choice(ids)
        if loops or u != v:
            graph.add_edge(u, v, label=rng.choice("ssd"), length=rng.choice([0, 0.1, 0.2, 0.3, 1]))
    return graph


def collections(kinds=KINDS, labels=("C", "CN", ("C", 1, None, (2, "x")), None), most_nodes=8):
    """Lists of graphs: empty, disconnected, unlabelled, with self-loops, of mixed kinds."""
    graphs = st.builds(
        random_graph,
        st.integers(0, 10**6).map(random.Random),
        st.sampled_from(range(most_nodes, -1, -1)),
        st.sampled_from([9, 6, 14, 25, 3, 0]),
        st.sampled_from(kinds),
        st.sampled_from(labels),
    )
    return st.lists(graphs, min_size=2, max_size=4)


def molecules(count=60, seed=0):
    """Sparse graphs, the last of which has labels that no other has."""
    rng = random.Random(seed)
    sizes = [rng.randint(6, 16) for _ in range(count)]
    labels = ["CCCNO"] * (count - 1) + ["CSP"]
    return [random_graph(rng, n, n + 3, labels=some) for n, some in zip(sizes, labels, strict=True)]


def renumbered(graph, seed=0):
    """The same graph with other ids, and its nodes and edges in another order."""
    rng = random.Random(seed)
    nodes = rng.sample(list(graph), len(graph))
    ids = {node: f"n{i}" for i, node in enumerate(nodes)}
    edges = [(ids[u], ids[v], data) for u, v, data in graph.edges(data=True)]
    copy = type(graph)()
    copy.add_nodes_from((ids[node], graph.nodes[node]) for node in nodes)
    copy.add_edges_from(rng.sample(edges, len(edges)))
    return copy


def reference_graphs():
    graphs = []
    for entry in REFERENCE["graphs"]:
        graph = nx.Graph()
        for node, (name, vector) in enumerate(
            zip(entry["labels"], entry["attributes"], strict=True)
        ):
            graph.add_node(node, label=name, attributes=vector)
        graph.add_edges_from((u, v, {"label": bond}) for u, v, bond in entry["edges"])
        graphs.append(graph)
    return graphs


def reference_cases(*names):
    return [case for case in REFERENCE["cases"] if case["kernel"] in names]


def assert_matches(kernel, definition, graphs, counts=False):
    """The whole matrix, and the block in which the first graph is a query, equal a definition.

    That is a function of two graphs, or with `counts` one that gives one graph's features.
    """
    parameters = kernel.get_params(deep=False)
    assert not parameters.pop("normalize")
    if counts:
        features = [definition(graph, **parameters) for graph in graphs]
        expected = np.array([[dot(x, y) for y in features] for x in features])
    else:
        expected = np.array([[definition(x, y, **parameters) for y in graphs] for x in graphs])
    assert_allclose(kernel(graphs), expected, rtol=1e-9, atol=1e-11)
    assert_allclose(kernel(graphs[:1], graphs[1:]), expected[:1, 1:], rtol=1e-9, atol=1e-11)
