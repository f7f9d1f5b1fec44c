"""What holds for all the graph kernels alike."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal

from structk import DataError
from structk.kernels import (
    NSPDK,
    RBF,
    EdgeHistogram,
    GraphHopper,
    Graphlet,
    RandomWalk,
    ShortestPath,
    Tanimoto,
    VertexHistogram,
    WeisfeilerLehman,
    WeisfeilerLehmanAssignment,
)
from tests.kernels.contract import Contract, assert_close, cases
from tests.kernels.graphs import samples

pytestmark = pytest.mark.filterwarnings("ignore:.*no features")

EXPLAINED = [
    VertexHistogram(),
    EdgeHistogram(),
    WeisfeilerLehman(),
    WeisfeilerLehman(2, edge_label="label", normalize=False),
    ShortestPath(),
    ShortestPath("length", node_label=None),
    GraphHopper(),
]
UNDIRECTED = [
    RandomWalk(edge_label="label"),
    RandomWalk(0.2, series="exponential", node_label=None),
    Graphlet(5),
    NSPDK(edge_label="label"),
]
KERNELS = [
    *EXPLAINED,
    *UNDIRECTED,
    WeisfeilerLehmanAssignment(),
    GraphHopper(RBF(0.5)),
    Tanimoto(ShortestPath(normalize=False)),
]
MOLECULES = samples.molecules()


class TestContract(Contract):
    case = cases(KERNELS, MOLECULES)


def counterpart(case):
    """Our kernel for another program's matrix, and what that matrix is in our terms."""
    name, given, gram = case["kernel"], case["params"], np.array(case["gram"])
    if name.startswith("random_walk"):
        labelled = name == "random_walk_labelled"
        kernel = RandomWalk(
            given["lamda"],
            series=given.get("kernel_type", "geometric"),
            max_length=given.get("p"),
            node_label="label" if labelled else None,
        )
        if labelled:  # where GraKeL counts every pair of nodes as a walk of no steps
            (equal,) = (
                c for c in samples.reference_cases("vertex_histogram") if not c["normalize"]
            )
            sizes = [len(graph) for graph in samples.reference_graphs()]
            gram += np.array(equal["gram"]) - np.outer(sizes, sizes)
        return kernel, gram
    match name:
        case "vertex_histogram":
            return VertexHistogram(), gram
        case "edge_histogram":
            return EdgeHistogram(), gram if case["normalize"] else gram / 4
        case "wl_subtree":
            return WeisfeilerLehman(**given), gram
        case "wl_subtree_edge_labels":
            return WeisfeilerLehman(**given, edge_label="label"), gram
        case "wl_optimal_assignment":
            return WeisfeilerLehmanAssignment(**given), gram
        case "shortest_path":
            return ShortestPath(node_label="label" if given["with_labels"] else None), gram
        case "graphlet_connected":
            return Graphlet(**given), gram
    linear = given["kernel_type"] == "linear"
    return GraphHopper() if linear else GraphHopper(RBF(given["kernel_type"][1])), gram


@pytest.mark.parametrize(
    "case",
    [
        case
        for case in samples.REFERENCE["cases"]
        if not (case["kernel"] == "random_walk_labelled" and case["normalize"])
    ],
    ids=lambda case: f"{case['kernel']} {case['params']} {case['normalize']}",
)
def test_matches_other_programs(case):
    kernel, gram = counterpart(case)
    kernel.set_params(normalize=case["normalize"])
    assert_allclose(kernel(samples.reference_graphs()), gram, rtol=1e-9)


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
@settings(max_examples=15)
@given(graphs=samples.collections([nx.Graph], ["CN", "C"], most_nodes=12))
def test_renumbering_nodes_changes_no_value(kernel, graphs):
    copies = [samples.renumbered(graph) for graph in graphs]
    assert_allclose(kernel(copies, graphs), kernel(graphs), rtol=1e-12, atol=1e-13)


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_empty_graphs_score_zero_on_either_side(kernel):
    empty = [nx.Graph(), nx.Graph()]
    assert_array_equal(kernel(empty), np.zeros((2, 2)))
    assert_array_equal(kernel(empty, MOLECULES[:3]), np.zeros((2, 3)))
    assert_array_equal(kernel(MOLECULES[:3], empty), np.zeros((3, 2)))


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_what_is_no_graph_is_named(kernel):
    with pytest.raises(DataError, match="item 1: expected a networkx graph, not str"):
        kernel([MOLECULES[0], "c1ccccc1"])


