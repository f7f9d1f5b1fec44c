import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from structk import Nystroem, PrimalSVC, datasets, load, save
from structk.explain import attribute, top_features, variant_effects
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


def test_the_top_features_are_the_greatest_weights_of_the_model_made_by_hand():
    words = CountVectorizer(analyzer="char", ngram_range=(4, 4), lowercase=False)
    X, y = SPLICE.X[:600], SPLICE.y[:600]
    theirs = LinearSVC(tol=1e-7).fit(normalize(words.fit_transform(X)), y)
    ours = PrimalSVC(Spectrum(4), tol=1e-7).fit(X, y)
    for target, weights in zip(theirs.classes_, theirs.coef_, strict=True):
        best = np.argsort(-weights)[:5]
        names, values = zip(*top_features(ours, 5, target=target), strict=True)
        assert list(names) == words.get_feature_names_out()[best].tolist()
        assert_allclose(values, weights[best], atol=1e-4)


@pytest.mark.parametrize("n_components", [None, 50])
def test_shares_and_variant_effects_agree_with_the_scores(n_components):
    X, y = SPLICE.X[:300], SPLICE.y[:300] == "ei"
    model = PrimalSVC(Spectrum(2) + 0.5 * Spectrum(5), n_components=n_components).fit(X, y)
    scores = model.decision_function(SPLICE.X[300:302])
    for target, sign in (None, 1), (True, 1), (False, -1):
        shares = attribute(model, SPLICE.X[300], target=target)
        assert shares.labels == list(SPLICE.X[300])
        assert_allclose([shares.score, shares.values.sum() + shares.intercept], sign * scores[0])
    assert_allclose(variant_effects(model, SPLICE.X[300:301], SPLICE.X[301:302]), np.diff(scores))
