import random

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from structk import DataError
from structk.kernels import ShortestPath
from tests.kernels.graphs import samples
from tests.slow_kernels import graphs as slow

pytestmark = pytest.mark.filterwarnings("ignore:.*no features")


def chain(*lengths):
    return nx.Graph((i, i + 1, {"length": length}) for i, length in enumerate(lengths))


@pytest.mark.parametrize("weight", [None, "length"])
@given(graphs=samples.collections(most_nodes=7), node_label=st.sampled_from(["label", None]))
def test_matches_the_definition(graphs, weight, node_label):
    kernel = ShortestPath(weight, node_label=node_label, normalize=False)
    samples.assert_matches(kernel, slow.path_counts, graphs, counts=True)


def test_weighted_distances_in_a_larger_graph():
    rng = random.Random(0)
    graph = samples.random_graph(rng, 35, 200)
    nx.set_edge_attributes(graph, {edge: rng.randint(1, 40) for edge in graph.edges}, "length")
    kernel = ShortestPath("length", normalize=False)
    samples.assert_matches(kernel, slow.path_counts, [graph, samples.molecules(2)[0]], counts=True)


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_lengths_are_compared_to_nine_digits_in_any_unit(unit):
    others = [chain(0.3 * unit), chain(0.30000001 * unit)]
    K = ShortestPath("length", normalize=False)([chain(0.1 * unit, 0.2 * unit)], others)
    assert K.tolist() == [[4, 0]]


@pytest.mark.parametrize("length", [-1, np.nan, np.inf, 1e308, 10**400, "2", None, [1]])
def test_a_bad_length_is_refused(length):
    with pytest.raises(DataError, match=r"item 1: the 'length' of edge \(1, 2\) is"):
        ShortestPath("length")([chain(1), chain(1, length)])


def test_a_missing_length_is_refused():
    with pytest.raises(DataError, match=r"no attribute 'weight' \(it has 'length'\)"):
        ShortestPath("weight")([chain(1)])


def test_features_are_named_and_a_pair_counts_for_its_first_node():
    graph = nx.DiGraph(["ab", "bc"])
    nx.set_node_attributes(graph, {"a": "N", "b": "C", "c": "C"}, "label")
    index = ShortestPath(normalize=False)._index([graph])
    names = ["N to C at distance 1", "N to C at distance 2", "C to C at distance 1"]
    assert index.feature_names(np.arange(3)) == names
    assert index.attribute(graph, np.ones(1)).values.tolist() == [2, 1, 0]