@pytest.mark.parametrize("kernel", UNDIRECTED, ids=repr)
def test_directed_graphs_are_refused_where_they_have_no_meaning(kernel):
    with pytest.raises(DataError, match=r"item 1: it is directed.*to_undirected"):
        kernel([MOLECULES[0], MOLECULES[1].to_directed()])


@pytest.mark.parametrize("kernel", [*EXPLAINED, VertexHistogram() + 2 * ShortestPath()], ids=repr)
@pytest.mark.parametrize("kind", samples.KINDS)
def test_the_shares_of_the_nodes_add_up_to_the_score(kernel, kind):
    known, coefficients = MOLECULES[:20], np.random.default_rng(0).normal(size=20)
    index = kernel._index(known)
    for graph in kind(MOLECULES[-1]), kind(MOLECULES[30]), kind():
        shares = index.attribute(graph, coefficients)
        assert list(shares.labels) == list(graph)
        assert_close(shares.values.sum(), kernel([graph], known)[0] @ coefficients)
        moved = kind()
        moved.add_nodes_from(reversed(list(graph.nodes(data=True))))
        moved.add_edges_from(graph.edges(data=True))
        assert_allclose(index.attribute(moved, coefficients).values[::-1], shares.values, atol=1e-9)


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        (WeisfeilerLehman, {"n_iter": -1}),
        (WeisfeilerLehmanAssignment, {"n_iter": 10**9}),
        (VertexHistogram, {"node_label": ["a"]}),
        (EdgeHistogram, {"edge_label": True}),
        (ShortestPath, {"weight": True}),
        (RandomWalk, {"decay": -0.1}),
        (RandomWalk, {"series": "harmonic"}),
        (RandomWalk, {"max_length": 10**6}),
        (Graphlet, {"k": 6}),
        (NSPDK, {"radius": 1.5}),
        (NSPDK, {"distance": 10**6}),
        (GraphHopper, {"node_kernel": "rbf"}),
        (Tanimoto, {"base": 1}),
    ],
)
def test_bad_parameters_are_refused(kind, parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        kind(**parameters)


@pytest.mark.parametrize(
    ("kernel", "make", "message"),
    [
        (ShortestPath(), lambda: nx.empty_graph(100_001), "more than 100,000 nodes"),
        (RandomWalk(), lambda: nx.empty_graph(2001), "more than 2,000 nodes"),
        (NSPDK(), lambda: nx.star_graph(1000), "1,001 nodes within radius 2"),
        (Graphlet(5), lambda: nx.star_graph(3000), "too many subgraphs"),
        (GraphHopper(), lambda: nx.path_graph(500), "too large for GraphHopper"),
    ],
)
def test_a_graph_whose_cost_explodes_is_refused(kernel, make, message):
    graph = make()
    nx.set_node_attributes(graph, 1, getattr(kernel, "node_attributes", "label"))
    with pytest.raises(DataError, match=f"item 1: .*{message}"):
        kernel([MOLECULES[0] if not isinstance(kernel, GraphHopper) else nx.Graph(), graph])


@pytest.mark.parametrize("kind", [VertexHistogram, ShortestPath])
def test_edge_labels_that_would_be_ignored_are_refused(kind):
    assert kind(edge_label=None) == kind()
    with pytest.raises(ValueError, match="ignores edge labels"):
        kind(edge_label="label")
