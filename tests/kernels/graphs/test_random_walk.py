import re

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from structk import DataError
from structk.kernels import RandomWalk
from tests.kernels.graphs import samples
from tests.slow_kernels import graphs as slow

pytestmark = pytest.mark.filterwarnings("ignore:.*no features")

UNDIRECTED = samples.collections([nx.Graph, nx.MultiGraph], most_nodes=6)
NAME = st.sampled_from(["label", None])


def growth(graphs, **labels):
    """The greatest eigenvalue of any graph's product with itself."""
    matrices = [slow.product_adjacency(graph, graph, **labels) for graph in graphs]
    return max(np.linalg.eigvalsh(A).max(initial=0) for A in matrices)


@settings(max_examples=40)
@given(graphs=UNDIRECTED, node_label=NAME, edge_label=NAME, share=st.sampled_from([0.999, 0.3, 0]))
def test_the_geometric_series_matches_up_to_its_limit(graphs, share, node_label, edge_label):
    labels = {"node_label": node_label, "edge_label": edge_label}
    kernel = RandomWalk(share / max(growth(graphs, **labels), 1), **labels, normalize=False)
    samples.assert_matches(kernel, slow.random_walk, graphs)


@given(
    graphs=UNDIRECTED,
    series=st.sampled_from([("exponential", None), ("exponential", 4), ("geometric", 0)])
    | st.tuples(st.just("geometric"), st.integers(1, 9)),
    edge_label=NAME,
    rate=st.sampled_from([0.1, 3, 40]),
)
def test_other_series_match_the_definition(graphs, series, edge_label, rate):
    decay = rate / max(growth(graphs, edge_label=edge_label), 1)
    kernel = RandomWalk(decay, series=series[0], max_length=series[1], edge_label=edge_label)
    samples.assert_matches(kernel.set_params(normalize=False), slow.random_walk, graphs)


@pytest.mark.parametrize(
    "graphs",
    [
        samples.molecules(8),
        [nx.path_graph(3), nx.cycle_graph(20), nx.star_graph(9), nx.path_graph(30)],
        [nx.complete_graph(12), nx.Graph()],
        [nx.Graph([(0, 0)])],
    ],
)
@pytest.mark.parametrize("decay", [1, 1e300])
def test_a_diverging_series_is_an_error_that_gives_the_largest_decay(graphs, decay):
    with pytest.raises(DataError, match="diverges") as caught:
        RandomWalk(decay)(graphs)
    largest = float(re.search(r"for these graphs is ([\d.]+),", str(caught.value))[1])
    assert 0.989 < largest * growth(graphs) < 1
    assert growth([graphs[caught.value.position]]) == pytest.approx(growth(graphs))
    assert np.isfinite(RandomWalk(largest)(graphs)).all()


def test_a_query_is_checked_too_and_the_limit_itself_diverges():
    with pytest.raises(DataError, match=r"item 0: .* 0\.249,"):
        RandomWalk(0.25)([nx.cycle_graph(5)], [nx.path_graph(2)])


def test_labels_that_keep_walks_apart_allow_a_larger_decay():
    clique = nx.complete_graph(5)
    nx.set_node_attributes(clique, {node: node for node in clique}, "label")
    assert_allclose(RandomWalk(0.2, normalize=False)([clique]), 5 / (1 - 0.2 * 4))


@pytest.mark.parametrize("parameters", [{"series": "exponential"}, {"max_length": 1000}])
@pytest.mark.parametrize("decay", [50, 1e308])
def test_an_overflow_is_an_error(decay, parameters):
    graph = nx.complete_graph(9)
    graph.add_node("alone")
    with pytest.raises(DataError, match="overflows; lower the decay"):
        RandomWalk(decay, **parameters)([graph])
