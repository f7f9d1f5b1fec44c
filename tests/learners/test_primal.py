import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from structk import Nystroem, PrimalSVC, datasets, load, save
from structk.kernels import Spectrum, SubsetTree

SPLICE, QUESTIONS = datasets.load("splice"), datasets.load("questions")


def test_exact_features_give_the_model_made_by_hand(tmp_path):
    counts = normalize(CountVectorizer(analyzer="char", ngram_range=(6, 6)).fit_transform(SPLICE.X))
    theirs = LinearSVC(C=0.5, tol=1e-6).fit(counts[:3000], SPLICE.y[:3000])
    ours = PrimalSVC(Spectrum(6), C=0.5, tol=1e-6).fit(SPLICE.X[:3000], SPLICE.y[:3000])
    save(ours, tmp_path / "model")
    for model in (ours, load(tmp_path / "model")):
        assert_allclose(
            model.decision_function(SPLICE.X), theirs.decision_function(counts), atol=1e-4
        )
        assert_array_equal(model.predict(SPLICE.X[:99]), theirs.predict(counts[:99]))


def test_a_kernel_without_features_goes_through_nystroem(tmp_path):
    X, y = QUESTIONS.X[:600], QUESTIONS.y[:600] == QUESTIONS.y[0]
    Z = Nystroem(SubsetTree(), random_state=0).fit_transform(X)
    save(PrimalSVC(SubsetTree(), tol=1e-7, random_state=0).fit(X, y), tmp_path / "model")
    expected = LinearSVC(tol=1e-7).fit(Z, y).decision_function(Z)
    assert_allclose(load(tmp_path / "model").decision_function(X), expected, atol=1e-4)


def test_a_zero_weight_equals_a_removed_row():
    X, y, keep = SPLICE.X[:300], SPLICE.y[:300], np.arange(300) >= 100
    weighted = PrimalSVC(Spectrum(4), random_state=0).fit(X, y, keep * 1.0)
    removed = PrimalSVC(Spectrum(4), random_state=0).fit(X[100:], y[100:])
    assert_allclose(weighted.decision_function(X), removed.decision_function(X))


def test_weights_that_do_not_line_up_with_the_features_are_refused():
    state = PrimalSVC(Spectrum(3)).fit(SPLICE.X[:99], SPLICE.y[:99])._get_state()
    with pytest.raises(ValueError, match="line up"):
        PrimalSVC(Spectrum(3))._set_state(state | {"weights": state["weights"][:, ::-1]})


@pytest.mark.filterwarnings("ignore:.*no features")
def test_items_that_are_all_too_short_and_pairs_of_classes_are_refused():
    with pytest.raises(ValueError, match="all be too short"):
        PrimalSVC(Spectrum(5), multiclass="ova").fit(["ACGT", "AAAA"], [0, 1])
    with pytest.raises(ValueError, match="multiclass must be one of 'ova'"):
        PrimalSVC(Spectrum(2), multiclass="ovo").fit(["ACGT", "AAAA"], [0, 1])
