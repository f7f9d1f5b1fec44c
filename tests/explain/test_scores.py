import numpy as np
import pytest
from numpy.testing import assert_allclose

from structk import SVC, SVDD, SVR, datasets, kernels
from structk.explain import attribute, top_features
from structk.kernels import RBF, Field, Spectrum, parse

CASES = [
    ("splice", "Spectrum(4) + 0.5 * Spectrum(2, reverse_complement=True, normalize=False)"),
    ("questions", "Subtree() + SubsetTree() + 2 * PartialTree()"),
    ("mutag", "Normalized(WeisfeilerLehman(2) + ShortestPath())"),
]


@pytest.mark.parametrize(("name", "kernel"), CASES)
def test_shares_add_up_to_the_decision_function(name, kernel):
    corpus = datasets.load(name)
    X, y, x = corpus.X[:80], corpus.y[:80], corpus.X[100]
    model = SVC(parse(kernel), multiclass="ova").fit(X, y)
    shares = attribute(model, x, model.classes_[-1])
    assert len(shares.values) == len(shares.labels) > 5
    assert_allclose(shares.values.sum() + shares.intercept, shares.score, atol=1e-12)
    assert_allclose(shares.score, np.ravel(model.decision_function([x]))[-1])


def test_weights_worked_by_hand():
    # The hard margin between counts (2, 0) and (0, 2) has w = (1/2, -1/2).
    model = SVC(Spectrum(1, normalize=False), C=np.inf).fit(["aa", "bb"], ["yes", "no"])
    assert top_features(model) == [("a", 0.5), ("b", -0.5)]
    assert top_features(model, 1, "no") == [("b", 0.5)]
    shares = attribute(model, "abc")
    assert (shares.values.tolist(), list(shares.labels)) == ([0.5, -0.5, 0], ["a", "b", "c"])


def test_a_regression_is_explained_too():
    model = SVR(Spectrum(1)).fit(["aa", "ab", "bb"], [0, 1, 2])
    assert attribute(model, "abb").score == model.predict(["abb"])[0]


@pytest.mark.parametrize(
    ("model", "X", "message"),
    [
        (SVC(RBF(base=Spectrum(1))), ["a", "b"], r"RBF\(.*can't be explained"),
        (SVC("precomputed"), np.eye(2), "precomputed"),
        (SVDD(kernels.Spectrum(1)), ["a", "b"], "distance"),
        (
            SVC(Field("p", Spectrum(1)) + Field("q", Spectrum(1))),
            [{"p": "a", "q": "b"}, {"p": "b", "q": "a"}],
            "different parts",
        ),
    ],
)
def test_what_cannot_be_explained_says_so(model, X, message):
    with pytest.raises(ValueError, match=message):
        attribute(model.fit(X, [0, 1]), X[0])
