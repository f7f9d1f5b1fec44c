import random

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.optimize import linear_sum_assignment
from sklearn.model_selection import StratifiedKFold, cross_val_score

import structk
from structk.kernels import ShortestPath, WeisfeilerLehman, WeisfeilerLehmanAssignment
from tests.kernels.graphs import samples
from tests.slow_kernels import graphs as slow

pytestmark = pytest.mark.filterwarnings("ignore:.*no features")

NAME = st.sampled_from(["label", None])


@pytest.mark.parametrize(
    ("kind", "definition"),
    [(WeisfeilerLehman, slow.weisfeiler_lehman), (WeisfeilerLehmanAssignment, slow.assignment)],
)
@given(graphs=samples.collections(), n_iter=st.integers(0, 3), node_label=NAME, edge_label=NAME)
def test_matches_the_definition(kind, definition, graphs, n_iter, node_label, edge_label):
    kernel = kind(n_iter, node_label=node_label, edge_label=edge_label, normalize=False)
    samples.assert_matches(kernel, definition, graphs)


def test_the_assignment_kernel_is_the_best_matching_of_nodes():
    x, y = samples.molecules(3)[:2]
    rounds = [slow.colours(graph, 3) for graph in (x, y)]
    scores = np.array(
        [[sum(a[u] == b[v] for a, b in zip(*rounds, strict=True)) for v in y] for u in x]
    )
    best = scores[linear_sum_assignment(scores, maximize=True)].sum()
    assert WeisfeilerLehmanAssignment(3, normalize=False)([x], [y])[0, 0] == best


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


def names(kernel, graphs):
    index = kernel._index(graphs)
    return index.feature_names(np.arange(index.features().matrix.shape[1]))


def test_a_colour_is_named_by_its_neighbourhood():
    acid = nx.Graph()
    acid.add_edges_from([(0, 1), (1, 3)], label="single")
    acid.add_edge(1, 2, label="double")
    nx.set_node_attributes(acid, dict(enumerate("NCOO")), "label")
    assert {"radius 0: N", "radius 1: C(N, O, O)", "radius 3: N(C(O, O))"} < set(
        names(WeisfeilerLehman(3), [acid])
    )
    assert "radius 2: N([single] C([double] O, [single] O))" in names(
        WeisfeilerLehman(2, edge_label="label"), [acid]
    )
    assert "radius 1: *(9 x *)" in names(WeisfeilerLehman(1), [nx.star_graph(9)])
    assert "radius 2: *(*(*))" in names(WeisfeilerLehman(2), [nx.cycle_graph(5, nx.DiGraph)])


def test_names_are_short_and_distinct():
    found = names(WeisfeilerLehman(12), [*samples.molecules(10), nx.complete_graph(30)])
    assert len(set(found)) == len(found)
    assert max(map(len, found)) < 320


@pytest.mark.parametrize(
    ("kernel", "feature"),
    [(WeisfeilerLehman(1), "radius 1: N(C, O, O)"), (ShortestPath(), "O to O at distance 2")],
)
def test_a_planted_group_is_found(kernel, feature):
    # Every graph gets an N and two Os. Only in class 1 are they joined as a nitro group.
    rng, graphs, y = random.Random(0), [], np.arange(120) % 2
    for planted in y:
        graph = nx.random_labeled_tree(14, seed=rng)
        nx.set_node_attributes(graph, "C", "label")
        graph.add_nodes_from((node, {"label": node[0]}) for node in ["N", "O1", "O2"])
        a, b, c = rng.sample(range(14), 3)
        graph.add_edges_from(
            [("N", a), ("O1", "N"), ("O2", "N" if planted else rng.choice([b, c]))]
        )
        graphs.append(graph)
    model = structk.SVC(kernel=kernel, C=10).fit(graphs, y)
    index, weights = kernel._index([graphs[i] for i in model.support_]), model.dual_coef_[0]
    assert feature in dict(index.top_features(weights, 3))
    shares = index.attribute(graphs[1], weights)
    assert shares.labels[np.argmax(shares.values)] in {"N", "O1", "O2"}
