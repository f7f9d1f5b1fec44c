from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose

from structk import SVC, SVDD, SVR, MKLClassifier, datasets, kernels
from structk.explain import attribute, top_features
from structk.kernels import RBF, Field, Spectrum, parse

KERNELS = {
    "splice": [
        "Spectrum(4, k_min=2)",
        "Spectrum(2, reverse_complement=True, normalize=False)",
        "Mismatch(5, m=1)",
        "GappedKmer(8, k=5)",
        "GappedKmer(6, k=4, max_mismatches=2, weighting='counts', center_weight=(50, 20))",
        "GappyPair()",
        "WeightedDegree(4)",
        "WeightedDegree(3, max_shift=2)",
    ],
    "questions": ["Subtree()", "SubsetTree()", "PartialTree()"],
    "mutag": ["WeisfeilerLehman(2)", "ShortestPath()", "VertexHistogram()", "EdgeHistogram()"],
}
CASES = [
    (name, kernel)
    for name, each in KERNELS.items()
    for kernel in [*each, " + 0.5 * ".join(each), f"Normalized({each[0]} + {each[-1]})"]
]
load = cache(datasets.load)


@pytest.mark.parametrize(("name", "kernel"), CASES)
def test_shares_add_up_to_the_decision_function(name, kernel):
    corpus = load(name)
    X, y, x = corpus.X[:60], corpus.y[:60], corpus.X[100]
    model = SVC(parse(kernel), multiclass="ova").fit(X, y)
    shares = attribute(model, x, target=model.classes_[-1])
    assert len(shares.values) == len(shares.labels) > 5
    assert np.ptp(shares.values) > 0
    assert_allclose(shares.values.sum() + shares.intercept, shares.score, rtol=0, atol=1e-11)
    assert_allclose(shares.score, np.ravel(model.decision_function([x]))[-1])


def test_a_pair_of_classes_names_one_machine_and_its_sign():
    corpus = load("splice")
    X, y, x = corpus.X[:60], corpus.y[:60], corpus.X[100]
    model = SVC(Spectrum(3), decision_function_shape="ovo").fit(X, y)
    towards, away = attribute(model, x, target=("ei", "n")), attribute(model, x, target=("n", "ei"))
    assert_allclose(towards.values.sum() + towards.intercept, model.decision_function([x])[0, 1])
    assert_allclose(away.values, -towards.values)
    with pytest.raises(ValueError, match="a pair of the classes"):
        attribute(model, x, target="ei")


def test_a_learned_sum_is_explained_with_its_weights():
    corpus = load("mutag")
    model = MKLClassifier([parse(k) for k in KERNELS["mutag"]]).fit(corpus.X[:60], corpus.y[:60])
    shares = attribute(model, corpus.X[100])
    assert_allclose(shares.values.sum() + shares.intercept, model.decision_function([shares.item]))


def test_weights_worked_by_hand():
    # The hard margin between counts (2, 0) and (0, 2) has w = (1/2, -1/2).
    model = SVC(Spectrum(1, normalize=False), C=np.inf).fit(["aa", "bb"], ["yes", "no"])
    assert top_features(model) == [("a", 0.5), ("b", -0.5)]
    assert top_features(model, n=1, target="no") == [("b", 0.5)]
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
