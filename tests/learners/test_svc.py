import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.multiclass import OneVsRestClassifier

from structk import SVC, DataError, OneClassSVM, PrimalSVC
from structk.kernels import RBF, Linear, Spectrum
from structk.learners.base import machine_of
from tests.learners.oracles import blobs, dual_objective, full_coefficients, kkt_gap


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("C", [0.01, 1, 30])
def test_reaches_scikit_learns_objective(kernel, C):
    X, y = blobs()
    weights = np.random.default_rng(0).uniform(0.2, 3, len(y))
    options = {"kernel": kernel, "C": C, "gamma": 0.2, "coef0": 1, "class_weight": {0: 2}}
    ours, theirs = (cls(**options).fit(X, y, weights) for cls in (SVC, svm.SVC))
    K = pairwise_kernels(X, metric=kernel, filter_params=True, gamma=0.2, coef0=1, degree=3)
    assert_allclose(ours.objective_, dual_objective(K, theirs), rtol=1e-4)
    assert_allclose(ours.objective_, dual_objective(K, ours), rtol=1e-5)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_attributes_and_scores_are_scikit_learns(n_classes, kernel):
    X, y = blobs(150, n_classes)
    y = np.array(list("dbca"))[y]
    ours, theirs = (
        cls(kernel=kernel, tol=1e-7, class_weight="balanced").fit(X, y) for cls in (SVC, svm.SVC)
    )
    for name in ("classes_", "support_", "n_support_", "support_vectors_", "shape_fit_"):
        assert_array_equal(getattr(ours, name), getattr(theirs, name))
    for name in ("dual_coef_", "intercept_", "class_weight_", "coef_")[: 3 + (kernel == "linear")]:
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-3)
    Z = np.random.default_rng(1).normal(size=(80, 6))
    for setting in (
        {},
        {"break_ties": True},
        {"break_ties": False, "decision_function_shape": "ovo"},
    ):
        ours.set_params(**setting), theirs.set_params(**setting)
        assert_allclose(ours.decision_function(Z), theirs.decision_function(Z), atol=1e-3)
        assert_array_equal(ours.predict(Z), theirs.predict(Z))


def test_one_vs_all_is_a_machine_for_each_class():
    X, y = blobs(150, 4)
    ours = SVC(RBF(0.2), multiclass="ova", tol=1e-6).fit(X, y)
    theirs = OneVsRestClassifier(svm.SVC(gamma=0.2, tol=1e-6)).fit(X, y)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)
    assert_array_equal(ours.predict(X), theirs.predict(X))
    by_hand = RBF(0.2)(X, ours.support_vectors_) @ ours.dual_coef_.T + ours.intercept_
    assert_allclose(ours.decision_function(X), by_hand, atol=1e-12)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_precomputed_matrix_gives_the_kernels_model(dtype, order):
    X, y = blobs(150, 3)
    K = RBF(0.2)(X).astype(dtype, order=order)
    direct = SVC(RBF(0.2), tol=1e-6).fit(X[:100], y[:100])
    model = SVC("precomputed", tol=1e-6).fit(K[:100, :100], y[:100])
    assert_allclose(model.decision_function(K[100:, :100]), direct.decision_function(X[100:]), 1e-4)


def test_sparse_and_dense_input_agree():
    X, y = blobs(150, 3)
    X = np.hstack([X * (X > 1), np.zeros((150, 9))])
    wide = sparse.csr_array(X)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    dense, other = (SVC(tol=1e-7).fit(M, y) for M in (X, wide))
    assert_allclose(other.decision_function(wide), dense.decision_function(X), atol=1e-5)
    assert_allclose(other.decision_function(wide[:, :6]), other.decision_function(X))
    assert sparse.issparse(other.dual_coef_)


@pytest.mark.parametrize("kernel", ["rbf", "precomputed"])
def test_a_zero_weight_equals_a_removed_row(kernel):
    X, y = blobs(150, 3)
    X = X @ X.T if kernel == "precomputed" else X
    keep = (np.arange(150) >= 40) & (y != 1)
    columns = keep if kernel == "precomputed" else slice(None)
    weighted = SVC(kernel, class_weight="balanced").fit(X, y, keep * 1.0)
    removed = SVC(kernel, class_weight="balanced").fit(X[keep][:, columns], y[keep])
    assert_array_equal(weighted.support_, np.flatnonzero(keep)[removed.support_])
    assert_allclose(weighted.decision_function(X), removed.decision_function(X[:, columns]))


