import pickle
import signal
from itertools import pairwise

import numpy as np
import pytest
from nltk import Tree
from numpy.testing import assert_array_equal
from scipy import optimize, sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC

import structk
from structk import DataError, StructuredSVM, datasets
from structk.structured import Alignment, Chain, Grammar
from tests.structured import slow
from tests.structured.cases import CASES

each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)
CHAIN = CASES["chain"]


class Classes:
    """One of three classes, as in Crammer and Singer's SVM."""

    def joint_features(self, x, y):
        return np.outer(np.arange(3) == y, x).ravel()

    def loss(self, y_true, y):
        return y != y_true

    def decode(self, x, weights, y_true=None):
        losses = 0 if y_true is None else np.arange(3) != y_true
        return int(np.argmax(weights.reshape(3, -1) @ x + losses))


def changed(**methods):
    return type("Changed", (Classes,), methods)()


def points(n=40):
    X = np.random.default_rng(0).normal(size=(n, 3))
    return X[:, :2], X.argmax(axis=1)


@each_case
@pytest.mark.parametrize("C", [0.05, 2])
def test_reaches_the_optimum_of_the_problem_written_out(case, C):
    problem, n = case.problem, len(case.X)
    rows, losses = [], []
    for i, (x, truth) in enumerate(zip(case.X, case.y, strict=True)):
        for y in case.outputs(problem, x):
            difference = case.features(problem, x, truth) - case.features(problem, x, y)
            rows.append([*difference, *(np.arange(n) == i)])
            losses.append(case.loss(truth, y))
    A = np.array(rows, dtype=float)
    best = optimize.minimize(
        lambda v: (v[:-n] @ v[:-n] / 2 + C * v[-n:].sum(), np.r_[v[:-n], [C] * n]),
        np.r_[np.zeros(A.shape[1] - n), [max(losses)] * n],
        jac=True,
        method="SLSQP",
        constraints=optimize.LinearConstraint(A, lb=losses),
        options={"ftol": 1e-11, "maxiter": 500},
    )
    exact = StructuredSVM(case.blank, C=C, tol=1e-9).fit(case.X, case.y)
    assert exact.objective_ == pytest.approx(best.fun, rel=1e-6)
    assert exact.coef_ == pytest.approx(best.x[:-n], abs=1e-3)
    rough = StructuredSVM(case.blank, C=C, tol=0.2).fit(case.X, case.y)
    assert rough.objective_ - rough.duality_gap_ - 1e-7 <= best.fun <= rough.objective_ + 1e-7


def test_an_example_with_more_active_outputs_than_are_kept():
    # Each token has a feature to itself, so the optimum holds about as many outputs as tokens.
    rng = np.random.default_rng(0)
    x, y = np.diag(rng.uniform(0.5, 2, 150)), rng.integers(3, size=150).tolist()
    model = StructuredSVM(Chain(), tol=1e-7, max_iter=20_000).fit([x], [y])
    chain, w = model.problem_, model.coef_
    worst = chain.decode(x, w, y)
    slack = chain.loss(y, worst) + w @ (chain.joint_features(x, worst) - chain.joint_features(x, y))
    assert model.objective_ == pytest.approx(w @ w / 2 + slack)
    assert 0 < model.duality_gap_ <= 1e-7 * model.objective_


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_a_problem_of_ones_own_agrees_with_liblinear(container):
    X, y = points()
    problem = changed(joint_features=lambda _, x, y: container([Classes().joint_features(x, y)]))
    model = StructuredSVM(problem, C=0.5, tol=1e-8).fit(X, y)
    peer = LinearSVC(multi_class="crammer_singer", C=0.5, fit_intercept=False, tol=1e-8).fit(X, y)
    assert model.coef_ == pytest.approx(peer.coef_.ravel(), abs=1e-3)
    assert model.score(X, y) == pytest.approx(peer.score(X, y) - 1)


