import random

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from structk.kernels import NSPDK
from tests.kernels.graphs import samples
from tests.slow_kernels import graphs as slow

pytestmark = pytest.mark.filterwarnings("ignore:.*no features")

NAME = st.sampled_from(["label", None])


@given(
    graphs=samples.collections([nx.Graph, nx.MultiGraph]),
    radius=st.integers(0, 3),
    distance=st.integers(0, 4),
    node_label=NAME,
    edge_label=NAME,
)
def test_matches_the_definition(graphs, radius, distance, node_label, edge_label):
    kernel = NSPDK(radius, distance=distance, node_label=node_label, edge_label=edge_label)
    kernel.set_params(normalize=False)
    samples.assert_matches(kernel, slow.neighbourhood_pairs, graphs, counts=True)


def test_matches_the_definition_on_large_graphs_that_differ_by_one_edge():
    graph = samples.random_graph(random.Random(0), 60, 130, labels="CN")
    other = samples.renumbered(graph)
    other.remove_edge(*next(iter(other.edges)))
    kernel = NSPDK(3, distance=2, edge_label="label", normalize=False)
    samples.assert_matches(kernel, slow.neighbourhood_pairs, [graph, other], counts=True)


def test_a_case_worked_by_hand():
    # Radius 0 gives 1 at each distance. At radius 1 the path has two ends and a middle that is
    # like every node of the ring: a cosine of 1 / sqrt(5) at distance 0, and none at distance 1.
    K = NSPDK(1, distance=1, normalize=False)([nx.path_graph(3)], [nx.cycle_graph(6)])
    assert K[0, 0] == pytest.approx(2 + 5**-0.5)