@pytest.mark.parametrize("multiclass", ["ovo", "ova"])
def test_threads_and_cache_size_change_no_bit(multiclass):
    X, y = blobs(400, 3)
    first, *others = (
        SVC(C=50, multiclass=multiclass, n_jobs=n_jobs, cache_size=size).fit(X, y)
        for n_jobs, size in [(1, 200), (2, 200), (2, 1e-3)]
    )
    for other in others:
        assert_allclose(other.objective_, first.objective_, rtol=1e-6)
    assert_array_equal(others[0].dual_coef_, first.dual_coef_)


@pytest.mark.parametrize("shrinking", [True, False])
@pytest.mark.parametrize(("kernel", "C"), [(Linear(), 20), (RBF(0.1), 100), (RBF(0.05), 3000)])
def test_long_fits_end_at_the_optimum(kernel, C, shrinking):
    X, y = blobs(500)
    model = SVC(kernel, C=C, shrinking=shrinking, cache_size=0.3).fit(X, y)
    assert model.n_iter_[0] > 2000
    assert kkt_gap(kernel(X), 2.0 * y - 1, full_coefficients(model), C) < 2e-3


def test_the_iteration_limit_warns_and_keeps_a_usable_model():
    X, y = blobs()
    with pytest.warns(ConvergenceWarning, match=r"limit of 40 iterations.*lower C"):
        model = SVC(max_iter=40).fit(X, y)
    assert model.n_iter_.tolist() == [40]
    assert model.fit_status_ == 1
    assert model.score(X, y) > 0.75


def test_prediction_in_blocks_places_errors_in_the_whole(monkeypatch):
    X, y = blobs()
    rows = [dict(enumerate(row)) for row in X]
    model = SVC(RBF(0.2)).fit(rows, y)
    whole = model.decision_function(rows)
    monkeypatch.setattr("structk.items.BLOCK", 64)
    assert_array_equal(model.decision_function(rows), whole)
    with pytest.raises(DataError, match="item 200: it contains NaN"):
        model.predict([*rows, {0: np.nan}])


def test_a_fitted_model_pickles_and_ignores_later_changes_to_its_kernel():
    X, y = blobs()
    kernel = RBF(0.2)
    model = SVC(kernel).fit(X, y)
    scores = model.decision_function(X)
    kernel.set_params(gamma=9)
    assert_array_equal(pickle.loads(pickle.dumps(model)).decision_function(X), scores)


def test_any_ordinary_collection_of_items_will_do():
    words, y = ["abab", "cdcd", "abcd"], pd.Series(["x", "y", "x"], index=[7, 3, 5])
    expected = SVC(Spectrum(2)).fit(words, list(y)).decision_function(words)
    series = pd.Series(words, index=y.index)
    for X in (
        tuple(words),
        np.array(words),
        np.array(words)[:, None],
        series,
        series.to_frame("s"),
    ):
        assert_array_equal(SVC(Spectrum(2)).fit(X, y).decision_function(X), expected)


def test_one_machine_scores_towards_its_target():
    X, y = blobs(150, 3)
    pairs = SVC(decision_function_shape="ovo").fit(X, y)
    assert_allclose(machine_of(pairs, (2, 0)).scores(X)[:, 0], -pairs.decision_function(X)[:, 1])
    two = SVC().fit(X, y > 0)
    assert_allclose(machine_of(two).scores(X)[:, 0], two.decision_function(X))
    assert_allclose(machine_of(two, False).scores(X)[:, 0], -two.decision_function(X))
    with pytest.raises(ValueError, match="a pair of the classes"):
        machine_of(pairs, 1)


@pytest.mark.parametrize(
    ("kernel", "X", "y", "message"),
    [
        ("rbf", [[0], [1]], ["a", "a"], "only one class, 'a'"),
        ("rbf", [[0], [np.nan]], [0, 1], "item 1: it contains NaN"),
        ("rbf", [[0], [1]], [0, 1, 1], "2 items, but y has 3"),
        ("rbf", [[0], [1]], ["a", None], "item 1: its y is None"),
        ("rbf", [[0], [1]], pd.Series(["a", None], dtype="string"), "item 1: its y is <NA>"),
        ("rbf", [[0], [1]], [0.5, 1.5], "continuous"),
        ("rbf", ["ACGT", "TTTT"], [0, 1], "Spectrum"),
        ("rbf", [[1e200], [1]], [0, 1], "overflow"),
        ("precomputed", np.ones((2, 3)), [0, 1], "square"),
        (
            "precomputed",
            np.array([[1, 0], [np.inf, 1]]),
            [0, 1],
            "item 1: .* infinity, in column 0",
        ),
    ],
)
def test_bad_training_data_is_refused(kernel, X, y, message):
    with pytest.raises(DataError, match=message):
        SVC(kernel).fit(X, y)


