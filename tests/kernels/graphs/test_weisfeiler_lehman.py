import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import StratifiedKFold, cross_val_score

import structk
from structk.kernels import WeisfeilerLehman
from tests.kernels.contract import Contract, cases
from tests.kernels.graphs import samples
from tests.slow_kernels import graphs as slow

pytestmark = pytest.mark.filterwarnings("ignore:.*no features")


class TestContract(Contract):
    case = cases(
        [WeisfeilerLehman(), WeisfeilerLehman(2, edge_label="label", normalize=False)],
        samples.molecules(),
    )


@pytest.mark.parametrize("case", samples.reference_cases("wl_subtree", "wl_subtree_edge_labels"))
def test_matches_other_programs(case):
    edge_label = "label" if case["kernel"] == "wl_subtree_edge_labels" else None
    kernel = WeisfeilerLehman(**case["params"], edge_label=edge_label, normalize=case["normalize"])
    assert_allclose(kernel(samples.reference_graphs()), case["gram"], rtol=1e-9)


@pytest.mark.parametrize("node_label", ["label", None])
@pytest.mark.parametrize("edge_label", ["label", None])
@given(graphs=samples.collections(), n_iter=st.integers(0, 3))
def test_matches_the_definition(graphs, n_iter, node_label, edge_label):
    kernel = WeisfeilerLehman(n_iter, node_label=node_label, edge_label=edge_label, normalize=False)
    samples.assert_matches(kernel, slow.weisfeiler_lehman, graphs)


def test_a_hub_has_the_same_colour_in_whatever_order_its_neighbours_come():
    star = nx.star_graph(5000)
    nx.set_node_attributes(star, {node: node % 7 for node in star}, "label")
    K = WeisfeilerLehman(3, normalize=False)([star, samples.renumbered(star)])
    assert_array_equal(K, K[0, 0])


@pytest.mark.parametrize(
    ("name", "percent"), [("MUTAG", 85.09), ("PROTEINS", 74.75), ("NCI1", 84.65)]
)
def test_reaches_the_accuracy_of_other_programs(data, name, percent):
    graphs = structk.read(data / "graphs" / f"{name}.zip")
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    model = structk.SVC(kernel="precomputed", C=10)
    scores = cross_val_score(model, WeisfeilerLehman(5)(graphs.X), graphs.y, cv=folds)
    assert 100 * scores.mean() == pytest.approx(percent, abs=0.1)


@pytest.mark.parametrize(
    "parameters", [{"n_iter": -1}, {"n_iter": 10**9}, {"node_label": ["a"]}, {"edge_label": True}]
)
def test_bad_parameters_are_refused(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        WeisfeilerLehman(**parameters)
