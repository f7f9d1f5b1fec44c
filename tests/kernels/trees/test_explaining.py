from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import structk
from structk.brackets import flatten, write_tree
from structk.errors import UnsupportedError
from structk.kernels import PartialTree, SmoothedPartialTree, SubsetTree, Subtree
from structk.kernels.trees import fragments
from tests.kernels.trees.samples import PARTIAL_SETTINGS, TREES, forest, text, tuples
from tests.slow_kernels import trees as slow

PAIRS = {("dog", "cat"): 0.5}
FORESTS = st.lists(tuples("abc", max_leaves=6), min_size=1, max_size=6)


def coefficients_for(trees):
    return np.random.default_rng(len(trees)).normal(size=len(trees))


@pytest.mark.parametrize(
    ("kernel", "delta"),
    [
        (Subtree(normalize=False), partial(slow.subset_delta, decay=0.4, stop=0)),
        (SubsetTree(normalize=False), partial(slow.subset_delta, decay=0.4)),
        (PartialTree(normalize=False), slow.partial_delta()),
        (
            SmoothedPartialTree(PAIRS, normalize=False),
            slow.partial_delta(alike=lambda a, b: 0.5 * ({a, b} == {"dog", "cat"})),
        ),
    ],
)
def test_a_node_gets_the_sum_of_its_deltas(kernel, delta):
    trees = forest(40, depth=3)
    query, coefficients = ("new", (trees[3], ("word", ()), trees[8])), coefficients_for(trees)
    shares = kernel._index(list(map(text, trees))).attribute(text(query), coefficients)
    deltas = [[sum(delta(a, b) for b in slow.nodes(y)) for y in trees] for a in slow.nodes(query)]
    assert_allclose(shares.values, deltas @ coefficients, atol=1e-12)
    assert shares.labels == [node[0] for node in slow.nodes(query)]
    assert shares.diagonal == pytest.approx(kernel.diag([text(query)])[0])


def test_the_shares_of_a_sum_add_up_to_its_score():
    kernel = Subtree(leaves=True) + 0.5 * SubsetTree(leaves=True) + PartialTree()
    coefficients = coefficients_for(TREES[:50])
    shares = kernel._index(TREES[:50]).attribute(TREES[70], coefficients)
    assert shares.values.sum() == pytest.approx(kernel(TREES[70:71], TREES[:50])[0] @ coefficients)


def assert_finds_the_best(kernel, trees, fragments_at, n):
    coefficients = coefficients_for(trees)
    weights = slow.fragment_weights(trees, coefficients, fragments_at)
    weights = {write_tree(*flatten(text(fragment))): weight for fragment, weight in weights.items()}
    found = kernel._index(list(map(text, trees))).top_features(coefficients, n)
    best = sorted((weight for weight in weights.values() if weight > 0), reverse=True)[:n]
    assert_allclose([weight for _, weight in found], best)
    assert_allclose([weights[fragment] for fragment, _ in found], best)
    assert len(dict(found)) == len(found)


@given(FORESTS, st.floats(0.05, 1), st.sampled_from([1, 4, 1000]))
def test_the_best_subset_fragments_are_those_of_a_full_listing(trees, decay, n):
    kernel = SubsetTree(decay, normalize=False)
    assert_finds_the_best(kernel, trees, partial(slow.subset_fragments, decay=decay), n)


@given(FORESTS, PARTIAL_SETTINGS, st.sampled_from([1, 4, 1000]))
def test_the_best_partial_fragments_are_those_of_a_full_listing(trees, settings, n):
    order = [
        settings[name] for name in ["decay", "depth_decay", "terminal_factor", "max_subsequence"]
    ]
    kernel = PartialTree(normalize=False, **settings)
    assert_finds_the_best(kernel, trees, lambda node: slow.partial_fragments(node, *order), n)


@pytest.mark.parametrize(
    ("kernel", "fragments_at"),
    [
        (SubsetTree(0.7), lambda node: slow.subset_fragments(node, 0.7)),
        (PartialTree(0.7), lambda node: slow.partial_fragments(node, 0.7, 0.4, 1, None)),
    ],
)
def test_listed_fragments_are_the_features_of_the_kernel(kernel, fragments_at):
    trees = forest(4, depth=2)
    features = [slow.fragment_weights([tree], [1], fragments_at) for tree in trees]
    K = np.array([[sum(x[f] * y[f] for f in x) for y in features] for x in features])
    assert_allclose(kernel(list(map(text, trees))), K / np.sqrt(np.outer(*[K.diagonal()] * 2)))


def top_fragments(kernel, X, y, n, C=10):
    model = structk.SVC(kernel=kernel, C=C).fit(X, y)
    index = kernel._index([X[i] for i in model.support_])
    return [fragment for fragment, _ in index.top_features(model.dual_coef_[0], n)]


@pytest.mark.parametrize("kernel", [Subtree(), SubsetTree(), PartialTree()], ids=repr)
def test_a_planted_fragment_is_found(kernel):
    # Its parts occur as often in the other class, but never together.
    pairs = [("(P (A a) (B b))", "(P (A c) (B d))"), ("(P (A a) (B d))", "(P (A c) (B b))")]
    X = [f"(X {tree} {' '.join(pairs[i % 2])})" for i, tree in enumerate(map(text, forest(200, 2)))]
    found = top_fragments(kernel, X, [i % 2 == 0 for i in range(len(X))], 10)
    assert "(P (A a) (B b))" in found
    assert "(P (A a) (B d))" not in found


# A large C gives the weight to rare words, and to the pieces of "how many" before the whole.
@pytest.mark.parametrize(
    ("C", "expected"),
    [
        (0.1, {"(WHADJP (WRB how) (JJ many))"}),
        (10, {"(WHADJP WRB JJ)", "(WRB how)", "(JJ many)"}),
    ],
)
def test_how_many_asks_for_a_number(data, C, expected):
    train = structk.read(data / "trees" / "qc_train.tsv.gz")
    assert expected <= set(top_fragments(SubsetTree(), train.X, train.y == "NUM", 20, C))


def test_an_endless_search_stops_and_says_so(monkeypatch):
    monkeypatch.setattr(fragments, "MAX_OCCURRENCES", 1000)
    tree = f"(S {' '.join(f'(N{i} x)' for i in range(40))})"
    index = SubsetTree(1, normalize=False)._index(
        [tree, tree[:-1] + " y)", tree.replace("N39 x", "N39 y")]
    )
    with pytest.warns(UserWarning, match="cut short"):
        found = index.top_features(np.array([1.0, 0.1, -1.0]), 100)
    assert found[0] == ("(N39 x)", pytest.approx(1.1))


def test_smoothed_fragments_are_refused():
    with pytest.raises(UnsupportedError, match="inexactly"):
        SmoothedPartialTree(PAIRS)._index(TREES).top_features(coefficients_for(TREES), 5)
