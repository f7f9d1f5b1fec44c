from math import comb

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_array_equal

from structk import DataError
from structk.kernels import Graphlet
from tests.kernels.graphs import samples
from tests.slow_kernels import graphs as slow

pytestmark = pytest.mark.filterwarnings("ignore:.*no features")


@pytest.mark.parametrize("k", [3, 4, 5])
@settings(max_examples=25)
@given(graphs=samples.collections([nx.Graph]))
def test_matches_the_definition(graphs, k):
    samples.assert_matches(Graphlet(k, normalize=False), slow.graphlet_counts, graphs, counts=True)


@pytest.mark.parametrize(("k", "n_shapes"), [(3, 2), (4, 6), (5, 21)])
def test_each_connected_shape_is_one_feature_and_is_named_by_its_edges(k, n_shapes):
    shapes = [g for g in nx.graph_atlas_g()[:53] if len(g) == k and nx.is_connected(g)]
    assert_array_equal(Graphlet(k, normalize=False)(shapes), np.eye(n_shapes))
    index = Graphlet(k)._index(shapes)
    for shape, name in zip(
        shapes, index.feature_names(index.features().matrix.indices), strict=True
    ):
        assert nx.is_isomorphic(shape, nx.Graph(edge.split("-") for edge in name.split()[1:]))


def test_counts_pass_32_bits():
    K = Graphlet(4, normalize=False)([nx.star_graph(3000)], [nx.star_graph(3)])
    assert K[0, 0] == comb(3000, 3) > 2**32


def test_a_multigraph_is_refused():
    with pytest.raises(DataError, match="item 0: it is a multigraph"):
        Graphlet()([nx.path_graph(5, nx.MultiGraph)])
