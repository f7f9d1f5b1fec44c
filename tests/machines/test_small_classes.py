"""The route for many small classes, against scikit-learn and the general route."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning

from structk import SVC, SVCCV, DataError
from structk.kernels import PartialTree, Polynomial
from structk.machines import selection, small_classes

rng = np.random.default_rng(0)
Y = rng.permutation(np.repeat(np.arange(12), [1, 2, 3, 5, 8, 13, 21, 34, 55, 4, 4, 4]))
X = rng.normal(size=(12, 4))[Y] + rng.normal(size=(len(Y), 4))
WEIGHTS = rng.uniform(0.5, 2, len(Y))


@pytest.fixture(autouse=True)
def taken(monkeypatch):
    """Every test here must take the route, in several stretches of classes."""
    calls, real = [], selection.fit_small_classes
    monkeypatch.setattr(small_classes, "_CLASSES_AT_A_TIME", 5)
    monkeypatch.setattr(selection, "fit_small_classes", lambda *a: calls.append(1) or real(*a))
    yield
    assert calls


@pytest.mark.parametrize("kernel", ["rbf", "linear", "precomputed"])
@pytest.mark.parametrize("C", [0.01, 10])
def test_it_fits_what_scikit_learn_does(kernel, C):
    data = X @ X.T if kernel == "precomputed" else X
    options = {"kernel": kernel, "C": C, "tol": 1e-5, "decision_function_shape": "ovo"}
    ours, theirs = (kind(**options).fit(data, Y, WEIGHTS) for kind in (SVC, svm.SVC))
    assert_allclose(ours.decision_function(data), theirs.decision_function(data), atol=1e-3)


def test_it_reports_what_the_general_route_does(monkeypatch):
    # No two are equal, so the optimum is unique.
    trees = [f"(S (A w{y}) (B w{y // 2}) (C w{i % 7} x{i}))" for i, y in enumerate(Y)]
    ours = SVC(PartialTree(), C=3, tol=1e-9).fit(trees, Y, WEIGHTS)
    monkeypatch.setattr(small_classes, "_FEWEST_CLASSES", 99)
    general = SVC(PartialTree(), C=3, tol=1e-9).fit(trees, Y, WEIGHTS)
    for name in "objective_", "margin_", "intercept_", "n_bounded_":
        assert_allclose(getattr(ours, name), getattr(general, name), atol=1e-7)


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize("most_steps", [30, 10**6])
def test_folds_that_lack_a_class_score_as_on_the_general_route(monkeypatch, most_steps):
    monkeypatch.setattr(small_classes, "_MOST_STEPS", most_steps)
    search = SVCCV("rbf", Cs=[10, 0.3], tol=1e-8)
    ours = search.fit(X, Y).cv_results_["mean_test_score"]
    monkeypatch.setattr(small_classes, "_FEWEST_CLASSES", 99)
    assert_array_equal(ours, search.fit(X, Y).cv_results_["mean_test_score"])


def test_threads_change_nothing_and_a_zero_weight_is_a_removed_row():
    kept = np.arange(len(Y)) % 5 > 0
    removed = SVC(n_jobs=1).fit(X[kept], Y[kept])
    weighted = SVC(n_jobs=2).fit(X, Y, kept * 1.0)
    assert_array_equal(weighted.decision_function(X), removed.decision_function(X))


def test_its_limit_and_its_progress_are_shown(capsys):
    with pytest.warns(ConvergenceWarning, match="limit of 2 iterations"):
        assert SVC(max_iter=2, verbose=True).fit(X, Y).n_iter_.max() == 2
    assert "Training: 100% gap" in capsys.readouterr().err


def test_an_overflow_is_an_error():
    opposite = np.where(Y % 2, 1.0, -1.0)[:, None]
    with pytest.raises(DataError, match="overflows"):
        SVC(Polynomial(2000, coef0=-1)).fit(opposite, Y)
