import warnings

import numpy as np
import pytest
from Bio.Seq import MutableSeq, Seq
from Bio.SeqRecord import SeqRecord
from numpy.testing import assert_array_equal
from scipy import sparse

from structk import DataError
from structk.kernels import Spectrum

X = ["GATTACA", "TACATTA"]
EXPECTED = [[6, 6], [6, 8]]
FORMS = [
    str.encode,
    list,
    tuple,
    np.str_,
    Seq,
    MutableSeq,
    lambda x: SeqRecord(Seq(x)),
    lambda x: np.array(list(x)),
]


@pytest.mark.parametrize("alphabet", [None, "dna", "protein"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_sequence_is_the_same_sequence(form, alphabet):
    kernel = Spectrum(2, alphabet=alphabet, normalize=False)
    assert_array_equal(kernel([form(x) for x in X]), EXPECTED)
    assert_array_equal(kernel([form(X[0]), X[1]], X), EXPECTED)


def test_tokens_are_any_hashable_values():
    kernel = Spectrum(2, normalize=False)
    tokens = {"G": "the", "A": 65, "T": ("a", 1), "C": "A"}
    assert_array_equal(kernel([[tokens[c] for c in x] for x in X]), EXPECTED)
    assert_array_equal(kernel(np.array([list(x.encode()) for x in X])), EXPECTED)
    assert kernel._index([["how", "a", 7]]).feature_names(np.arange(2)) == ["how a", "a 7"]


def test_only_dna_in_mixed_case_draws_a_warning():
    with pytest.warns(UserWarning, match='alphabet="dna"'):
        Spectrum()(["ACGTacgtNN", "ACGTT"])
    with warnings.catch_warnings(action="error"):
        Spectrum()(["A cat and a Gnat"])
        Spectrum()(["acgtacgtacgt"])
        Spectrum(alphabet="dna")(["ACGTacgtNN"])


@pytest.mark.parametrize(
    ("alphabet", "items", "message"),
    [
        ("dna", ["ACGT", "", "ECGT"], r"item 2: 'E' \(letter 1\) is not a DNA .*protein"),
        ("dna", ["AC\U0001f9ecT"], r"item 0: '\U0001f9ec' \(letter 3\)"),
        ("dna", [["AC", "G"]], "item 0: the token 'AC'"),
        ("protein", ["MKV*", "MK*V"], r"item 1: '\*' \(letter 3\) is a stop"),
        ("protein", ["MK V"], "item 0: ' '"),
        (None, ["ACGT", None], "item 1: .*missing"),
        (None, ["ACGT", float("nan")], "item 1: .*missing"),
        (None, [[1, 2], [1.0, 2.0]], "item 1: a float can't be a token"),
        (None, [[["a"]]], "item 0: tokens must be hashable"),
        (None, [{"a": 1}], "item 0: .*not dict"),
        (None, [Seq(None, 5)], "item 0: this Seq has no letters"),
        (None, [SeqRecord(None)], "item 0: this SeqRecord has no letters"),
        (None, np.ones((2, 5)), "not a matrix"),
        (None, sparse.eye_array(3), "not a matrix"),
        (None, "ACGT", r"write \[item\]"),
    ],
)
def test_bad_sequences_are_refused(alphabet, items, message):
    with pytest.raises(DataError, match=message):
        Spectrum(alphabet=alphabet)(items)
