import numpy as np
import pytest
from numpy.testing import assert_allclose

from structk import SVC, DataError
from structk.errors import UnsupportedError
from structk.explain.variants import variant_effects, word_scores
from structk.kernels import RBF, GappedKmer, Mismatch, Spectrum, WeightedDegree
from tests.kernels.sequences.samples import random_sequences
from tests.slow_kernels.sequences import other_strand

X = random_sequences(30, 30, 30)
x = X[0]
PAIRS = [
    (x, x),
    (x, x[:15] + "N" + x[16:]),
    (x, other_strand(x[0]) + x[1:]),
    (x, x[:12] + x[15:]),
    (x.lower(), x + "GG"),
    ("A" * 12, "A" * 15),
    (x, X[1]),
]
BEFORE, AFTER = map(list, zip(*PAIRS, strict=True))


def fitted(kernel):
    return SVC(kernel=kernel).fit(X, np.arange(30) % 2)


@pytest.mark.parametrize(
    "kernel", [GappedKmer(5, k=3), Spectrum(5, alphabet="dna") + Mismatch(), RBF(base=Mismatch())]
)
def test_both_methods_follow_their_definitions(kernel):
    model = fitted(kernel)
    score = model.decision_function

    def summed(z):
        return score([z[i : i + 5] for i in range(len(z) - 4) if "N" not in z[i : i + 5]]).sum()

    assert_allclose(variant_effects(model, BEFORE, AFTER), score(AFTER) - score(BEFORE), atol=1e-12)
    expected = [summed(after) - summed(before) for before, after in PAIRS]
    assert_allclose(variant_effects(model, BEFORE, AFTER, method="deltasvm"), expected, atol=1e-12)


@pytest.mark.parametrize(("both", "n_words"), [(False, 256), (True, 136)])
def test_every_word_is_scored_once(both, n_words):
    model = fitted(Mismatch(4, reverse_complement=both))
    ((words, scores),) = word_scores(model)
    assert words == sorted(set(words))
    assert len(words) == n_words
    assert_allclose(scores, model.decision_function(words))


@pytest.mark.parametrize("method", ["score", "deltasvm"])
def test_bad_variants_are_refused(method):
    model = fitted(Mismatch())
    with pytest.raises(DataError, match="item 1: alternative: 'E'"):
        variant_effects(model, [x, x], [x, x + "E"], method=method)
    with pytest.raises(DataError, match="2 reference sequences but 1"):
        variant_effects(model, [x, x], [x], method=method)


@pytest.mark.parametrize(
    "kernel", [WeightedDegree(), Spectrum(), Mismatch(14), Mismatch() + Mismatch(4)]
)
def test_words_that_cannot_be_listed_are_refused(kernel):
    with pytest.raises(UnsupportedError):
        word_scores(fitted(kernel))
