"""The five kinds of SVM by the five kinds of kernel, against LIBSVM itself."""

import numpy as np
import pytest
from libsvm import svmutil
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import pairwise_kernels

from structk import SVC, SVR, NuSVC, NuSVR, OneClassSVM, read
from tests.learners.oracles import blobs

KINDS = [
    (SVC, {"C": 3}),
    (NuSVC, {"nu": 0.6}),
    (OneClassSVM, {"nu": 0.6}),
    (SVR, {"C": 3, "epsilon": 0.2}),
    (NuSVR, {"C": 3, "nu": 0.6}),
]
KERNELS = ["linear", "poly", "rbf", "sigmoid", "precomputed"]


@pytest.mark.parametrize("t", range(5), ids=KERNELS)
@pytest.mark.parametrize("s", range(5), ids=[kind.__name__ for kind, _ in KINDS])
def test_objective_and_predictions(s, t):
    (kind, options), (X, y) = KINDS[s], blobs(300)
    X = X / 2 + 0.5
    y = 2.0 * y - 1 if s < 3 else np.sin(X[:, 0]) + X[:, 1] * y
    # With a positive coef0 the sigmoid has many local optima, and rounding picks among them.
    gamma, coef0 = (0.02, -0.5) if t == 3 else (0.2, 0.1)
    shape = {"gamma": gamma, "coef0": coef0, "degree": 3}
    K = pairwise_kernels(
        X, metric=KERNELS[t] if t < 4 else "laplacian", filter_params=True, **shape
    )
    ours_in = K[:, :200] if t == 4 else X
    theirs_in = np.column_stack([np.arange(1, 301), ours_in]) if t == 4 else X
    theirs_in = [dict(enumerate(row, int(t < 4))) for row in theirs_in]

    ours = kind(KERNELS[t], tol=1e-6, **options, **shape).fit(ours_in[:200], y[:200])
    flags = f"-s {s} -t {t} -c 3 -n 0.6 -p 0.2 -g {gamma} -r {coef0} -e 1e-6 -q"
    problem = svmutil.svm_problem(y[:200], theirs_in[:200], isKernel=t == 4)
    theirs = svmutil.svm_train(problem, flags)

    beta, support = np.ravel(theirs.get_sv_coef()), np.array(theirs.get_sv_indices()) - 1
    linear = [-np.abs(beta).sum(), 0, 0, 0.2 * np.abs(beta).sum(), 0][s]
    linear -= y[support] @ beta if s > 2 else 0
    objective = beta @ K[np.ix_(support, support)] @ beta / 2 + linear
    assert_allclose(ours.objective_, objective, rtol=1e-4)

    labels, _, scores = svmutil.svm_predict(y[200:], theirs_in[200:], theirs, "-q")
    if s > 2:
        assert_allclose(ours.predict(ours_in[200:]), labels, atol=5e-3)
    else:
        differs = ours.predict(ours_in[200:]) != labels
        assert (np.abs(np.ravel(scores)[differs]) < 1e-3).all()


def test_heart_scale(data):
    heart = read(data / "vectors/heart_scale.gz")
    model = SVC(gamma="auto").fit(heart.X, heart.y)
    assert model.objective_.round(3).tolist() == [-100.877]
    assert model.n_support_.tolist() == [68, 64]
    assert model.n_bounded_.tolist() == [107]
    assert model.score(heart.X, heart.y) == 234 / 270


def test_svmguide1_raw_and_scaled(data):
    train, test = (read(data / f"vectors/svmguide1{part}.gz") for part in ("", ".t"))
    X, Z = train.X.toarray(), test.X.toarray()
    assert SVC(gamma="auto").fit(X, train.y).score(Z, test.y) == 0.66925
    X, Z = (2 * (M - X.min(0)) / np.ptp(X, axis=0) - 1 for M in (X, Z))
    assert SVC(C=2, gamma=2).fit(X, train.y).score(Z, test.y) == 0.96875