def test_a_subclass_keeps_its_own_methods():
    class Doubled(Chain):
        def joint_features(self, x, y):
            return 2 * super().joint_features(x, y)

        def decode(self, x, weights, y_true=None):
            return super().decode(x, 2 * weights, y_true)

    model = StructuredSVM(Doubled(), C=0.05, tol=1e-8).fit(CHAIN.X, CHAIN.y)
    plain = StructuredSVM(Chain(), C=0.2, tol=1e-8).fit(CHAIN.X, CHAIN.y)
    assert 2 * model.coef_ == pytest.approx(plain.coef_, abs=1e-3)


@each_case
def test_saves_pickles_clones_and_repeats_itself(case, tmp_path):
    model = StructuredSVM(case.blank, C=100).fit(case.X, case.y)
    structk.save(model, tmp_path / "model")
    copies = structk.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))
    for other in (*copies, clone(model).set_params(n_jobs=2).fit(case.X, case.y)):
        assert_array_equal(other.coef_, model.coef_)
        assert (other.problem, other.problem_) == (case.blank, case.problem)
        assert other.predict(case.X * 30) == model.predict(case.X) * 30
    with pytest.raises(NotFittedError):
        clone(model).predict(case.X)
    with pytest.raises(ValueError, match="weights has shape"):
        clone(model)._set_state(model._get_state() | {"coef": model.coef_[1:]})


def test_a_learned_grammar_beats_an_untrained_one():
    trees = [Tree.fromstring(text) for text in datasets.load("questions").X[:300]]
    X = [tree.leaves() for tree in trees]
    model = StructuredSVM(Grammar()).fit(X[:200], trees[:200])
    learned = model.score(X[200:], trees[200:])
    model.coef_ = np.zeros_like(model.coef_)
    assert learned > 0.95 > 0.7 > model.score(X[200:], trees[200:])


def test_learned_alignment_scores_beat_edit_distance():
    rng = np.random.default_rng(0)
    y = [slow.related_pair(rng, 30) for _ in range(120)]
    X = list(map(slow.ungapped, y))
    model = GridSearchCV(StructuredSVM(Alignment()), {"C": [0.01, 0.1]}, cv=2).fit(X[:60], y[:60])
    learned = model.score(X[60:], y[60:])
    model.best_estimator_.coef_ = np.array([0, -1, 0, -1] + [0] * 16)
    assert learned > model.score(X[60:], y[60:]) + 0.1


def test_chunking_accuracy(data):
    def sentences(name):
        tokens = structk.read(data / "vectors" / name)
        bounds = [0, *np.flatnonzero(tokens.groups[1:] != tokens.groups[:-1]) + 1, None]
        return ([part[a:b] for a, b in pairwise(bounds)] for part in (tokens.X, tokens.y))

    model = StructuredSVM(Chain()).fit(*sentences("conll2000.gz"))
    assert model.score(*sentences("conll2000.t.gz")) >= 0.937


def test_reports_progress_and_an_open_gap(capsys):
    with pytest.warns(ConvergenceWarning, match="after 2 passes"):
        model = StructuredSVM(Chain(), max_iter=2, verbose=True).fit(CHAIN.X, CHAIN.y)
    assert model.duality_gap_ > 0.01 * model.objective_
    assert "Training: 100% 2 passes" in capsys.readouterr().err


def test_warns_of_a_decoder_that_ignores_the_loss():
    problem = changed(decode=lambda _, x, w, y_true=None: Classes().decode(x, w))
    with pytest.warns(UserWarning, match="didn't always return"):
        StructuredSVM(problem).fit(*points())


