"""Mismatch and GappedKmer, and each route through their engine."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import roc_auc_score

from structk import SVC
from structk._ext.packed import TableRows
from structk._ext.pairs import Buckets, PairRows
from structk.kernels import RBF, GappedKmer, Mismatch, Spectrum
from structk.kernels.gram import fill_matrix
from structk.kernels.sequences import pair_finders, pairs
from tests.kernels.contract import Contract, assert_close, cases
from tests.kernels.sequences.samples import (
    MESSY,
    PEERS,
    assert_matches,
    peer_cases,
    random_sequences,
    read_split,
)
from tests.slow_kernels import sequences as slow


class TestDNA(Contract):
    case = cases(
        [
            Mismatch(),
            Mismatch(k=4, reverse_complement=True, normalize=False),
            GappedKmer(),
            GappedKmer(9, k=5, center_weight=(20, 7)),
            GappedKmer(6, k=4, weighting="counts"),
        ],
        random_sequences(60, 0, 70, "ACGT" * 19 + "N"),
    )


class TestProtein(Contract):
    case = cases(
        [Mismatch(k=4, alphabet="protein"), GappedKmer(alphabet="protein")],
        random_sequences(60, 0, 70, "ACDEFGHIKLMNPQRSTVWYX"),
    )


@pytest.mark.parametrize("case", peer_cases("mismatch", "gkm"))
def test_matches_the_peers(case):
    p, normalize = case["params"], case["normalize"]
    if case["kernel"] == "mismatch":
        kernel = Mismatch(**p, normalize=normalize)
    else:
        kernel = GappedKmer(
            p["l"],
            k=p["k"],
            max_mismatches=p["d"],
            weighting=["counts", "full", "truncated"][min(p["t"], 2)],
            center_weight=(p["M"], p["H"]) if "M" in p else None,
            reverse_complement=p["reverse_complement"],
            normalize=normalize,
        )
    if "gamma" in p:
        kernel = RBF(p["gamma"] / 2, base=kernel)
    assert_allclose(kernel(PEERS["sequences"]), case["gram"], rtol=case["rtol"])


LENGTHS = st.sampled_from([1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 17, 32])


@pytest.mark.parametrize("alphabet", ["dna", "protein"])
@given(draws=st.data(), k=LENGTHS, seed=st.integers(0, 99))
def test_mismatch_matches_the_definition(alphabet, draws, k, seed):
    both = alphabet == "dna" and draws.draw(st.booleans())
    kernel = Mismatch(
        k,
        m=draws.draw(st.integers(0, min(k, 4))),
        alphabet=alphabet,
        reverse_complement=both,
        normalize=False,
    )
    assert_matches(kernel, slow.mismatch, random_sequences(3, k - 1, k + 12, MESSY[alphabet], seed))


@pytest.mark.parametrize("alphabet", ["dna", "protein"])
@given(draws=st.data(), length=LENGTHS, seed=st.integers(0, 99))
def test_gapped_kmer_matches_the_definition(alphabet, draws, length, seed):
    kernel = GappedKmer(
        length,
        k=draws.draw(st.integers(1, length)),
        max_mismatches=draws.draw(st.integers(0, length)),
        weighting=draws.draw(st.sampled_from(["counts", "full", "truncated"])),
        center_weight=draws.draw(st.sampled_from([None, (50, 50), (300, 2.5)])),
        alphabet=alphabet,
        reverse_complement=draws.draw(st.sampled_from([None, False])),
        normalize=False,
    )
    X = random_sequences(3, length - 1, length + 12, MESSY[alphabet], seed)
    assert_matches(kernel, slow.gapped_kmer, X)


def test_no_mismatches_is_the_spectrum():
    X = random_sequences(40, 20, 200)
    assert_close(
        Mismatch(6, m=0, reverse_complement=True)(X), Spectrum(6, reverse_complement=True)(X)
    )


@given(draws=st.data(), length=st.sampled_from([5, 9, 20, 32]), protein=st.booleans())
def test_any_pair_of_keys_finds_each_near_pair_once(draws, length, protein):
    most, widest = draws.draw(st.integers(1, 5)), 3 if protein else 8
    a = draws.draw(st.integers(1, min(widest, length - 1)))
    b = draws.draw(st.integers(1, min(widest, length - a)))
    radius = draws.draw(st.integers(0, most - 1))
    kernel = GappedKmer(
        length,
        k=1,
        max_mismatches=most,
        weighting="counts",
        center_weight=(9, 5),
        alphabet="protein" if protein else "dna",
    )
    X = random_sequences(30, 10, 90, "ACGW" if protein else "AAACGT")
    index = pairs.PairIndex(kernel, X)

    def gram(*keys):
        buckets = [Buckets(index.words, *key) for key in keys]
        weights = index.weights.by_distance, index.weights.eigenvalues
        source = PairRows(index.words, buckets, *weights, math.inf, index.square.diagonal)
        return fill_matrix(source, symmetric=len(keys) == 2)

    keyed = gram((0, a, radius, 0), (a, a + b, most - radius - 1, radius + 1))
    assert_array_equal(keyed, gram((0, 0, 0, 0)))


@pytest.mark.parametrize("kernel", [Mismatch(4, m=2), GappedKmer(7, k=4, center_weight=(9, 5))])
def test_buckets_and_both_kinds_of_table_agree(kernel):
    index = pairs.PairIndex(kernel, [*random_sequences(80, 0, 200), "A" * 900])
    scanned, by_table = (
        pair_finders.Scanned(index.weights, index.words),
        pair_finders.Scanned(index.weights, index.words),
    )
    scanned.most_scanned, by_table.most_scanned = math.inf, 0
    expected, *others = (
        fill_matrix(finder.rows(index.words, index.square.diagonal))
        for finder in (scanned, by_table, pair_finders.Smoothed(index.weights, index.words))
    )
    assert_close(expected.diagonal(), index.square.diagonal)
    for K in others:
        assert_close(K, expected)


@pytest.mark.parametrize(
    "kernel",
    [
        *(Mismatch(k, m=m, alphabet="protein") for k, m in [(1, 0), (3, 2), (4, 1), (5, 1)]),
        GappedKmer(4, k=2, max_mismatches=2, alphabet="protein"),
    ],
    ids=repr,
)
def test_masks_agree_with_buckets(kernel):
    index = pairs.PairIndex(kernel, random_sequences(40, 0, 700, "ACDEFGHIKLMNPQRSTVWYXAAAYYY"))
    expected, masked = (
        finder.rows(index.words, index.square.diagonal)
        for finder in (
            pair_finders.Scanned(index.weights, index.words),
            pair_finders.ByMasks(index.weights, index.words, 0),
        )
    )
    assert_close(fill_matrix(masked), fill_matrix(expected))
    assert_array_equal(masked.row(3, 11, 29), masked.row(3)[11:29])


@pytest.mark.parametrize(
    "kernel", [GappedKmer(normalize=False), Mismatch(14, m=1, alphabet="protein", normalize=False)]
)
def test_a_long_sequence_is_the_sum_of_its_pieces(kernel):
    pieces = random_sequences(30, 200, 300)
    joined = ("N" if kernel.alphabet == "dna" else "X").join(pieces)
    assert_close(kernel([joined, pieces[0]])[0], [kernel(pieces).sum(), kernel(pieces)[0].sum()])


def test_a_genome_is_one_item():
    bases = np.random.default_rng(0).integers(0, 4, 5_000_000, dtype=np.uint8)
    genome = np.frombuffer(b"ACGT", np.uint8)[bases].tobytes()
    assert_allclose(
        GappedKmer()([genome, genome[::-1].translate(bytes.maketrans(b"ACGT", b"TGCA"))]), 1
    )


@pytest.mark.parametrize("kernel", [GappedKmer(center_weight=(50, 20)), Mismatch(10, m=1)])
def test_the_word_table_gives_the_same_scores_and_only_where_it_pays(kernel):
    X = random_sequences(1500, 60, 100)
    weights = np.random.default_rng(0).normal(size=(2, 400))
    scorer = pairs.PairIndex(kernel, X[:400]).fold(sparse.csr_array(weights))
    few, many = scorer(X[-2:]), scorer(X)
    assert isinstance(many, TableRows)
    assert not isinstance(few, TableRows)
    assert_close(fill_matrix(many)[-2:], fill_matrix(few))
    assert_array_equal(fill_matrix(scorer(X[-2:])), fill_matrix(few))


def test_only_a_cut_off_puts_definiteness_in_doubt():
    assert not GappedKmer().is_psd
    assert GappedKmer(max_mismatches=4).is_psd
    assert GappedKmer(max_mismatches=4, weighting="counts").is_psd


def test_short_and_ambiguous_records_give_a_warning_and_a_finite_model():
    X = [*random_sequences(20, 50, 60), "ACGT", "N" * 50]
    with pytest.warns(UserWarning, match="2 items have no features"):
        scores = SVC(kernel=GappedKmer()).fit(X, np.arange(22) % 2).decision_function(X)
    assert np.isfinite(scores).all()


@pytest.mark.parametrize(
    ("kernel", "params"),
    [
        (Mismatch, {"k": 33}),
        (Mismatch, {"m": 6}),
        (Mismatch, {"alphabet": None}),
        (GappedKmer, {"k": 12}),
        (GappedKmer, {"weighting": 2}),
        (GappedKmer, {"center_weight": 50}),
        (GappedKmer, {"center_weight": (50, 0)}),
        (GappedKmer, {"alphabet": "protein", "reverse_complement": True}),
    ],
)
def test_bad_parameters_are_refused(kernel, params):
    with pytest.raises(ValueError, match=list(params)[-1]):
        kernel(**params)


def test_gives_ls_gkm_s_model_of_ctcf(data):
    train, test = read_split(data, "ctcf", "train"), read_split(data, "ctcf", "test")
    model = SVC(kernel=GappedKmer(), C=1).fit(train.X, train.y)
    auroc = roc_auc_score(test.y == "pos", model.decision_function(test.X))
    assert auroc == pytest.approx(0.9754, abs=1e-4)
    assert len(model.support_) == pytest.approx(1747, abs=3)


def test_a_long_repeat_goes_by_table_and_ordinary_dna_does_not():
    kernel = GappedKmer(weighting="counts", reverse_complement=False, normalize=False)
    index = pairs.PairIndex(kernel, ["A" * 10_010, *random_sequences(1, 10_010, 10_010)])
    finder = pair_finders.Scanned(index.weights, index.words)
    finder.rows(index.words, index.square.diagonal)
    # With the table's eigenvalues all 0, a row of zeros shows which way was taken.
    weights = index.weights.by_distance, np.zeros(12)
    spoilt = PairRows(index.words, finder.buckets, *weights, math.inf, [0, 0], finder.most_excess)
    assert spoilt.row(0)[0] == 0
    assert spoilt.row(1)[1] == index.square.diagonal[1]
    assert_allclose(index.square.row(0)[0], 10_000**2 * math.comb(11, 7))
