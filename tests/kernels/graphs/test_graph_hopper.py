import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import StandardScaler

import structk
from structk import DataError
from structk.kernels import RBF, GraphHopper, Linear, Sigmoid, Spectrum
from structk.kernels.graphs.attributes import apply_scaling, learn_scaling, node_vectors
from tests.kernels.contract import assert_close
from tests.kernels.graphs import samples
from tests.slow_kernels import graphs as slow

pytestmark = pytest.mark.filterwarnings("ignore:.*no features")


def chain(*values):
    graph = nx.path_graph("abcdefg"[: len(values)])
    nx.set_node_attributes(graph, dict(zip(graph, values, strict=True)), "attributes")
    return graph


@pytest.mark.parametrize(
    ("node_kernel", "on_nodes"),
    [(Linear(), np.dot), (RBF(0.7), lambda a, b: np.exp(-0.7 * np.sum(np.subtract(a, b) ** 2)))],
)
@settings(max_examples=30)
@given(graphs=samples.collections(labels=["C"], most_nodes=6))
def test_matches_the_definition(graphs, node_kernel, on_nodes):
    kernel = GraphHopper(node_kernel, normalize=False)
    samples.assert_matches(kernel, lambda x, y, **_: slow.graph_hopper(x, y, on_nodes), graphs)


def test_explicit_features_agree_with_the_sum_over_thousands_of_nodes():
    graphs = samples.molecules(250)
    assert_close(GraphHopper(1.0 * Linear())(graphs), GraphHopper()(graphs))


def test_nodes_may_hold_lone_numbers_or_whatever_the_node_kernel_takes():
    expected = GraphHopper()([chain([1, 0], [0, 1]), chain([1, 0], [1, 0], [0, 1])])
    assert_allclose(
        GraphHopper(Spectrum(2))([chain("ab", "cd"), chain("ab", "ab", "cd")]), expected
    )
    assert GraphHopper(normalize=False)([chain(2)], [chain([3])])[0, 0] == 6


def test_is_positive_semi_definite_only_if_the_node_kernel_is():
    assert GraphHopper(RBF()).is_psd
    assert not GraphHopper(Sigmoid()).is_psd


@pytest.mark.parametrize("kernel", [GraphHopper(), GraphHopper(RBF())], ids=repr)
@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (nx.path_graph(2), "node 0 has no attribute 'attributes'"),
        (chain([1, 2], [1, 2, 3]), "node 'b': it has 3 values, but others have 2"),
        (chain([1, 2], [1, np.nan], [1, 2]), "node 'b': it contains NaN"),
        (chain("1, 2"), "node 'a': expected a vector of numbers"),
        (chain([1, [2]]), "node 'a': expected a vector of numbers"),
        (chain([]), "node 'a': expected a vector of numbers"),
    ],
)
def test_bad_attributes_are_named(kernel, graph, message):
    with pytest.raises(DataError, match=f"item 2: .*{message}"):
        kernel([chain([0, 1]), nx.Graph(), graph])
    with pytest.raises(DataError, match=f"item 0: .*{message}"):
        kernel([graph], [chain([0, 1])])


@pytest.mark.parametrize("kernel", [GraphHopper(), GraphHopper(RBF())], ids=repr)
def test_queries_must_be_as_wide_as_the_indexed_graphs(kernel):
    with pytest.raises(DataError, match="it has 1 values, but others have 2"):
        kernel([chain([1])], [chain([0, 1])])


def test_scaling_is_scikit_learns_and_leaves_the_graphs_alone():
    graphs = [chain([1, 0.1, 0], [2, 0.1, 0]), nx.Graph(), chain([7, 0.1, 0])]
    before = node_vectors(graphs, "attributes")
    scaled = node_vectors(apply_scaling(graphs, *learn_scaling(graphs)), "attributes")
    assert_allclose(scaled, StandardScaler().fit_transform(before), atol=1e-12)
    assert_array_equal(node_vectors(graphs, "attributes"), before)


def test_standardising_nearly_doubles_the_accuracy_on_enzymes(data):
    enzymes = structk.read(data / "graphs" / "ENZYMES.zip")
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    model = structk.SVC(kernel="precomputed", C=1)
    raw, standardised = (
        100 * cross_val_score(model, GraphHopper()(graphs), enzymes.y, cv=folds).mean()
        for graphs in (enzymes.X, apply_scaling(enzymes.X, *learn_scaling(enzymes.X)))
    )
    assert (raw, standardised) == pytest.approx((27, 49), abs=0.5)
