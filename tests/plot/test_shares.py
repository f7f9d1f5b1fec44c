from itertools import combinations

import networkx as nx
import nltk
import numpy as np
import pytest
from numpy.testing import assert_allclose

from structk import SVC, datasets, plot
from structk.brackets import flatten
from structk.explain import Attribution, attribute, top_features
from structk.kernels import (
    Convolution,
    Delta,
    Field,
    Spectrum,
    SubsetTree,
    WeisfeilerLehman,
    Windows,
)
from structk.plot.canvas import FittedText
from tests.plot.drawn import texts


def made_up(item, labels, values, kernel=None):
    return Attribution(np.array(values, dtype=float), labels, 0.0, sum(values), item, kernel)


def parts(ax):
    return [text for text in ax.get_children() if isinstance(text, FittedText)]


def assert_legible(ax):
    ax.figure.draw_without_rendering()
    assert min(text.get_fontsize() for text in parts(ax)) >= 6
    boxes = [text.get_window_extent().padded(-0.5) for text in parts(ax)]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(ax.bbox.contains(*box.min) and ax.bbox.contains(*box.max) for box in boxes)


def test_a_letter_stands_at_its_position_as_high_as_its_share(ax):
    model = SVC(Spectrum(2, alphabet="dna")).fit(["GAGA", "CTCT"], [1, 0])
    assert plot.attribution(model, "gaNCT", ax=ax) is ax
    values = attribute(model, "gaNCT").values
    boxes = np.array([path.get_extents().extents for path in ax.collections[0].get_paths()])
    assert_allclose((boxes[:, 0] + boxes[:, 2]) / 2, [1, 2, 3, 4, 5])
    assert_allclose(boxes[:, [1, 3]], np.sort([(0, value) for value in values]), atol=1e-12)
    assert np.sign(values).tolist() == [1, 1, 0, -1, -1]
    assert len(np.unique(ax.collections[0].get_facecolor(), axis=0)) == 5


@pytest.mark.parametrize(
    ("item", "is_logo"),
    [("ACGU", True), ("MKVLAAGIVGLLLAQWERTYH", True), ("HELLO", False), (["a", "cat"], False)],
)
def test_only_dna_and_proteins_are_logos(item, is_logo, ax):
    plot.attribution(made_up(item, list(item), [1] * len(item)), ax=ax)
    assert [text.get_text() for text in parts(ax)] == ([] if is_logo else list(item))


def test_a_long_sequence_is_shown_at_its_peak_or_where_asked():
    values = np.zeros(300_000)
    values[200_000:200_010], values[7] = -1, 0.5
    shares = made_up("ACG" * 100_000, list("ACG" * 100_000), values)
    ax = plot.attribution(shares)
    assert ax.get_xlim()[0] < 199_980 < 200_030 < ax.get_xlim()[1]
    assert len(ax.collections[0].get_paths()) == 80
    above, below = (c.get_paths()[0].vertices[:, 1] for c in ax.child_axes[0].collections)
    assert (above.max(), below.min(), len(above) < 5000) == (0.5, -1, True)
    assert "positions 5 to 10 of 300,000" in texts(plot.attribution(shares, span=(5, 10)))
    assert plot.attribution(shares, span=(1, 10**6)).get_xlim() == (0.4, 300_000.6)


@pytest.mark.parametrize("split", [str, str.split])
def test_text_is_wrapped(split):
    item = split("a fairly ordinary sentence, with WWW in it " * 3)
    assert_legible(plot.attribution(made_up(item, list(item), np.sin(range(len(item))))))


@pytest.mark.parametrize("form", [str, nltk.Tree.fromstring])
def test_a_tree_is_red_for_the_target_and_blue_against(form):
    model = SVC(SubsetTree()).fit(["(S (A a))", "(S (B b))"], ["x", "y"])
    ax = plot.attribution(model, form("(S (A a) (B b))"), target="x")
    nodes = {text.get_text(): text for text in parts(ax)}
    red, _, blue, _ = np.transpose([nodes[n].get_bbox_patch().get_facecolor() for n in "AB"])
    assert np.sign(red - blue).tolist() == [1, -1]
    (xs, ys), (xa, ya), (xb, yb) = (nodes[n].get_position() for n in "SAB")
    assert xa < xs < xb
    assert ys < ya == yb


