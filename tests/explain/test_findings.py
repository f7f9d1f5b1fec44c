"""Explanations find what is known to be in the data."""

import re

import networkx as nx
import numpy as np
import pytest

from structk import SVC, read
from structk.explain import attribute, top_features
from structk.kernels import PartialTree, SubsetTree, parse

N = 200
Y = np.arange(N) % 2 == 0


def top(model, n, target=None):
    return [feature for feature, _ in top_features(model, n=n, target=target)]


def strongest(model, x, n):
    shares = attribute(model, x)
    return sorted(np.argsort(-shares.values)[:n].tolist()), shares.labels


@pytest.mark.parametrize(
    "kernel",
    [
        "Spectrum(5)",
        "Spectrum(5, reverse_complement=True)",
        "Mismatch(5, m=1)",
        "GappedKmer(6, k=4, max_mismatches=2)",
        "GappyPair(2, max_gap=2)",
        "WeightedDegree(5)",
    ],
)
def test_a_planted_motif_is_found(kernel):
    motif, letters = "TGCATCAGGA", np.random.default_rng(0).choice(list("ACGT"), (N, 50))
    letters[Y, 20:30] = list(motif)
    X = ["".join(row) for row in letters]
    model = SVC(parse(kernel)).fit(X[10:], Y[10:])
    mean = np.mean([attribute(model, x).values for x in X[:10:2]], axis=0)
    assert set(np.argsort(-mean)[:6]) <= set(range(20, 30))
    # A name may hold dots for a gap, and end with a position.
    word = top(model, 1)[0].split()[0]
    other_strand = motif[::-1].translate(str.maketrans("ACGT", "TGCA"))
    assert re.search(word, f"{motif} {other_strand}")


@pytest.mark.parametrize("kernel", ["Subtree()", "SubsetTree()", "PartialTree()"])
def test_a_planted_fragment_is_found(kernel):
    random = np.random.default_rng(0)
    phrases = [[f"({t} {w})" for t, w in random.integers(0, 4, (4, 2))] for _ in Y]
    X = [
        f"(S (L {a} {b}) (P (A a) (B {'b' if planted else 'c'})) (R {c} {d}))"
        for (a, b, c, d), planted in zip(phrases, Y, strict=True)
    ]
    model = SVC(parse(kernel)).fit(X[1:], Y[1:])
    assert "(B b)" in top(model, 2)
    places, labels = strongest(model, X[0], 1)
    assert labels[places[0]] in {"P", "B", "b"}


@pytest.mark.parametrize(
    ("kernel", "features"),
    [
        ("WeisfeilerLehman(1)", {"radius 1: N(O, O, P)", "radius 1: O(N)"}),
        ("ShortestPath()", {"N to O at distance 1", "O to N at distance 1"}),
    ],
)
def test_a_planted_substructure_is_found(kernel, features):
    # Both classes have the same atoms, so only their bonds tell them apart.
    X = [nx.random_labeled_tree(10, seed=i) for i in range(N)]
    for graph, planted in zip(X, Y, strict=True):
        hub = "n" if planted else "p"
        graph.add_edges_from([(0, "p"), ("p", "n"), (hub, "o1"), (hub, "o2")])
        nx.set_node_attributes(graph, "C", "label")
        nx.set_node_attributes(graph, {"p": "P", "n": "N", "o1": "O", "o2": "O"}, "label")
    model = SVC(parse(kernel)).fit(X[1:], Y[1:])
    assert features <= set(top(model, 5))
    places, labels = strongest(model, X[0], 2)
    assert {labels[place] for place in places} <= {"p", "n", "o1", "o2"}


@pytest.mark.parametrize("kernel", ["Spectrum(7, reverse_complement=True)", "GappedKmer()"])
@pytest.mark.parametrize(("name", "motifs"), [("ctcf", "CCCTC|GAGGG"), ("nfe2", "CACGTG")])
def test_the_top_words_show_the_known_motif(data, name, motifs, kernel):
    train = read({c: data / "sequences" / f"{name}.train.{c}.fa.gz" for c in ["pos", "neg"]})
    words = top(SVC(parse(kernel)).fit(train.X, train.y), 20, "pos")
    assert sum(bool(re.search(motifs, word)) for word in words) >= 3


@pytest.mark.parametrize("kernel", [SubsetTree(), PartialTree()], ids=repr)
def test_how_many_asks_for_a_number(data, kernel):
    train = read(data / "trees" / "qc_train.tsv.gz")
    model = SVC(kernel, multiclass="ova").fit(train.X[:2000], train.y[:2000])
    fragments = top(model, 20, "NUM")
    assert all(any(word in fragment for fragment in fragments) for word in [" how)", " many)"])
