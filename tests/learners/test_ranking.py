"""RankSVM, against the same problem on explicit differences."""

import tracemalloc

import numpy as np
import pytest
import sklearn
from scipy import sparse
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from structk import DataError, RankSVM, datasets, read
from structk.kernels import RBF, Linear, Pairwise, SubsetTree
from structk.rankings import ndcg
from tests.learners.habits import check_copies, check_ctrl_c
from tests.test_rankings import slow_pairs


def graded(n=90, n_groups=6, width=5):
    random = np.random.default_rng(0)
    X = random.normal(size=(n, width)) * (random.random((n, width)) < 0.7)
    y = (X[:, 0] + X[:, 1] ** 2 + random.normal(size=n)).round()
    return X, y, random.integers(0, n_groups, n)


def duality_gap(model, K, y, groups):
    """The primal value of the model's own scores less its dual value, as a share."""
    beta = np.zeros(len(K))
    beta[model.support_] = model.dual_coef_[0]
    scores = K @ beta
    is_pair = (groups[:, None] == groups) & (y[:, None] > y)
    losses = np.maximum(1 - (scores[:, None] - scores), 0)[is_pair]
    return abs(1 + model.objective_[0] / (beta @ scores / 2 + model.C * losses.sum()))


@pytest.mark.parametrize("C", [0.01, 1])
@pytest.mark.parametrize("form", ["dense", "sparse", "mappings", "rows", "precomputed"])
def test_it_reaches_the_optimum_of_an_svm_on_differences(form, C):
    X, y, groups = graded()
    better, worse = np.transpose(slow_pairs(y, groups))
    signs = np.resize([1, -1], len(better))
    peer = LinearSVC(
        C=C, loss="hinge", fit_intercept=False, tol=1e-9, max_iter=10**6, random_state=0
    )
    w = peer.fit((X[better] - X[worse]) * signs[:, None], signs).coef_[0]
    optimum = w @ w / 2 + C * np.maximum(1 - (X[better] - X[worse]) @ w, 0).sum()
    kernel, items = {
        "dense": ("linear", X),
        "sparse": ("linear", sparse.csr_array(X)),
        "mappings": (Linear(), [dict(enumerate(x)) for x in X]),
        "rows": (1.0 * Linear(), X),
        "precomputed": ("precomputed", X @ X.T),
    }[form]
    model = RankSVM(kernel, C=C, tol=1e-7).fit(items, y, groups=groups)
    np.testing.assert_allclose(model.predict(items), X @ w, atol=1e-5)
    assert -model.objective_[0] == pytest.approx(optimum, rel=1e-7)
    if form == "dense":
        np.testing.assert_allclose(model.coef_, [w], atol=1e-5)


def test_trees_and_explicit_pairs_agree_with_a_general_solver():
    trees, random = datasets.load("questions").X[:40], np.random.default_rng(0)
    pairs = [tuple(random.choice(35, 2, replace=False)) for _ in range(60)]
    K, A = SubsetTree()(trees), np.array([np.eye(40)[i] - np.eye(40)[j] for i, j in pairs])
    Q = A @ K @ A.T
    best = minimize(
        lambda a: (a @ Q @ a / 2 - a.sum(), Q @ a - 1),
        np.zeros(60),
        jac=True,
        bounds=[(0, 2)] * 60,
        options={"ftol": 1e-15, "gtol": 1e-9},
    )
    model, scores = RankSVM(SubsetTree(), C=2, tol=1e-7).fit(trees, pairs=pairs), K @ A.T @ best.x
    np.testing.assert_allclose(model.predict(trees), scores, atol=1e-4)
    clear = [pair for pair, margin in zip(pairs, A @ scores, strict=True) if abs(margin) > 0.01]
    expected = np.mean([scores[i] > scores[j] for i, j in clear])
    assert model.score(trees, pairs=clear) == expected


@pytest.mark.parametrize("n_groups", [1, 40])
def test_many_batches_reach_one_optimum_whatever_the_cache_and_threads(n_groups):
    X, y, groups = graded(600, n_groups)
    roomy, cramped = (
        RankSVM(RBF(0.3), C=0.01, cache_size=size, n_jobs=n_jobs).fit(X, y, groups=groups)
        for size, n_jobs in [(200, 1), (0.05, 2)]
    )
    assert duality_gap(roomy, RBF(0.3)(X), y, groups) < 1e-4
    np.testing.assert_array_equal(roomy.dual_coef_, cramped.dual_coef_)


@pytest.mark.parametrize(("C", "scale", "shift"), [(1e4, 1, 0), (1, 1e3, 0), (1, 1, 1e4)])
def test_an_ill_conditioned_linear_problem_is_solved(C, scale, shift):
    X, y, groups = graded(400, 10)
    X = X * np.geomspace(0.1, scale, 5)
    model = RankSVM(C=C).fit(X + shift, y, groups=groups)
    assert model.fit_status_ == 0
    assert duality_gap(model, X @ X.T, y, groups) < 1e-4


