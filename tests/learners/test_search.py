import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, StratifiedKFold

from structk import SVCCV, DataError, load, save
from structk.kernels import RBF, Pairwise
from tests.learners.oracles import blobs

CS = [10, 0.1, 1, 300]


@pytest.mark.parametrize(
    ("n_classes", "scoring", "class_weight"),
    [(2, "roc_auc", None), (3, None, None), (3, "f1_macro", "balanced"), (2, "recall", {1: 3})],
)
@pytest.mark.parametrize("grouped", [False, True])
def test_scores_and_picks_as_a_grid_search_does(n_classes, scoring, class_weight, grouped):
    X, y = blobs(200, n_classes)
    groups = np.arange(200) // 7 if grouped else None
    folds = (StratifiedGroupKFold if grouped else StratifiedKFold)(5, shuffle=True, random_state=0)
    ours = SVCCV(RBF(0.2), Cs=CS, scoring=scoring, class_weight=class_weight, tol=1e-7)
    theirs = svm.SVC(gamma=0.2, class_weight=class_weight, tol=1e-7)
    theirs = GridSearchCV(theirs, {"C": CS}, scoring=scoring, cv=folds).fit(X, y, groups=groups)
    ours.fit(X, y, groups)
    for name in ("split3_test_score", "mean_test_score", "std_test_score", "rank_test_score"):
        assert_allclose(ours.cv_results_[name], theirs.cv_results_[name])
    assert theirs.best_params_ == {"C": ours.C_}
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-3)


def test_no_kernel_value_is_computed_twice_not_even_for_the_refit():
    calls = []

    def closeness(a, b):
        calls.append((a, b))
        return np.exp(-abs(a - b) / 9)

    SVCCV(Pairwise(closeness), n_jobs=1).fit(list(range(60)), np.arange(60) // 10 % 3)
    between_items = [(a, b) for a, b in calls if a != b]
    assert len(between_items) == len(set(between_items)) > 0


def test_a_precomputed_matrix_and_a_saved_model_give_the_same(tmp_path):
    X, y = blobs()
    direct = SVCCV(RBF(0.2), Cs=[1, np.inf], tol=1e-7).fit(X, y)
    save(SVCCV("precomputed", Cs=[1, np.inf], tol=1e-7).fit(RBF(0.2)(X), y), tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert (loaded.C_, loaded.best_score_) == (direct.C_, direct.best_score_)
    assert_array_equal(loaded.predict(RBF(0.2)(X)), direct.predict(X))


def test_bad_folds_and_values_are_refused():
    X, y = blobs()
    with pytest.raises(ValueError, match="each of Cs"):
        SVCCV("rbf", Cs=[1, 0]).fit(X, y)
    with pytest.raises(ValueError, match="needs probabilities"):
        SVCCV("rbf", scoring="neg_log_loss").fit(X, y)
    with pytest.raises(DataError, match="200 items, but groups has 3"):
        SVCCV("rbf").fit(X, y, [1, 2, 3])
    with pytest.raises(DataError, match="groups"):
        SVCCV("rbf").fit(X, y, np.arange(200) % 2)
