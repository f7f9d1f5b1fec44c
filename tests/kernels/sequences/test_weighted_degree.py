import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from structk import DataError
from structk.kernels import WeightedDegree
from tests.kernels.contract import Contract, cases
from tests.kernels.sequences.samples import (
    MESSY,
    PEERS,
    assert_matches,
    peer_cases,
    random_sequences,
)
from tests.learners.habits import check_ctrl_c
from tests.slow_kernels import sequences as slow


class TestWeightedDegree(Contract):
    case = cases(
        [WeightedDegree(), WeightedDegree(4, max_shift=5, alphabet="dna", normalize=False)],
        random_sequences(60, 40, 40, "ACGT" * 9 + "N"),
    )


def counted(degree):
    """With the whole weights degree - k + 1."""
    return WeightedDegree(degree, normalize=False)(PEERS["sequences"]) * degree * (degree + 1) / 2


@pytest.mark.parametrize("case", peer_cases("weighted_degree", "fixed_degree"))
def test_matches_the_peers(case):
    degree = case["params"]["degree"]
    if case["kernel"] == "fixed_degree":
        K = counted(degree) - 2 * counted(degree - 1) + counted(degree - 2)
    else:
        K = WeightedDegree(degree)(PEERS["sequences"]) if case["normalize"] else counted(degree)
    assert_allclose(K, case["gram"], rtol=case["rtol"], atol=1e-12)


@pytest.mark.parametrize("alphabet", MESSY)
@given(draws=st.data(), n=st.integers(0, 15), degree=st.integers(1, 20), shift=st.integers(0, 20))
def test_matches_the_definition(alphabet, draws, n, degree, shift):
    X = draws.draw(
        st.lists(st.text(MESSY[alphabet], min_size=n, max_size=n), min_size=2, max_size=3)
    )
    assert_matches(
        WeightedDegree(degree, max_shift=shift, alphabet=alphabet, normalize=False),
        slow.weighted_degree,
        X,
    )


def test_long_runs_at_the_highest_degree_do_not_overflow():
    k = np.arange(1, 1001)
    expected = (1001 - k) @ (30_001 - k) / 500_500
    assert_allclose(WeightedDegree(1000, normalize=False)(["A" * 30_000] * 2), expected)


def test_the_item_of_another_length_is_named():
    with pytest.raises(DataError, match=r"item 0: its length is 3, .* here 4"):
        WeightedDegree()(["ACG", "ACGT", "TTTT"])
    with pytest.raises(DataError, match="item 1: its length is 5"):
        WeightedDegree()(["ACGT", "ACGTA"], ["ACGT"])
    assert_allclose(WeightedDegree(alphabet="protein")(["MKV*", "mkv"]), 1)


def test_ctrl_c_stops_even_one_long_sequence():
    check_ctrl_c(lambda: WeightedDegree(max_shift=1000)(["ACGT" * 5_000_000]))
