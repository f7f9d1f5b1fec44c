import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist

from structk.kernels import Tanimoto, WeisfeilerLehmanAssignment
from tests.kernels.contract import Contract, cases
from tests.kernels.graphs import samples
from tests.slow_kernels import graphs as slow

BITS = np.random.default_rng(0).random((60, 40)) < 0.3


class TestContract(Contract):
    case = cases([Tanimoto()], np.random.default_rng(0).normal(size=(60, 4)))


@pytest.mark.parametrize("held", [np.asarray, sparse.csr_array])
def test_is_jaccards_index_on_bits(held):
    expected = 1 - cdist(BITS[:9], BITS, "jaccard")
    assert_allclose(Tanimoto()(held(BITS[:9]), held(BITS)), expected, atol=1e-15)


def test_over_the_assignment_kernel_it_is_minmax():
    graphs = samples.molecules(5)
    counts = [slow.colour_counts(graph, 2) for graph in graphs]
    expected = [[(a & b).total() / (a | b).total() for b in counts] for a in counts]
    assert_allclose(Tanimoto(WeisfeilerLehmanAssignment(2, normalize=False))(graphs), expected)


def test_an_item_without_features_scores_zero():
    with pytest.warns(UserWarning, match="item 0"):
        assert Tanimoto()([[0, 0], [1, 2]]).tolist() == [[0, 0], [0, 1]]
