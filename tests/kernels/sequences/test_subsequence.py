import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from structk import DataError
from structk.kernels import Subsequence
from tests.kernels.contract import Contract, cases
from tests.kernels.sequences.samples import (
    PEERS,
    assert_matches,
    collections,
    peer_cases,
    random_sequences,
)
from tests.slow_kernels import sequences as slow


class TestSubsequence(Contract):
    case = cases(
        [Subsequence(), Subsequence(4, k_min=2, decay=0.9, normalize=False)],
        random_sequences(60, 0, 40),
    )


@pytest.mark.parametrize("case", peer_cases("subsequence"))
def test_matches_the_peers(case):
    params = case["params"]
    kernel = Subsequence(
        params["max_length"], k_min=1, decay=params["decay"], normalize=case["normalize"]
    )
    assert_allclose(kernel(PEERS["sequences"]), case["gram"], rtol=case["rtol"])


@given(draws=st.data(), k=st.integers(1, 5), decay=st.floats(0.05, 1), tokens=st.booleans())
def test_matches_the_definition(draws, k, decay, tokens):
    X = draws.draw(collections(None, longest=10))
    kernel = Subsequence(
        k, k_min=draws.draw(st.none() | st.integers(1, k)), decay=decay, normalize=False
    )
    assert_matches(kernel, slow.subsequence, [[2 * c for c in x] for x in X] if tokens else X)


def test_what_cannot_be_computed_is_refused():
    with pytest.raises(DataError, match="item 1: it has 60,000 symbols"):
        Subsequence()(["abc", "a" * 60_000])
    with pytest.raises(ValueError, match="round to 0"):
        Subsequence(100, decay=0.01)
