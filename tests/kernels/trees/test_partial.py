import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from structk.kernels import PartialTree
from tests.kernels.contract import Contract, cases
from tests.kernels.trees.samples import PARTIAL_SETTINGS, TREES, forest, text, tuples
from tests.slow_kernels.trees import gram, partial_delta


class TestContract(Contract):
    case = cases(
        [PartialTree(), PartialTree(0.9, terminal_factor=0.5, max_subsequence=2, normalize=False)],
        TREES,
    )


@pytest.mark.filterwarnings("ignore:.*no features")
@given(st.lists(tuples(max_leaves=14, max_children=6), min_size=1, max_size=6), PARTIAL_SETTINGS)
def test_matches_the_definition(trees, settings):
    kernel, X = PartialTree(normalize=False, **settings), list(map(text, trees))
    expected = np.array(gram(trees, trees, partial_delta(**settings)))
    assert_allclose(kernel(X), expected, rtol=1e-12)
    assert_allclose(kernel(X, X[:2]), expected[:, :2], rtol=1e-12)


@pytest.mark.parametrize("cap", [None, 1, 2])
def test_groups_of_many_blocks_match_the_definition(cap):
    trees = forest(120, depth=3)
    settings = {"decay": 0.7, "terminal_factor": 2, "max_subsequence": cap}
    K = PartialTree(normalize=False, **settings)(list(map(text, trees)))
    assert_allclose(K[60:64], gram(trees[60:64], trees, partial_delta(**settings)), rtol=1e-12)


@pytest.mark.parametrize("cap", [3, 4, 5, 10**30])
def test_each_cap_on_a_wide_node_matches_the_definition(cap):
    trees = [("a", tuple((c, ()) for c in word)) for word in ["abababb", "aabbab", "bbb"]]
    K = PartialTree(0.8, max_subsequence=cap, normalize=False)(list(map(text, trees)))
    assert_allclose(K, gram(trees, trees, partial_delta(0.8, max_subsequence=cap)), rtol=1e-12)


def test_a_terminal_factor_above_one_can_break_definiteness():
    kernel = PartialTree(terminal_factor=5)
    assert not kernel.is_psd
    assert np.linalg.eigvalsh(kernel(["(a)", "(b)", "(a b)"]))[0] < -0.01


@pytest.mark.parametrize(
    "params", [{"decay": 0}, {"depth_decay": 2}, {"terminal_factor": -1}, {"max_subsequence": 0}]
)
def test_bad_parameters_are_refused(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        PartialTree(**params)