def test_a_million_pairs_take_little_memory():
    random = np.random.default_rng(0)
    X = random.normal(size=(2000, 3))
    y = X[:, 0] > np.median(X[:, 0])
    tracemalloc.start()
    model = RankSVM(RBF(0.1), C=1e-3).fit(X, y, groups=np.zeros(2000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6
    assert model.score(X, y, groups=np.zeros(2000)) > 0.999


def test_a_kernel_is_asked_only_for_the_items_rows_and_each_once():
    calls = []
    kernel = Pairwise(lambda a, b: calls.append(1) or np.exp(-abs(a - b)))
    RankSVM(kernel, n_jobs=1).fit(list(range(30)), range(30), groups=[0] * 30)
    assert len(calls) <= 30 * 30 + 30


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_contradictions_get_a_soft_margin(kernel):
    X = [[0.0], [1.0], [1.0]]
    level = RankSVM(kernel).fit(X, pairs=[(0, 1), (1, 0), (1, 2)])
    np.testing.assert_allclose(level.predict(X), 0, atol=1e-9)
    assert (level.objective_[0], level.n_bounded_[0]) == (pytest.approx(-3), 3)
    scores = RankSVM(kernel, C=10).fit(X, pairs=[(1, 0), (0, 1), (1, 0)]).predict(X)
    assert scores[1] - scores[0] == pytest.approx(1, abs=2e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "needs grades y with groups="),
        ({"y": [0, 1, 2]}, "y needs groups="),
        ({"y": [1, 1, 2], "groups": list("aab")}, "no pair to rank"),
        ({"y": [0, 1, 2], "groups": [3]}, "not the groups' sizes"),
        ({"y": [0, np.nan, 2], "groups": [0, 0, 0]}, "item 1: its y is NaN"),
        ({"y": [0, 1, 2], "pairs": [(0, 1)]}, "not both"),
        ({"pairs": []}, "no pair to rank"),
        ({"pairs": (0, 1)}, "must be a list of"),
        ({"pairs": [(0, 1), (2,)]}, "must be a list of"),
        ({"pairs": [(0.5, 1)]}, "whole position"),
        ({"pairs": [(0, 1), (3, 1)]}, r"pair 1 is \(3, 1\), but X has items 0 to 2"),
        ({"pairs": [(0, -1)]}, "X has items 0 to 2"),
        ({"pairs": [(2, 2)]}, "better than itself"),
    ],
)
def test_bad_orders_are_refused(arguments, message):
    X = np.eye(3)
    for method in RankSVM().fit, RankSVM().fit(X, pairs=[(0, 1)]).score:
        with pytest.raises(DataError, match=message):
            method(X, **arguments)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_the_step_limit_warns_and_leaves_a_usable_model(kernel):
    X, y, groups = graded()
    with pytest.warns(ConvergenceWarning, match="limit of 200 iterations"):
        model = RankSVM(kernel, C=0.1, max_iter=200).fit(X, y, groups=groups)
    assert model.n_iter_ == 200
    assert RankSVM(kernel, C=0.1).fit(X, y, groups=groups).objective_ < model.objective_ < 0
    assert model.score(X, y, groups=groups) > 0.5  # better than chance


def test_a_search_hands_on_the_groups_or_fails():
    X, y, groups = graded()
    search = GridSearchCV(RankSVM(), {"C": [0.1]}, cv=GroupKFold(3), error_score="raise")
    with pytest.raises(DataError, match="enable_metadata_routing"):
        search.fit(X, y, groups=groups)
    with sklearn.config_context(enable_metadata_routing=True):
        search.fit(X, y, groups=groups)
    by_hand = [
        RankSVM(C=0.1).fit(X[a], y[a], groups=groups[a]).score(X[b], y[b], groups=groups[b])
        for a, b in GroupKFold(3).split(X, y, groups)
    ]
    assert search.best_score_ == pytest.approx(np.mean(by_hand))


class OneList(RankSVM):
    """scikit-learn's checks pass no groups, so this takes all their items as one."""

    def fit(self, X, y):
        return super().fit(X, y, groups=np.zeros(len(np.atleast_1d(y))))

    def score(self, X, y):
        return super().score(X, y, groups=np.zeros(len(np.atleast_1d(y))))


@parametrize_with_checks([OneList(), OneList("rbf"), OneList("precomputed", C=0.01)])
def test_estimator_check(estimator, check):
    check(estimator)


def test_copies_and_progress(tmp_path, capsys):
    X, y, groups = graded()
    model = RankSVM("rbf", verbose=True).fit(X, y, groups=groups)
    assert "Training: 100%" in capsys.readouterr().err
    check_copies(model, lambda m: m.fit(X, y, groups=groups), lambda m: m.predict(X), tmp_path)


@pytest.mark.parametrize(("kernel", "width"), [("linear", 2500), (1.0 * Linear(), 5)])
def test_ctrl_c(kernel, width):
    X, y, groups = graded(600, 1, 5)
    model = RankSVM(kernel, C=1e6, max_iter=10**9, n_jobs=2)
    check_ctrl_c(lambda: model.fit(np.tile(X, width // 5), y, groups=groups))


def test_web_queries_are_ranked_as_svm_light_ranks_them(data):
    train, test = (read(data / "vectors" / name) for name in ("lgbm_rank.gz", "lgbm_rank.t.gz"))
    model = RankSVM(C=0.01).fit(train.X, train.y, groups=train.groups)
    assert model.objective_[0] == pytest.approx(-88.04214, abs=1e-4)
    assert model.score(test.X, test.y, groups=test.groups) == pytest.approx(0.6755, abs=5e-4)
    assert ndcg(test.y, model.predict(test.X), test.groups) == pytest.approx(0.72, abs=5e-3)


def test_a_pipeline_scores_by_group():
    X, y, groups = graded()
    Z = StandardScaler().fit_transform(X)
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(StandardScaler(), RankSVM()).fit(X, y, groups=groups)
        share = pipeline.score(X, y, groups=groups)
    assert share == RankSVM().fit(Z, y, groups).score(Z, y, groups)
    with pytest.raises(ValueError, match="takes no weights"):
        pipeline[-1].score(Z, y, groups, sample_weight=np.ones(len(y)))
