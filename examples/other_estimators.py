"""Strings, trees and graphs as input to scikit-learn's estimators, by way of a kernel."""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KernelDensity, KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline

from structk import FeatureMap, GramTransformer, Nystroem, datasets
from structk.kernels import Kernel, Spectrum, Subtree, WeisfeilerLehman, kernel_distances


def areas_under_roc(corpus: str, kernel: Kernel, positive: object) -> dict[str, float]:
    data = datasets.load(corpus)
    X, X_test, y, y_test = train_test_split(
        data.X[:600], data.y[:600] == positive, test_size=0.3, random_state=0
    )
    landmarks = Nystroem(kernel, n_components=30, random_state=0)
    scores = {}
    for name, *steps in [
        ("logistic regression", FeatureMap(kernel), LogisticRegression(C=10)),
        (
            "linear discriminant",
            GramTransformer(kernel, templates=X[:60]),
            LinearDiscriminantAnalysis(),
        ),
        ("quadratic discriminant", landmarks, QuadraticDiscriminantAnalysis(reg_param=0.01)),
        (
            "perceptron",
            landmarks,
            MLPClassifier([16], solver="lbfgs", alpha=0.1, tol=0.01, random_state=0),
        ),
    ]:
        scores[name] = make_pipeline(*steps).fit(X, y).predict_proba(X_test)[:, 1]

    ridge = make_pipeline(GramTransformer(kernel), KernelRidge(kernel="precomputed"))
    scores["kernel ridge"] = ridge.fit(X, y - y.mean()).predict(X_test)

    neighbours = KNeighborsClassifier(15, metric="precomputed").fit(kernel_distances(kernel, X), y)
    scores["neighbours"] = neighbours.predict_proba(kernel_distances(kernel, X_test, X))[:, 1]

    Z, Z_test = landmarks.fit_transform(X), landmarks.transform(X_test)
    densities = [
        KernelDensity(bandwidth=0.1).fit(Z[side]).score_samples(Z_test) for side in (y, ~y)
    ]
    scores["kernel density"] = np.subtract(*densities)
    return {name: roc_auc_score(y_test, score) for name, score in scores.items()}


TASKS = [
    ("splice", Spectrum(k=4), "n"),
    ("questions", Subtree(leaves=True), "number"),
    ("mutag", WeisfeilerLehman(2), 1),
]

if __name__ == "__main__":
    for task in TASKS:
        print(f"{task[0]}, {task[1]}: test AUROC")
        for estimator, area in areas_under_roc(*task).items():
            print(f"  {estimator:24}{area:.2f}")
