"""Choosing C for the question trees: 5 folds by 6 values, and the refit."""

import harness  # isort: skip

import numpy as np
from sklearn import svm
from sklearn.model_selection import GridSearchCV, StratifiedKFold

import structk
from structk.kernels import SubsetTree

CS = [0.3, 1, 3, 10, 30, 100]


def search() -> None:
    data = structk.read(harness.data_folder() / "trees" / "qc_train.tsv.gz")
    folds, kernel = StratifiedKFold(5, shuffle=True, random_state=0), SubsetTree()
    ours, model = harness.timed(lambda: structk.SVCCV(kernel, Cs=CS).fit(data.X, data.y))
    for name, estimator, X, target in [
        ("GridSearchCV over structk.SVC", structk.SVC(kernel), data.X, 5),
        ("scikit-learn on a ready matrix", svm.SVC(kernel="precomputed"), kernel(data.X), 1),
    ]:
        grid = GridSearchCV(estimator, {"C": CS}, cv=folds)
        theirs, _ = harness.timed(lambda grid=grid, X=X: grid.fit(X, data.y))
        assert grid.best_params_["C"] == model.C_
        means = (results["mean_test_score"] for results in (grid.cv_results_, model.cv_results_))
        np.testing.assert_allclose(*means, atol=1e-3)
        harness.report("SVCCV, qc_train", ours, name, theirs, target)


if __name__ == "__main__":
    harness.main(search)
