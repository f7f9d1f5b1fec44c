import signal
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from sklearn import svm
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from structk import SVC, SVDD, SVR, DataError, NuSVC, NuSVR, OneClassSVM, load, read, save
from structk.kernels import RBF, Linear, Polynomial, Sigmoid
from tests.learners.oracles import blobs, full_coefficients, kkt_gap

X, Y = blobs(150)
FAMILY = [SVC(probability=True, random_state=0), NuSVC(), SVR(), NuSVR(), OneClassSVM(), SVDD()]
each_of_the_family = pytest.mark.parametrize("model", FAMILY, ids=lambda m: type(m).__name__)


def scores(model, Z):
    return getattr(model, "decision_function", model.predict)(Z)


@pytest.mark.parametrize("kind", [NuSVC, SVR, NuSVR, OneClassSVM])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_weighted_fits_have_scikit_learns_attributes(kind, kernel):
    weights = np.random.default_rng(0).uniform(0.5, 2, len(Y))
    y = Y if kind is NuSVC else X[:, 0] ** 2 + Y
    options = {"nu": 0.8} if kind is NuSVC else {}  # at 0.5 no linear margin exists
    ours, theirs = (
        cls(kernel=kernel, tol=1e-7, **options).fit(X + 1, y, sample_weight=weights)
        for cls in (kind, getattr(svm, kind.__name__))
    )
    assert_allclose(scores(ours, X), scores(theirs, X), atol=1e-3, rtol=1e-4)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-3, rtol=1e-4)
    if kernel == "linear":
        assert_allclose(ours.coef_, theirs.coef_, atol=1e-3, rtol=1e-4)
    else:
        assert_array_equal(ours.support_, theirs.support_)
        assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-2)


@pytest.mark.parametrize("kernel", [Linear(), RBF(0.1), Polynomial(2, gamma=0.1)], ids=repr)
@pytest.mark.parametrize("options", [{"nu": 0.3}, {"C": 0.07}, {"C": np.inf}], ids=str)
def test_svdd_agrees_with_a_general_solver(kernel, options):
    K = kernel(X[:40])
    best = minimize(
        lambda b: b @ K @ b - b @ K.diagonal(),
        np.full(40, 1 / 40),
        jac=lambda b: 2 * K @ b - K.diagonal(),
        bounds=[(0, C := min(options.get("C", 1 / 12), 1))] * 40,
        constraints={"type": "eq", "fun": lambda b: b.sum() - 1},
        method="SLSQP",
        options={"ftol": 1e-13, "maxiter": 1000},
    )
    model = SVDD(kernel, tol=1e-8, **options).fit(X[:40])
    assert_allclose(model.objective_, best.fun, rtol=1e-7)
    distances = kernel.diag(X) - 2 * kernel(X, X[:40]) @ best.x + best.x @ K @ best.x
    assert_allclose(-model.score_samples(X), distances, rtol=1e-3)
    on_the_sphere = (best.x > 1e-5) & (best.x < C - 1e-5)
    assert_allclose(distances[:40][on_the_sphere], model.radius_**2, rtol=1e-3)
    assert_allclose(
        model.decision_function(X), model.radius_**2 + model.score_samples(X), atol=1e-12
    )


def test_svdd_on_a_matrix_needs_the_items_own_values_unless_they_are_constant():
    for kernel in (RBF(0.1), Linear()):
        expected = SVDD(kernel, tol=1e-8).fit(X).decision_function(X[:9])
        model = SVDD("precomputed", tol=1e-8).fit(kernel(X))
        given = {} if kernel == RBF(0.1) else {"diagonal": kernel.diag(X[:9])}
        assert_allclose(model.decision_function(kernel(X[:9], X), **given), expected, atol=1e-6)
    with pytest.raises(DataError, match="pass diagonal="):
        model.predict(kernel(X[:9], X))


@each_of_the_family
def test_a_zero_weight_equals_a_removed_row(model):
    keep = np.arange(len(Y)) % 3 > 0
    weighted = clone(model).fit(X, Y, sample_weight=keep * 1.0)
    assert_allclose(scores(weighted, X), scores(clone(model).fit(X[keep], Y[keep]), X), atol=1e-9)


@each_of_the_family
def test_a_whole_weight_equals_repeated_rows(model):
    exact = {"gamma": 0.2, "tol": 1e-10} | ({"probability": False} if type(model) is SVC else {})
    model, counts = clone(model).set_params(**exact), np.arange(len(Y)) % 3
    repeated = clone(model).fit(X.repeat(counts, axis=0), Y.repeat(counts))
    assert_allclose(
        scores(model.fit(X, Y, sample_weight=counts), X), scores(repeated, X), atol=1e-7
    )


@each_of_the_family
def test_saves_and_loads(model, tmp_path):
    save(model := clone(model).fit(X, Y), tmp_path / "model")
    assert_array_equal(scores(load(tmp_path / "model"), X), scores(model, X))


@pytest.mark.parametrize("model", [SVR(C=300), NuSVR(C=100), NuSVC(nu=0.15, gamma=0.5)], ids=repr)
def test_shrinking_ends_at_the_same_optimum(model):
    Z, y = blobs(900 if type(model) is NuSVC else 400)
    shrunk, plain = (
        clone(model).set_params(shrinking=s, tol=1e-5).fit(Z, y) for s in (True, False)
    )
    assert np.min(shrunk.n_iter_) > 3000
    assert_allclose(shrunk.objective_, plain.objective_, rtol=1e-5)


