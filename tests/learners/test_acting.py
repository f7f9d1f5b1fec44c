"""Kernel averages, decisions by risk, and the comparison of two estimators."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KernelDensity

from structk import SVC, KernelSmoother, MinimumRiskClassifier, ParzenClassifier, compare
from structk.kernels import RBF, Linear, Spectrum
from tests.learners.oracles import blobs


def test_parzen_is_bayes_rule_on_kernel_density_estimates():
    X, y = blobs(150, 3)
    logs = [KernelDensity(bandwidth=2).fit(X[y == c]).score_samples(X + 0.3) for c in range(3)]
    expected = softmax(np.transpose(logs) + np.log(np.bincount(y)), axis=1)
    assert_allclose(ParzenClassifier(RBF(1 / 8)).fit(X, y).predict_proba(X + 0.3), expected)
    from_matrix = ParzenClassifier("precomputed").fit(RBF(1 / 8)(X), y)
    assert_array_equal(from_matrix.predict(RBF(1 / 8)(X + 0.3, X)), expected.argmax(axis=1))


def test_the_smoother_worked_by_hand():
    # "aab" shares 2 pairs of letters with "a" and 3 with "bbb", which counts twice.
    model = KernelSmoother(Spectrum(1, normalize=False)).fit(["a", "bbb"], [8, 16], [1, 2])
    assert model.predict(["aab"]) == (2 * 8 + 6 * 16) / 8
    with pytest.warns(UserWarning, match="resemble no training item, first item 1"):
        assert_allclose(model.predict(["a", "z"]), [8, 40 / 3])


@pytest.mark.parametrize("kind", [KernelSmoother, ParzenClassifier])
def test_negative_weights_are_reported_and_count_as_zero(kind):
    with pytest.warns(UserWarning, match="negative weights, down to -6"):
        assert kind(Linear()).fit([[-3], [1]], [5, 7]).predict([[2]]) == 7


class Given(ClassifierMixin, BaseEstimator):
    """Its items are their own probabilities."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        return np.array(X)


def test_the_action_of_least_expected_loss():
    P, y = [[0.95, 0.05], [0.8, 0.2], [0.4, 0.6], [0.1, 0.9]], ["fine", "fine", "ill", "ill"]
    assert MinimumRiskClassifier(Given()).fit(P, y).predict(P).tolist() == y
    # Missing an illness costs 10, so it is named once its probability is above 1/11.
    careful = MinimumRiskClassifier(Given(), loss=[[0, 1], [10, 0]]).fit(P, y)
    assert careful.predict(P).tolist() == ["fine", "ill", "ill", "ill"]
    careful.set_params(reject_cost=0.45)
    assert careful.predict(P).tolist() == [None, None, "ill", "ill"]
    assert careful.score(P, y) == 0.5
    numbered = MinimumRiskClassifier(Given(), reject_cost=0.15, reject_label=-1).fit(P, [0, 1])
    assert_array_equal(numbered.predict(P), np.array([0, -1, -1, 1]), strict=True)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (MinimumRiskClassifier(SVC()), "probability=True"),
        (MinimumRiskClassifier(Given(), loss=[[0, 1]]), "2 by 2"),
        (MinimumRiskClassifier(Given(), reject_cost=0.1, reject_label=0), "also a class"),
    ],
)
def test_bad_risk_parameters(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit([[0], [1]], [0, 1])


def test_the_f_test_worked_by_hand():
    # The squares sum to 60, and the halvings' sums of squares about their means to
    # 2 + 0 + 2 + 2 + 0, so F = 60 / 12. Tables put F(10, 5) at 4.74 for 5% and 6.62 for 2.5%.
    scores = iter([1, 3, 2, 2, 2, 4, 0, 2, 3, 3] + [0] * 10)
    result = compare(
        DummyClassifier(), DummyClassifier(), *blobs(), scoring=lambda *_: next(scores)
    )
    assert result.statistic == 5
    assert 0.04 < result.pvalue < 0.05


def test_the_f_test_tells_different_estimators_from_equal_ones():
    X, y = blobs()
    assert compare(SVC(), DummyClassifier(), X, y, random_state=0).pvalue < 0.01
    assert compare(SVC(RBF(0.1)), SVC(gamma=0.1), X, y) == (0, 1)
