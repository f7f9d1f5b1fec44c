"""Deep and wide trees, against values worked out by hand."""

from math import comb

import numpy as np
import pytest
from numpy.testing import assert_allclose

from structk import DataError
from structk.kernels import PartialTree, SmoothedPartialTree, SubsetTree, Subtree

PAIRS = {("x", "y"): 0.5}
RAW = {"decay": 1, "normalize": False}


def chain(labels):
    return "".join(f"({label} " for label in labels) + "x" + ")" * len(labels)


def fan(children):
    return f"(S {' '.join(children)})"


def test_a_tree_100000_deep():
    n = 100_000
    tree = chain([f"A{i}" for i in range(n)])
    # Each fragment is a stretch of the chain: of productions, or of nodes.
    for kernel, expected in [
        (Subtree(**RAW), n),
        (SubsetTree(**RAW), comb(n + 1, 2)),
        (PartialTree(depth_decay=1, **RAW), comb(n + 2, 2)),
        (SmoothedPartialTree(PAIRS, depth_decay=1, **RAW), comb(n + 2, 2)),
    ]:
        assert kernel([tree], [tree])[0, 0] == expected


def test_a_deep_tree_whose_nodes_all_match():
    n = 3000
    # Nodes at heights i < j share i - 1 stretches of productions; a node shares i with itself.
    expected = sum(i + 2 * (n - i) * (i - 1) for i in range(1, n + 1))
    assert SubsetTree(**RAW)([chain("A" * n)], [chain("A" * n)])[0, 0] == expected


def test_memory_does_not_grow_with_the_depth_on_either_side():
    # Holding a vector for each side branch would pass the limit of 2 GB.
    n = 17_000
    left = "".join(f"(A{i} " for i in range(n)) + "x" + "".join(f" (B (C w{i})))" for i in range(n))
    right = "".join(f"(A{i} (B (C w{i})) " for i in range(n)) + "x" + ")" * n
    assert_allclose(*SubsetTree(0.1, normalize=False).diag([left, right]))


def test_a_node_with_5000_children():
    n = 5000
    tree = fan(f"(N{i} x)" for i in range(n))
    assert Subtree(**RAW)([tree], [tree])[0, 0] == n + 1
    subset = SubsetTree(0.1, normalize=False)([tree], [tree])[0, 0]
    assert subset == pytest.approx(0.1 * 1.1**n + 0.1 * n, rel=1e-9)
    # Each child's Delta is 2, and the leaves all match one another.
    capped = PartialTree(depth_decay=1, max_subsequence=2, **RAW)([tree], [tree])[0, 0]
    assert capped == 1 + 2 * n + 4 * comb(n, 2) + 2 * n + n**2
    assert_allclose(PartialTree()([tree], [tree]), 1)


@pytest.mark.parametrize(
    "kernel",
    [
        SubsetTree(1),
        PartialTree(1, depth_decay=1),
        SmoothedPartialTree(PAIRS, decay=1, depth_decay=1),
    ],
    ids=repr,
)
def test_without_decay_values_are_finite_or_the_error_says_what_to_do(kernel):
    large = [fan(["(N x)"] * 300), fan(["(N x)"] * 299 + ["(N z)"])]
    K = kernel(large, list(large))
    assert_allclose(K.diagonal(), 1)
    assert 0.1 < K[0, 1] < 1
    assert np.isclose(K[0, 1], K[1, 0])
    for X, Y in [
        (["(N x)", fan(["(N x)"] * 1100)], None),
        (["(N x)", fan(["(N x)"] * 1100)], large),
    ]:
        with pytest.raises(DataError, match=r"item 1: .*lower the decay"):
            kernel(X, Y)


@pytest.mark.parametrize("kernel", [SubsetTree(), PartialTree()], ids=repr)
def test_trees_that_would_cost_too_much_are_refused(kernel):
    for tree in [chain("A" * 300_000), fan(f"(N (M w{i}))" for i in range(20_000))]:
        with pytest.raises(DataError, match=r"item 1: .*split it"):
            kernel(["(N x)", tree])
