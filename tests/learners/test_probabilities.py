import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss
from sklearn.svm import SVC as TheirSVC

from structk import SVC, NuSVC
from structk.machines.probability import couple, fit_sigmoid
from tests.learners.oracles import blobs


def test_the_sigmoid_maximises_platts_likelihood():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=300) * 40
    positive = (rng.random(300) < 1 / (1 + np.exp(-0.05 * scores + 1))) * 1.0
    n = positive.sum()
    targets = np.where(positive, (n + 1) / (n + 2), 1 / (300 - n + 2))

    def loss(point):
        p = 1 / (1 + np.exp(point[0] * scores + point[1]))
        return -(targets @ np.log(p) + (1 - targets) @ np.log(1 - p))

    best = minimize(loss, [-0.01, 0], method="Nelder-Mead", options={"xatol": 1e-9})
    assert_allclose(fit_sigmoid(scores, positive, np.ones(300)), best.x, rtol=1e-4)


def test_coupling_recovers_the_probabilities_behind_consistent_pairs():
    p = np.random.default_rng(0).dirichlet(np.full(5, 3), 50)
    first, second = np.triu_indices(5, 1)
    assert_allclose(couple(p[:, first] / (p[:, first] + p[:, second]), 5), p, atol=3e-3)


@pytest.mark.parametrize("kind", [SVC, NuSVC])
@pytest.mark.parametrize(("n_classes", "multiclass"), [(2, "ovo"), (4, "ovo"), (4, "ova")])
def test_probabilities_are_good_and_agree_on_the_winner(kind, n_classes, multiclass):
    X, y = blobs(1200, n_classes)
    model = kind(multiclass=multiclass, probability=True, random_state=0)
    model.set_params(**({"nu": 0.3} if kind is NuSVC else {})).fit(X[:500], y[:500])
    p, scores = model.predict_proba(X[500:]), model.decision_function(X[500:])
    assert_allclose(p.sum(axis=1), 1)
    assert_array_equal(p.argmax(axis=1), model.predict(X[500:]))
    assert_array_equal(p.argmax(axis=1), scores > 0 if n_classes == 2 else scores.argmax(axis=1))
    theirs = CalibratedClassifierCV(TheirSVC(), ensemble=False).fit(X[:500], y[:500])
    assert log_loss(y[500:], p) < 1.1 * log_loss(y[500:], theirs.predict_proba(X[500:]))


def test_the_seed_alone_decides():
    X, y = blobs(150, 3)
    a, b, c = (
        SVC(probability=True, random_state=seed, n_jobs=n_jobs).fit(X, y).predict_proba(X)
        for seed, n_jobs in [(0, 1), (0, 2), (1, 1)]
    )
    assert_array_equal(a, b)
    assert not np.allclose(a, c)


def test_a_handful_of_items_never_turns_the_classes_round():
    model = SVC("linear", probability=True, random_state=0).fit([[0], [1]], ["a", "b"])
    assert model.predict([[-1], [2]]).tolist() == ["a", "b"]


def test_no_probabilities_unless_asked_for():
    assert not hasattr(SVC(), "predict_proba")
    with pytest.raises(AttributeError, match="fit it again"):
        SVC().fit(*blobs()).set_params(probability=True).predict_proba(blobs()[0])
