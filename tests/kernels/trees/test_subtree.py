import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from structk.kernels import Subtree
from tests.kernels.contract import Contract, cases
from tests.kernels.trees.samples import TREES, text, tuples
from tests.slow_kernels.trees import subset_tree


class TestContract(Contract):
    case = cases([Subtree(), Subtree(0.9, leaves=True, normalize=False)], TREES)


# The last label is spelled with the same bytes as the key of the first leaf.
@pytest.mark.filterwarnings("ignore:.*no features")
@given(
    st.lists(tuples(st.sampled_from(["a", "b", "\0\0\0\0"])), min_size=1, max_size=8),
    st.floats(0.05, 1),
    st.booleans(),
)
def test_matches_the_definition(trees, decay, leaves):
    kernel, X = Subtree(decay, leaves=leaves, normalize=False), list(map(text, trees))
    expected = np.array([[subset_tree(x, y, decay, leaves, stop=0) for y in trees] for x in trees])
    assert_allclose(kernel(X), expected, rtol=1e-12)
    assert_allclose(kernel(X, X[:2]), expected[:, :2], rtol=1e-12)


def test_features_are_named_by_their_subtrees():
    index = Subtree(0.25, normalize=False)._index([r"(NP (N \() (N \())"])
    values = index.features().matrix.toarray()[0]
    names = index.feature_names(np.arange(len(values)))
    assert dict(zip(names, values, strict=True)) == {r"(N \()": 1, r"(NP (N \() (N \())": 0.125}
