import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score

import structk
from structk.kernels import Spectrum
from structk.kernels.sequences import words
from tests.kernels.contract import Contract, cases
from tests.kernels.sequences.samples import (
    MESSY,
    PEERS,
    assert_matches,
    collections,
    peer_cases,
    random_sequences,
    read_split,
)
from tests.slow_kernels import sequences as slow


class TestDNA(Contract):
    case = cases(
        [
            Spectrum(),
            Spectrum(k=6, k_min=2, alphabet="dna", normalize=False),
            Spectrum(k=4, reverse_complement=True, binary=True),
        ],
        random_sequences(60, 0, 70, "ACGT" * 9 + "N"),
    )


class TestTokens(Contract):
    case = cases([Spectrum(k=2)], [s.split("A") for s in random_sequences(60, 0, 70, "AAC")])


@pytest.mark.parametrize("case", peer_cases("spectrum", "blended"))
def test_matches_the_peers(case):
    params = case["params"]
    k = params.get("k") or params["k_max"]
    kernel = Spectrum(k, k_min=params.get("k_min"), normalize=case["normalize"])
    assert_allclose(kernel(PEERS["sequences"]), case["gram"], rtol=case["rtol"])


@pytest.mark.parametrize("alphabet", MESSY)
@given(draws=st.data(), k=st.integers(1, 6), binary=st.booleans())
def test_matches_the_definition(alphabet, draws, k, binary):
    kernel = Spectrum(
        k,
        k_min=draws.draw(st.none() | st.integers(1, k)),
        alphabet=alphabet,
        reverse_complement=alphabet == "dna" and draws.draw(st.booleans()),
        binary=binary,
        normalize=False,
    )
    assert_matches(kernel, slow.spectrum, draws.draw(collections(alphabet)))


@pytest.mark.parametrize("both", [False, True])
@pytest.mark.parametrize("k", [31, 32, 33, 64, 70, 1024, 1025, 1100])
def test_long_words(k, both):
    (x,) = random_sequences(1, 1300, 1300)
    X = [x, x[:1150] + "N" + x[1151:], slow.other_strand(x[40:]), x[:600] + x[601:], x[:k]]
    kernel = Spectrum(k, alphabet="dna", reverse_complement=both, normalize=False)
    assert_matches(kernel, slow.spectrum, X)
    name = min(x[:k], slow.other_strand(x[:k])) if both else x[:k]
    assert kernel._index([x]).feature_names(np.arange(1)) == [name]


def test_blocks_of_counting_leave_no_trace(monkeypatch):
    X, kernel = random_sequences(40, 5, 90), Spectrum(4, k_min=3, reverse_complement=True)
    whole = kernel(X)
    monkeypatch.setattr(words, "_BLOCK", 70)
    assert_allclose(kernel(X), whole, rtol=1e-13)


def test_counts_too_large_for_the_engine_s_small_integers():
    X = ["A" * 70_000, "A" * 300 + "C" * 255, *["AC" * 200 + "C" * 250] * 30]
    assert_array_equal(
        Spectrum(1, normalize=False)(X),
        [[sum(x.count(c) * y.count(c) for c in "AC") for y in X] for x in X],
    )


def test_a_genome_is_one_item():
    bases = np.random.default_rng(0).integers(0, 4, 5_000_000, dtype=np.uint8)
    genome = np.frombuffer(b"ACGT", np.uint8)[bases].tobytes()
    counts = np.bincount(bases[:-2] * 16 + bases[1:-1] * 4 + bases[2:])
    K = Spectrum(3, alphabet="dna", normalize=False)([genome, "AAC"])
    assert_array_equal(K[0], [counts @ counts, counts[1]])


def test_a_short_sequence_scores_zero_with_one_warning():
    with pytest.warns(UserWarning, match="2 items have no features") as caught:
        K = Spectrum(alphabet="dna")(["ACGT", "AC", "NNNNN"])
    assert len(caught) == 1
    assert_allclose(K, np.diag([1, 0, 0]))


@pytest.mark.parametrize(
    "params",
    [
        {"k": 0},
        {"k": 2.5},
        {"k_min": 4},
        {"k": 500, "k_min": 1},
        {"alphabet": "rna"},
        {"alphabet": "protein", "reverse_complement": True},
        {"binary": "yes"},
    ],
)
def test_bad_parameters_are_refused(params):
    with pytest.raises(ValueError, match=list(params)[-1]):
        Spectrum(**params)


def test_finds_ctcf_binding_sites(data):
    train, test = read_split(data, "ctcf", "train"), read_split(data, "ctcf", "test")
    model = structk.SVC(kernel=Spectrum(k=8), C=1).fit(train.X, train.y)
    auroc = roc_auc_score(test.y == "pos", model.decision_function(test.X))
    assert auroc == pytest.approx(0.937, abs=5e-4)


def test_dna_in_one_case_against_dna_in_the_other_draws_the_warning():
    with pytest.warns(UserWarning, match="look like DNA in mixed case"):
        assert Spectrum()(["gattaca"], ["GATTACA"]) == 0
