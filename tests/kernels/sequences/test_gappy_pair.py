import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from structk.kernels import GappyPair
from tests.kernels.contract import Contract, cases
from tests.kernels.sequences.samples import (
    MESSY,
    PEERS,
    assert_matches,
    collections,
    peer_cases,
    random_sequences,
)
from tests.slow_kernels import sequences as slow


class TestGappyPair(Contract):
    case = cases(
        [
            GappyPair(),
            GappyPair(1, max_gap=5, distinct_gaps=False, alphabet="dna", normalize=False),
        ],
        random_sequences(60, 0, 70, "ACGT" * 9 + "N"),
    )


@pytest.mark.parametrize("case", peer_cases("gappy_pair"))
def test_matches_the_peers(case):
    p = case["params"]
    kernel = GappyPair(
        p["k"], max_gap=p["max_gap"], distinct_gaps=p["gaps_distinct"], normalize=False
    )
    assert_allclose(kernel(PEERS["sequences"]), case["gram"], rtol=case["rtol"])


@pytest.mark.parametrize("alphabet", MESSY)
@given(draws=st.data(), k=st.integers(1, 3), max_gap=st.integers(0, 6), distinct=st.booleans())
def test_matches_the_definition(alphabet, draws, k, max_gap, distinct):
    kernel = GappyPair(
        k, max_gap=max_gap, distinct_gaps=distinct, alphabet=alphabet, normalize=False
    )
    assert_matches(kernel, slow.gappy_pair, draws.draw(collections(alphabet)))


def test_features_show_their_gaps():
    assert GappyPair(1, max_gap=1)._index(["GAT"]).feature_names(np.arange(3)) == [
        "GA",
        "AT",
        "G.T",
    ]
    words = [["not", "very", "good"]]
    assert GappyPair(1, max_gap=1, distinct_gaps=False)._index(words).feature_names(
        np.array([2])
    ) == ["not * good"]