def test_a_precomputed_test_matrix_of_the_wrong_shape_is_explained():
    model = SVC("precomputed").fit(np.eye(4), [0, 0, 1, 1])
    with pytest.raises(DataError, match=r"a column for each training item; .* transpose"):
        model.predict(np.ones((4, 2)))


@pytest.mark.parametrize(
    "options",
    [
        {"C": 0},
        {"C": np.nan},
        {"kernel": "gauss"},
        {"multiclass": "all"},
        {"tol": 0},
        {"n_jobs": 0},
    ],
)
def test_bad_parameters_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        SVC(**options).fit(*blobs())


@pytest.mark.parametrize(("kernel", "C"), [(RBF(0.01), 1), (Linear(), 0.01), (RBF(0.01), 1e5)])
def test_wide_vectors_lose_nothing_to_float32_products(kernel, C):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(333, 70)) + 0.3
    signs = np.sign(X[:, :9].sum(axis=1) + rng.normal(size=333) - 2.7)
    model = SVC(kernel, C=C).fit(X, signs)
    assert kkt_gap(kernel(X), signs, full_coefficients(model), C) < 1.02e-3


def test_one_huge_item_does_not_slow_the_steps_between_the_others():
    X, y = blobs()
    X[0] *= 1e4
    ours, theirs = (cls(kernel="poly", gamma=0.1).fit(X, y) for cls in (SVC, svm.SVC))
    assert ours.n_iter_[0] < 10 * theirs.n_iter_[0]
    assert ours.score(X, y) >= theirs.score(X, y) - 0.01
    hard = SVC("linear", C=np.inf).fit([[0], [0.01], [1e6]], [0, 1, 1])
    assert_allclose(hard.margin_, 0.005)


@pytest.mark.parametrize("multiclass", ["ovo", "ova"])
def test_a_class_of_weight_zero_is_left_out(multiclass):
    X, y = blobs(200, 4)
    weighted = SVC(multiclass=multiclass, class_weight={1: 0}).fit(X, y)
    removed = SVC(multiclass=multiclass).fit(X[y != 1], y[y != 1])
    assert weighted.classes_.tolist() == [0, 2, 3]
    assert_allclose(weighted.decision_function(X), removed.decision_function(X), atol=1e-9)


def test_a_failed_fit_leaves_the_last_model():
    X, y = blobs()
    model = SVC().fit(X, y)
    before = model.decision_function(X)
    with pytest.raises(DataError, match="one class"):
        model.fit(X[:, :2], y * 0)
    assert_array_equal(model.decision_function(X), before)


def test_a_model_ignores_later_changes_to_its_training_items():
    tokens = [["a", "b"], ["c", "d"]]
    model = SVC(Spectrum(1)).fit(tokens, [0, 1])
    tokens[0][:], tokens[1][:] = "cd", "ab"
    assert model.predict([["a"], ["c"]]).tolist() == [0, 1]


@pytest.mark.parametrize("learner", [SVC, PrimalSVC])
def test_data_that_matches_nothing_in_the_model_draws_a_warning(learner):
    model = learner(Spectrum(2)).fit(["abab", "cdcd"], [0, 1])
    with pytest.warns(UserWarning, match="2 of 3 items match nothing in the model"):
        model.predict(["xyz", "zyx", "abc"])
    with warnings.catch_warnings(action="error"):
        assert model.predict(["xyz", "dcd", "aba"])[1:].tolist() == [1, 0]
        SVC(Spectrum(1)).fit(["ab", "ac"], [0, 1]).predict(["abc"])  # whose terms cancel
        assert OneClassSVM(Spectrum(2)).fit(["abab", "abba"]).predict(["xyz"]) == -1


def test_the_weights_of_two_billion_features_take_no_room():
    X = sparse.csr_array(([1.0, 1.0], [7, 2 * 10**9 - 1], [0, 1, 2]), shape=(2, 2 * 10**9))
    weights = SVC("linear").fit(X, [0, 1]).coef_
    assert weights.shape == (1, 2 * 10**9)
    assert dict(zip(weights.indices, weights.data, strict=True)) == {7: -1, 2 * 10**9 - 1: 1}


def test_nan_among_text_labels_is_no_class():
    with pytest.raises(DataError, match="item 2: its y is NaN"):
        SVC().fit([[0], [1], [2]], ["a", "b", np.nan])
