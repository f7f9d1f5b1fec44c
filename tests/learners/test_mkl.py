"""Learned kernel weights, against a general solver and the definitions."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

from structk import SVC, DataError, LocalizedMKLClassifier, MKLClassifier, datasets, read
from structk.errors import UnsupportedError
from structk.kernels import RBF, Field, Linear, Pairwise, Polynomial, Spectrum, WeightedDegree
from structk.learners.base import machine_of
from structk.machines import mixture
from structk.machines.multiclass import Scheme
from structk.solver.workspace import Settings
from tests.learners.habits import check_copies, check_ctrl_c

KERNELS = [RBF(0.05), RBF(2.0), Linear(), 0.1 * Polynomial(2)]
LEARNERS = [
    MKLClassifier,
    lambda kernels, **more: LocalizedMKLClassifier(kernels, Linear(), **more),
]


def points(n=60, n_classes=2):
    random = np.random.default_rng(0)
    X = random.normal(size=(n, 3))
    height = X[:, 0] * X[:, 1] + X[:, 2] + random.normal(size=n) / 2
    return X, np.argsort(np.argsort(height)) * n_classes // n


def two_regions(n):
    """The sign of `a` decides on one side, and the distance from the origin on the other."""
    side, a, b, c = np.random.default_rng(0).normal(size=(4, n))
    records = pd.DataFrame({"side": side, "line": a, "ring": list(np.column_stack([b, c]))})
    return records, np.where(side < 0, a > 0, b**2 + c**2 > 1.4)


def dual_norm(p):
    return np.inf if p == 1 else 1 if p == np.inf else p / (p - 1)


@pytest.mark.parametrize("p", [1, 1.5, 2, 4])
def test_a_small_case_agrees_with_a_general_solver(p):
    X, y = points(30)
    signs = 2.0 * y - 1
    Qs = np.array([kernel(X) * np.outer(signs, signs) for kernel in KERNELS])
    # The dual, with a variable t[k] >= alpha'Q_k alpha / 2 for each kernel, or one for all.
    n_bounds, order = (1, 1) if p == 1 else (4, dual_norm(p))
    best = minimize(
        lambda v: np.linalg.norm(v[30:], order) - v[:30].sum(),
        np.r_[np.zeros(30), np.ones(n_bounds)],
        method="SLSQP",
        bounds=[(0, 1)] * 30 + [(0, None)] * n_bounds,
        constraints=[
            {"type": "eq", "fun": lambda v: v[:30] @ signs},
            {"type": "ineq", "fun": lambda v: v[30:] - Qs @ v[:30] @ v[:30] / 2},
        ],
        options={"ftol": 1e-11, "maxiter": 500},
    )
    model = MKLClassifier(KERNELS, norm=p, tol=1e-7).fit(X, y)
    assert model.objective_[0] == pytest.approx(best.fun, rel=1e-6)
    if p > 1:
        expected = best.x[30:] ** (1 / (p - 1))
        np.testing.assert_allclose(
            model.weights_, expected / np.linalg.norm(expected, p), atol=2e-3
        )


@pytest.mark.parametrize("p", [1, 1.1, 2, np.inf])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_duality_gap_closes(p, n_classes):
    X, y = points(150, n_classes)
    weights = np.random.default_rng(1).integers(0, 3, 150)
    model = MKLClassifier(KERNELS, C=2, norm=p, multiclass="ova", tol=1e-6).fit(X, y, weights)
    assert model.weights_.min() >= 0
    assert np.linalg.norm(model.weights_, p) == pytest.approx(1)
    assert model.duality_gap_ <= 1e-6
    betas, scores = model.dual_coef_, model.decision_function(X).reshape(150, -1)
    squares = [np.trace(betas @ k(model.support_vectors_) @ betas.T) for k in KERNELS]
    signs = np.where(y[:, None] == (range(3) if n_classes == 3 else [1]), 1, -1)
    primal = model.weights_ @ squares / 2 + 2 * weights @ np.maximum(1 - signs * scores, 0).sum(1)
    dual = np.abs(betas).sum() - np.linalg.norm(squares, dual_norm(p)) / 2
    assert 0 <= primal - dual < 1e-5 * primal


def test_weights_settle_even_if_equal_ones_close_the_gap():
    # Of multiples of one kernel, the best weights of length 1 are in the ratio of the factors.
    model = MKLClassifier([RBF(1.0), 1.03 * RBF(1.0)]).fit(*points())
    np.testing.assert_allclose(model.weights_, [1, 1.03] / np.hypot(1, 1.03), atol=4e-3)


def test_the_model_is_libsvm_on_the_weighted_sum():
    X, y = points(120, 4)
    options = {"C": 3, "tol": 1e-6, "class_weight": {0: 2}}
    model = MKLClassifier(KERNELS, **options).fit(X[:90], y[:90])
    K = sum(w * kernel(X, X[:90]) for w, kernel in zip(model.weights_, KERNELS, strict=True))
    expected = (
        svm.SVC(kernel="precomputed", **options).fit(K[:90], y[:90]).decision_function(K[90:])
    )
    np.testing.assert_allclose(model.decision_function(X[90:]), expected, atol=1e-4)


def test_each_matrix_is_computed_once():
    calls = []
    kernel = Pairwise(lambda a, b: calls.append(1) or np.exp(-abs(a[0] - b[0])))
    X, y = points(60, 3)
    kernel(X)
    once = len(calls)
    MKLClassifier([kernel, Linear()], norm=1, probability=True).fit(X, y)
    assert len(calls) == 2 * once


@pytest.mark.parametrize("learner", LEARNERS)
def test_threads_and_a_lack_of_memory_change_nothing(learner, monkeypatch):
    X, y = points(90, 3)
    expected = learner(KERNELS, n_jobs=1).fit(X, y).decision_function(X)
    threaded = learner(KERNELS, n_jobs=3).fit(X, y)
    np.testing.assert_array_equal(threaded.decision_function(X), expected)
    monkeypatch.setattr(mixture, "memory_limit", lambda: 50_000)
    np.testing.assert_allclose(learner(KERNELS).fit(X, y).decision_function(X), expected, atol=1e-3)


def test_random_dna_gets_next_to_no_weight(data):
    files = {name: data / "sequences" / f"nfe2.train.{name}.fa.gz" for name in ("pos", "neg")}
    train, random = read(files), np.random.default_rng(0)
    X = [{"dna": x, "noise": "".join(random.choice(list("ACGT"), len(x)))} for x in train.X]
    kernels = [Field("dna", Spectrum(k=6)), Field("noise", Spectrum(k=3))]
    assert MKLClassifier(kernels, norm=1).fit(X, train.y).weights_[1] < 0.05


def test_on_splice_junctions_weights_do_no_worse_than_the_plain_sum():
    splice = datasets.load("splice")
    order = np.random.default_rng(0).permutation(len(splice.y))
    X, y = [splice.X[i] for i in order], splice.y[order]
    kernels = [WeightedDegree(degree=3), WeightedDegree(), Spectrum(k=3), Spectrum(k=6)]
    plain, *learned = (
        model.fit(X[:1500], y[:1500]).score(X[1500:], y[1500:])
        for model in (SVC(sum(kernels)), MKLClassifier(kernels), MKLClassifier(kernels, norm=1))
    )
    assert min(learned) >= plain > 0.9


@pytest.mark.parametrize("gate", [Linear(), RBF(0.5), 1e6 * Polynomial(1, coef0=1e3)])
def test_gates_beat_global_weights_where_two_regions_need_different_kernels(gate):
    X, y = two_regions(1000)
    kernels = [Field("line", Linear()), Field("ring", RBF(0.5))]
    everywhere = MKLClassifier(kernels).fit(X[:400], y[:400])
    gated = LocalizedMKLClassifier(kernels, Field("side", gate)).fit(X[:400], y[:400])
    assert everywhere.score(X[400:], y[400:]) < 0.8
    assert gated.score(X[400:], y[400:]) > 0.93
    assert np.mean(gated.local_weights(X).argmax(axis=1) == (X["side"] > 0)) > 0.95


def test_a_gated_model_is_libsvm_on_the_gated_kernel():
    X, y = points(120, 3)
    model = LocalizedMKLClassifier(KERNELS, RBF(0.1), tol=1e-5).fit(X[:90], y[:90])
    gates = model.local_weights(X)
    np.testing.assert_allclose(gates.sum(axis=1), 1)
    assert gates.std(axis=0).max() > 0.1
    K = sum(np.outer(g, g[:90]) * k(X, X[:90]) for g, k in zip(gates.T, KERNELS, strict=True))
    peer = svm.SVC(kernel="precomputed", tol=1e-5).fit(K[:90], y[:90])
    np.testing.assert_allclose(model.decision_function(X), peer.decision_function(K), atol=1e-3)
    with pytest.raises(UnsupportedError, match="local_weights"):
        machine_of(model, (0, 1))


def test_the_slope_along_the_gates_is_the_finite_difference():
    X, y = points(50, 3)
    settings, random = Settings(tol=1e-10), np.random.default_rng(0)
    matrices = mixture.keep_matrices(KERNELS, X, settings, 1)
    mix = mixture.Mixture(matrices, settings, Scheme(3), y, np.ones(50), 1)
    gates, change = softmax(random.normal(size=(50, 4)), axis=1), 1e-6 * random.normal(size=(50, 4))
    difference = (mix.fit(gates + change).value - mix.fit(gates - change).value) / 2
    assert -np.sum(mix.pulls(mix.fit(gates), gates) * change) == pytest.approx(difference, rel=1e-4)


@pytest.mark.parametrize("learner", LEARNERS)
def test_one_kernel_is_svc_and_empty_kernels_do_no_harm(learner):
    X, y = points()
    expected = SVC(RBF(0.5)).fit(X, y).decision_function(X)
    np.testing.assert_allclose(
        learner([RBF(0.5)]).fit(X, y).decision_function(X), expected, atol=5e-3
    )
    assert learner([RBF(0.5), 0 * Linear()]).fit(X, y).score(X, y) > 0.85
    assert np.isfinite(learner([Linear(), Linear()]).fit(0 * X, y).decision_function(X)).all()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (MKLClassifier([]), "list of one or more kernels"),
        (MKLClassifier(Linear()), "list of one or more kernels"),
        (MKLClassifier([Linear(), "precomputed"]), r"kernels\[1\] must be a kernel object"),
        (MKLClassifier(KERNELS, norm=0.5), "norm must be a number of at least 1"),
        (MKLClassifier(KERNELS, C=np.inf), "C must be a finite number"),
        (LocalizedMKLClassifier(KERNELS, None), "gate must be a kernel object"),
    ],
)
def test_bad_parameters(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*points())


def test_a_missing_field_is_named():
    with pytest.raises(DataError, match="item 1: it has no field 'b'"):
        MKLClassifier([Field(n, Linear()) for n in "ab"]).fit([{"a": 1, "b": 1}, {"a": 2}], [0, 1])


def test_an_open_gap_draws_a_warning():
    with pytest.warns(ConvergenceWarning) as caught:
        model = MKLClassifier(KERNELS, norm=1, max_iter=3).fit(*points())
    assert any("duality gap" in str(warning.message) for warning in caught)
    assert model.fit_status_ == 1


@pytest.mark.parametrize("learner", LEARNERS)
def test_copies_and_progress(learner, tmp_path, capsys):
    X, y = points(60, 3)
    model = learner(KERNELS, verbose=True).fit(X, y)
    shown = capsys.readouterr().err
    assert "Gram matrices: 100%" in shown
    assert "Kernel weights: 100%" in shown or "Gates: 100%" in shown
    check_copies(model, lambda m: m.fit(X, y), lambda m: m.decision_function(X), tmp_path)


@pytest.mark.parametrize("learner", LEARNERS)
def test_ctrl_c(learner):
    model = learner([Linear(), 2 * Linear()], C=1e9, multiclass="ova", max_iter=10**8, n_jobs=2)
    check_ctrl_c(lambda: model.fit(*points(800, 3)))


def expected_failures(estimator):
    reason = "asks for 1e-7 of a solver that stops at tol=1e-3"
    return {
        f"check_sample_weight_equivalence_on_{form}_data": reason for form in ("dense", "sparse")
    }


@parametrize_with_checks(
    [MKLClassifier(["rbf", Linear()]), LocalizedMKLClassifier([RBF(0.5), RBF(2)], "linear")],
    expected_failed_checks=expected_failures,
)
def test_estimator_check(estimator, check):
    check(estimator)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_search_reaches_into_the_list_of_kernels(learner):
    X, y = points()
    model = learner([RBF(0.5), Linear()])
    assert model.get_params()["kernels__0__gamma"] == 0.5
    grid = {"kernels__0__gamma": [2.0], "kernels__1": [RBF(0.1)]}
    assert GridSearchCV(model, grid, cv=2).fit(X, y).best_estimator_.kernels == [RBF(2.0), RBF(0.1)]
    assert model.kernels == [RBF(0.5), Linear()]
    with pytest.raises(ValueError, match="no parameter 'kernels__2__gamma'"):
        model.set_params(kernels__2__gamma=1)
