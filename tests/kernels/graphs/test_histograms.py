import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from structk.kernels import EdgeHistogram, VertexHistogram
from tests.kernels.graphs import samples
from tests.slow_kernels import graphs as slow

pytestmark = pytest.mark.filterwarnings("ignore:.*no features")


@given(graphs=samples.collections(), name=st.sampled_from(["label", None]))
def test_match_their_definitions(graphs, name):
    samples.assert_matches(VertexHistogram(name, normalize=False), slow.vertex_histogram, graphs)
    samples.assert_matches(EdgeHistogram(name, normalize=False), slow.edge_histogram, graphs)


def test_features_are_named_and_an_edge_is_shared_by_its_ends():
    graph = nx.Graph([("a", "b", {"label": "double"}), ("b", "c", {"label": "single"})])
    graph.add_edge("c", "c", label="single")
    nx.set_node_attributes(graph, {"a": "O", "b": "C", "c": "C"}, "label")
    nodes, edges = (k(normalize=False)._index([graph]) for k in (VertexHistogram, EdgeHistogram))
    assert nodes.top_features(np.ones(1), 5) == [("node C", 2), ("node O", 1)]
    assert edges.top_features(np.ones(1), 5) == [("edge single", 2), ("edge double", 1)]
    assert edges.attribute(graph, np.ones(1)).values.tolist() == [0.5, 1.5, 3]