def test_the_largest_bundled_question_is_legible():
    tree = max(datasets.load("questions").X, key=len)
    labels = flatten(tree)[0]
    ax = plot.attribution(made_up(tree, labels, np.ones(len(labels)), SubsetTree()))
    assert [text.get_text() for text in parts(ax)] == labels
    assert_legible(ax)


@pytest.mark.parametrize(
    "tree",
    ["(A " * 20_000 + "(here it)" + ")" * 20_000, f"(A {'(B b) ' * 9000}(here it) (B b))"],
    ids=["deep", "wide"],
)
def test_a_big_tree_is_shown_around_its_largest_share(tree):
    labels = flatten(tree)[0]
    shares = made_up(tree, labels, [-float(label == "here") for label in labels], SubsetTree())
    ax = plot.attribution(shares)
    assert {"here", "it"} <= {text.get_text() for text in parts(ax)}
    assert ax.get_xlabel().startswith(f"{len(parts(ax))} of {len(labels):,} nodes")
    assert_legible(ax)


def test_a_graph_in_a_record_shows_the_labels_that_its_kernel_reads(ax):
    graphs = [nx.path_graph("pqr"), nx.path_graph("pqr")]
    for graph, atoms in zip(graphs, ["CCN", "CCO"], strict=True):
        nx.set_node_attributes(graph, dict(zip("pqr", atoms, strict=True)), "atom")
    records = [{"g": graph} for graph in graphs]
    model = SVC(2 * Field("g", WeisfeilerLehman(0, node_label="atom"))).fit(records, [1, 0])
    plot.attribution(model, records[0], pos={"p": (0, 0), "q": (5, 0), "r": (5, 5)}, ax=ax)
    placed = [(text.get_text(), text.get_position()) for text in parts(ax)]
    assert placed == [("C", (0, 0)), ("C", (1, 0)), ("N", (1, 1))]
    red, _, blue, _ = ax.collections[-1].get_facecolor().T
    assert (red - blue).argmax() == 2


@pytest.mark.parametrize(
    "graph",
    [
        nx.empty_graph(1),
        nx.disjoint_union_all([nx.cycle_graph(6), nx.star_graph(5), nx.empty_graph(3)]),
        nx.MultiDiGraph([(0, 1), (0, 1), (1, 0), (1, 1)]),
        nx.grid_2d_graph(3, 4),
    ],
)
def test_graphs_of_every_kind_are_legible(graph):
    ax = plot.attribution(made_up(graph, list(graph), np.zeros(len(graph)), WeisfeilerLehman()))
    assert [text.get_text() for text in parts(ax)] == list(map(str, graph))
    assert_legible(ax)


def test_a_big_graph_is_shown_around_its_largest_share(ax):
    graph = nx.cycle_graph(20_000)
    shares = made_up(graph, list(graph), np.arange(20_000) == 777, WeisfeilerLehman())
    plot.attribution(shares, max_nodes=5, ax=ax)
    assert [text.get_text() for text in parts(ax)] == ["775", "776", "777", "778", "779"]


def test_features_and_the_parts_of_a_convolution_are_bars(ax):
    model = SVC(Spectrum(1, normalize=False), C=np.inf).fit(["aa", "bb"], ["yes", "no"])
    plot.features(top_features(model), ax=ax)
    assert [bar.get_width() for bar in ax.patches] == [0.5, -0.5]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["a", "b"]
    model = SVC(Convolution(Windows([1]), [Delta()])).fit(["aa", "bb"], [1, 0])
    assert [np.sign(bar.get_width()) for bar in plot.attribution(model, "ba").patches] == [1, -1]


def test_an_empty_item_has_only_its_score(ax):
    assert "score +0, of which the intercept is +0" in texts(plot.attribution(made_up("", [], [])))


SHARES = made_up("ACGT", list("ACGT"), [1, 2, 3, 4])
PAIR = made_up(nx.path_graph(2), [0, 1], [1, 2], WeisfeilerLehman())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot.attribution(SVC()), "a model and one item"),
        (lambda: plot.attribution(SHARES, target=1), "alone"),
        (lambda: plot.attribution(SHARES, span=(0, 2)), "from 1 to 4"),
        (lambda: plot.attribution(SHARES, span=3), "first, last"),
        (lambda: plot.attribution(SHARES, pos={}), "pos is for a graph"),
        (lambda: plot.attribution(PAIR, pos={0: (0, 0)}), "every node"),
        (lambda: plot.attribution(made_up("A", ["A"], [np.nan])), "finite"),
        (lambda: plot.features(SVC()), "top_features"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
