"""Classifies generated graphs by their nodes' measurements, which need standardising first."""

import networkx as nx
import numpy as np
from sklearn.preprocessing import StandardScaler

from structk import SVC
from structk.kernels import GraphHopper

rng = np.random.default_rng(0)


def make_graph(kind: int) -> nx.Graph:
    """A tree whose hubs are charged one way or the other. Its large masses mean nothing."""
    graph = nx.random_labeled_tree(20, seed=rng)
    for node, degree in graph.degree:
        charge = (degree - 2) * (1 if kind else -1) + rng.normal()
        graph.nodes[node]["attributes"] = [charge, rng.normal(5000, 1000)]
    return graph


def standardised(graph: nx.Graph, scaler: StandardScaler) -> nx.Graph:
    rows = scaler.transform([vector for _, vector in graph.nodes(data="attributes")])
    copy = graph.copy()
    nx.set_node_attributes(copy, dict(zip(graph, rows, strict=True)), "attributes")
    return copy


y = np.arange(300) % 2
raw = [make_graph(kind) for kind in y]
# The means and scales come from the training graphs alone.
scaler = StandardScaler().fit([v for graph in raw[:200] for _, v in graph.nodes(data="attributes")])

for name, X in {"raw": raw, "standardised": [standardised(g, scaler) for g in raw]}.items():
    model = SVC(kernel=GraphHopper(), C=10).fit(X[:200], y[:200])
    print(f"{name} attributes: {model.score(X[200:], y[200:]):.0%} right")
