import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from structk import DataError
from structk.kernels import WeisfeilerLehman
from tests.kernels.graphs import samples

KERNEL = WeisfeilerLehman(2, edge_label="label", normalize=False)


def pair(first, second, **edge):
    graph = nx.Graph()
    graph.add_nodes_from([("a", first), ("b", second)])
    graph.add_edge("a", "b", **edge)
    return graph


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("CCO", "expected a networkx graph, not str"),
        (None, "expected a networkx graph, not NoneType"),
        (
            pair({"atom": 6, "q": 0}, {}),
            r"node 'a' has no attribute 'label' \(it has 'atom', 'q'\)",
        ),
        (pair({"label": 6}, {}), r"node 'b' has no attribute 'label' \(it has none\)"),
        (pair({}, {}, bond=1), r"edge \('a', 'b'\) has no .*'bond'.*None does without"),
        (pair({"label": [6]}, {"label": 6}), "the label of node 'a' is a list"),
        (pair({"label": 6}, {"label": np.nan}), "node 'b': NaN can't be a label"),
    ],
)
def test_a_bad_item_is_named(item, message):
    with pytest.raises(DataError, match=f"item 1: {message}"):
        KERNEL([nx.path_graph(2), item])


@pytest.mark.parametrize(
    ("X", "message"), [(nx.path_graph(3), r"write \[item\]"), (np.eye(3), "from_numpy_array")]
)
def test_one_graph_is_not_a_collection(X, message):
    with pytest.raises(DataError, match=message):
        KERNEL(X)


@pytest.mark.parametrize("kind", samples.KINDS)
def test_a_view_is_read_as_its_copy(kind):
    graph = kind(samples.molecules(2)[0])
    views = [graph.subgraph(list(graph)[1:]), graph.to_undirected(as_view=True)]
    views.append(graph.reverse(copy=False) if graph.is_directed() else nx.freeze(graph))
    assert_array_equal(KERNEL(views), KERNEL([view.copy() for view in views]))


def test_node_ids_that_are_equal_are_one_node():
    graph = nx.empty_graph(3)
    graph.add_edges_from([(np.int64(0), 1.0), (True, np.int32(2))])
    assert_array_equal(KERNEL([graph]), KERNEL([nx.path_graph(3)]))


def test_an_empty_graph_scores_zero_with_a_warning():
    with pytest.warns(UserWarning, match="item 0"):
        K = WeisfeilerLehman()([nx.Graph(), nx.empty_graph(1)])
    assert K.round(12).tolist() == [[0, 0], [0, 1]]


@pytest.mark.parametrize(
    "ids",
    [
        [3, 1, 2, 0],
        [-1, 5, -3, 2],
        [0, 1, 2, 1000],
        [2**63 - 1, 2**63 - 2, 2**63 - 4, 2**63 - 3],
        [-(2**63), 2**63 - 1, 0, 1],
        [0, 1, 2, 2**64],
        [0, 1, 2, "3"],
    ],
)
def test_whole_numbers_as_ids_need_not_be_small_or_in_order(ids):
    graph = nx.Graph([(0, 1), (1, 2), (2, 3), (1, 3)])
    nx.set_node_attributes(graph, dict(enumerate("CNOS")), "label")
    K = KERNEL([nx.relabel_nodes(graph, dict(enumerate(ids))), samples.renumbered(graph)])
    assert_array_equal(K, 12)
