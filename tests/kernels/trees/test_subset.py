import nltk
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from structk import DataError
from structk.kernels import SubsetTree
from tests.kernels.contract import Contract, cases
from tests.kernels.trees.samples import TREES, forest, text, tuples
from tests.slow_kernels.trees import subset_tree


class TestContract(Contract):
    case = cases([SubsetTree(), SubsetTree(1.0, leaves=True, normalize=False)], TREES)


@pytest.mark.filterwarnings("ignore:.*no features")
@given(st.lists(tuples(), min_size=1, max_size=8), st.floats(0.05, 1), st.booleans())
def test_matches_the_definition(trees, decay, leaves):
    kernel, X = SubsetTree(decay, leaves=leaves, normalize=False), list(map(text, trees))
    expected = np.array([[subset_tree(x, y, decay, leaves) for y in trees] for x in trees])
    assert_allclose(kernel(X), expected, rtol=1e-12)
    assert_allclose(kernel(X, X[:2]), expected[:, :2], rtol=1e-12)


def test_groups_of_many_blocks_match_the_definition():
    trees = forest(150, depth=3)
    expected = [[subset_tree(x, y, 0.7) for y in trees] for x in trees[60:70]]
    K = SubsetTree(0.7, normalize=False)(list(map(text, trees)))
    assert_allclose(K[60:70], expected, rtol=1e-12)


def test_every_spelling_is_the_same_tree():
    spellings = [
        r"(NP (D the) (N \(dog\)))",
        "( (NP\n\t(D the)\n\t(N \\(dog\\))) )",
        r"(NP(D(the))(N(\(dog\))))",
    ]
    trees = [*spellings, *map(nltk.Tree.fromstring, spellings)]
    trees.append(nltk.Tree("NP", [nltk.Tree("D", ["the"]), nltk.Tree("N", ["(dog)"])]))
    assert_array_equal(SubsetTree(1, normalize=False)(trees), np.full((7, 7), 6))


def test_a_lone_leaf_scores_zero_with_a_warning():
    with pytest.warns(UserWarning, match="no features.*item 0"):
        assert_allclose(SubsetTree()(["(dog)", "(N dog)"]), [[0, 0], [0, 1]])


@pytest.mark.parametrize(
    ("item", "message"),
    [("(N dog", "unbalanced"), ("a dog", "in brackets"), (None, "NoneType"), (["N"], "not list")],
)
def test_a_bad_item_is_named(item, message):
    with pytest.raises(DataError, match=f"item 1: .*{message}"):
        SubsetTree()(["(N dog)", item])


def test_a_matrix_is_refused():
    with pytest.raises(DataError, match="not a matrix"):
        SubsetTree()(np.ones((3, 2)))


@pytest.mark.parametrize("params", [{"decay": 0}, {"decay": 1.5}, {"leaves": "no"}])
def test_bad_parameters_are_refused(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        SubsetTree(**params)