def test_the_hard_margin_worked_by_hand():
    points = [[0, 0], [0, 5], [-1, 2], [1e-3, 2], [4, 4]]
    model = SVC("linear", C=np.inf, tol=1e-6).fit(points, [0, 0, 0, 1, 1])
    assert_allclose(model.margin_, 5e-4, rtol=1e-4)
    assert_allclose(model.coef_, [[2000, 0]], atol=0.1)
    assert model.n_bounded_.tolist() == [0]


def test_the_hard_margin_separates_what_can_be_separated():
    model = SVC(RBF(0.3), C=np.inf).fit(X, Y)
    assert kkt_gap(RBF(0.3)(X), 2.0 * Y - 1, full_coefficients(model), np.inf) < 1.01e-3


@pytest.mark.parametrize(
    ("kernel", "Z"), [("linear", X), ("rbf", np.zeros((150, 2))), (Sigmoid(), X)], ids=range(3)
)
def test_a_hard_margin_that_does_not_exist_warns_and_softens(kernel, Z):
    with pytest.warns(ConvergenceWarning, match="no hard margin"):
        model = SVC(kernel, C=np.inf, tol=1e-9).fit(Z, Y)
    assert_allclose(
        model.decision_function(Z), SVC(kernel, tol=1e-9).fit(Z, Y).decision_function(Z), atol=1e-7
    )


@each_of_the_family
@pytest.mark.filterwarnings("ignore:.*no margin")
def test_an_indefinite_matrix_ends_with_a_finite_model(model):
    noise = np.random.default_rng(0).normal(size=(150, 150))
    K = noise + noise.T
    np.fill_diagonal(K, 1)
    model = clone(model).set_params(kernel="precomputed").fit(K, Y)
    assert np.isfinite(scores(model, K)).all()
    assert np.max(model.n_iter_) < 10**5


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_scale_of_the_kernel_does_not_matter(scale):
    plain = SVC(Linear(), tol=1e-6).fit(X, Y).decision_function(X)
    scaled = SVC(scale * Linear(), C=1 / scale, tol=1e-6).fit(X, Y).decision_function(X)
    assert_allclose(scaled, plain, atol=1e-4)


def test_unscaled_features_lose_nothing_to_float32(data):
    guide = read(data / "vectors/svmguide1.gz")
    Z, y = guide.X.toarray()[::6], guide.y[::6]
    model = SVC("linear").fit(Z, y)
    assert kkt_gap(Z @ Z.T, 2.0 * y - 1, full_coefficients(model), 1) < 1.01e-3

    houses = read(data / "vectors/cadata.gz")
    Z, y = houses.X.toarray()[::20], houses.y[::20]
    model = SVR(C=1e6, epsilon=1e3, gamma=1e-6).fit(Z, y)
    free = model.support_[np.abs(model.dual_coef_[0]) < 1e6]
    assert_allclose(np.abs(model.predict(Z[free]) - y[free]), 1e3, rtol=0, atol=1e-3)


@pytest.mark.parametrize(
    ("model", "change"), [(SVC(C=10), {"C": 12}), (SVC(C=10), {"C": 9}), (NuSVC(), {"nu": 0.49})]
)
def test_a_warm_start_reaches_the_same_optimum_in_fewer_steps(model, change):
    Z, y = blobs(400, 3)
    cold = clone(model).set_params(**change).fit(Z, y)
    warm = clone(model).set_params(warm_start=True).fit(Z, y).set_params(**change).fit(Z, y)
    assert_allclose(warm.objective_, cold.objective_, rtol=1e-3 if "nu" in change else 1e-5)
    assert warm.n_iter_.sum() < cold.n_iter_.sum()
    other = np.roll(y, 1)
    assert_allclose(
        warm.fit(Z, other).objective_,
        cold.fit(Z, other).objective_,
        rtol=1e-1 if "nu" in change else 1e-5,
    )


def test_a_nu_too_small_for_any_margin_warns():
    with pytest.warns(ConvergenceWarning, match="raise nu"):
        NuSVC("linear", nu=0.1).fit(X, Y)


def test_an_infeasible_nu_names_the_largest():
    with pytest.raises(ValueError, match=r"at most 0\.2"):
        NuSVC().fit(X[:10], [1] + [0] * 9)


def test_targets_inside_the_tube_give_a_constant():
    assert_allclose(SVR(epsilon=5).fit(X, Y).predict(X[:3]), 0.5)


def test_verbose_shows_the_gap(capsys):
    SVC(verbose=True).fit(X, Y)
    assert "Training: 100% gap 0.000" in capsys.readouterr().err


@pytest.mark.parametrize(("n_classes", "n_jobs"), [(2, 1), (2, 2), (3, 2)])
def test_ctrl_c_stops_a_fit(n_classes, n_jobs):
    program = f"""if True:
        import numpy as np, structk, structk.progress as progress
        progress._SECONDS_BETWEEN_LINES = 0
        X = np.random.default_rng(0).normal(size=(6000, 30)) * 1e3
        model = structk.SVC("linear", max_iter=10**15, tol=1e-300, verbose=True, n_jobs={n_jobs})
        model.fit(X, np.arange(6000) % {n_classes})
    """
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as fit:
        try:
            assert b"gap" in fit.stderr.readline()
            fit.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in fit.communicate(timeout=60)[1]
        finally:
            fit.kill()


@pytest.mark.parametrize(("scale", "weight"), [(1e-2, 1), (1e-9, 1), (1, 1e-3)])
def test_svdd_does_not_depend_on_the_scale_of_items_or_weights(scale, weight):
    Z = np.random.default_rng(0).normal(size=(1000, 2))
    for options in ({"C": np.inf}, {"nu": 0.1}):
        scaled = SVDD("linear", **options).fit(Z * scale, sample_weight=np.full(1000, weight))
        assert_allclose(scaled.radius_ / scale, SVDD("linear", **options).fit(Z).radius_, 1e-3)