@pytest.mark.parametrize(
    ("problem", "x", "y"),
    [
        (Chain(tags=range(2000)), np.ones((5000, 1)), [0] * 5000),
        (Alignment(), ("A" * 30_000,) * 2, ("A" * 30_000,) * 2),
        (Grammar(), ["a"] * 900, "(S (S a) " * 899 + "(S a)" + ")" * 899),
    ],
    ids=list(CASES),
)
def test_ctrl_c_stops_a_long_fit_and_leaves_no_model(problem, x, y):
    model = StructuredSVM(problem)
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.3)
    try:
        with pytest.raises(KeyboardInterrupt):
            model.fit([x], [y])
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize(
    ("problem", "X", "y", "message"),
    [
        (Chain(), [], [], "no items"),
        (Chain(), [[[1]]], [[0], [1]], "1 items, but y has 2"),
        (Chain(), [[[1]], [[1]]], [[0], [1, 0]], "item 1: it has 1 tokens but 2 tags"),
        (Chain(), [[[1]], [[np.nan]]], [[0], [1]], "item 1: a feature is NaN"),
        (Chain(), [[[1]], [[1, 2]]], [[0], [1]], "item 1: its tokens have 2 features, not 1"),
        (Chain(), [[[1]], ["word"]], [[0], [1]], "item 1: expected a matrix"),
        (Chain(), [[[1]], [[1]]], [[0], [np.nan]], "item 1: nan can't be a tag"),
        (Chain(), np.eye(2), [0, 1], "item 0: expected a list with a tag"),
        (Chain(), [sparse.csr_array((1, 10**9))], [[0]], "must have from 1 to 100,000,000"),
        (Chain(tags=[0]), [[[1]]], [[1]], "item 0: its tag 1 isn't among"),
        (Grammar(), [["a"], ["b"]], ["(S a)", "(S a)"], "item 1: its tokens.*leaves"),
        (Grammar(), [["a"], "a"], ["(S a)", "(S a)"], "item 1: expected a list of words"),
        (Grammar(), [["a"], ["a"]], ["(S a)", "(S a"], "item 1: "),
        (Grammar(), [["a"] * 1001], ["(S a)"], "item 0: it has 1,001 tokens"),
        (Alignment(), [("A", "C")], [("A", "G")], "item 0: its alignment, without the gaps"),
        (Alignment(), [("A", "CC")], [("A", "CC")], "item 0: .*1 and 2 columns"),
        (Alignment(), [("A-", "CC")], [("A-", "CC")], "item 0: .*marks gaps"),
        (Alignment(), ["AC"], [("A", "C")], "item 0: expected a pair"),
        (Alignment(), [("A" * 40_000,) * 2], [("A", "A")], "item 0: the product of its lengths"),
        (changed(loss=lambda *_: 1), *points(), "item 0: the loss of its true output must be 0"),
        (changed(loss=lambda _, a, b: -1.0 * (a != b)), *points(), "loss gave"),
        (changed(joint_features=lambda *_: None), *points(), "must give a 1-D array"),
        (changed(joint_features=lambda *_: [np.inf]), *points(), "item 0: joint_features gave NaN"),
        (changed(joint_features=lambda _, x, y: [1] * (y + 1)), *points(), "values for it, but"),
    ],
)
def test_bad_examples_are_named(problem, X, y, message):
    with pytest.raises(DataError, match=message):
        StructuredSVM(problem).fit(X, y)


def test_errors_in_later_blocks_name_their_item():
    model = StructuredSVM(Chain()).fit(CHAIN.X, CHAIN.y)
    with pytest.raises(DataError, match="item 100: expected a matrix"):
        model.predict([*CHAIN.X * 20, "text"])
    with pytest.raises(DataError, match="item 4: it has 3 tokens but 1 tags"):
        model.score(CHAIN.X, [*CHAIN.y[:4], ["a"]])


@pytest.mark.parametrize(
    "bad", [{"problem": Chain}, {"problem": "chain"}, {"C": 0}, {"tol": 0}, {"max_iter": 0}]
)
def test_bad_parameters_are_refused(bad):
    with pytest.raises(ValueError, match=f"{next(iter(bad))} must be"):
        StructuredSVM(Chain()).set_params(**bad).fit(CHAIN.X, CHAIN.y)
