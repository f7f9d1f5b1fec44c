"""The estimators as scikit-learn uses them."""

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import structk
from structk import SVC, SVCCV, SVDD, SVR, GramTransformer, NuSVC, NuSVR, OneClassSVM, datasets
from structk.kernels import RBF, Linear, Spectrum, SubsetTree, WeisfeilerLehman

FAMILY = [SVC, NuSVC, SVR, NuSVR, OneClassSVM, SVDD]
ESTIMATORS = [
    *(kind() for kind in FAMILY),
    *(kind("precomputed") for kind in FAMILY if kind is not NuSVC),
    NuSVC("precomputed", nu=0.3),  # the checks make very uneven classes from a matrix
    SVC(RBF(0.5), multiclass="ova", probability=True),
    SVCCV("rbf", Cs=(1, 10), cv=2),
    SVCCV("precomputed", Cs=(1, 10), cv=2),
    GramTransformer(RBF(0.5)),
    structk.FeatureMap(Linear()),
    structk.Nystroem(RBF(0.5)),
    structk.PrimalSVC(Linear()),
    structk.PrimalSVC(RBF(0.5)),
    *(structk.ParzenClassifier(kernel) for kernel in (RBF(0.5), "precomputed")),
    *(structk.KernelSmoother(kernel) for kernel in (RBF(0.5), "precomputed")),
    structk.MinimumRiskClassifier(structk.ParzenClassifier(RBF(0.001))),
]
NEED_A_DIAGONAL = """classifier_data_not_an_array dict_unchanged dtype_object estimators_dtypes
    f_contiguous_array_estimator fit_idempotent methods_sample_order_invariance
    methods_subset_invariance"""


def expected_failures(estimator):
    reasons = {}
    if isinstance(estimator, (*FAMILY, structk.PrimalSVC)):
        for form in ("dense", "sparse"):
            reasons[f"sample_weight_equivalence_on_{form}_data"] = (
                "asks for 1e-7 of a solver that stops at tol=1e-3, with a gamma and inner folds "
                "that count rows; test_svm_family.py checks the equivalence without those"
            )
    if isinstance(estimator, structk.ParzenClassifier):
        reasons["class_weight_classifiers"] = "a kernel this narrow sees only the nearest item"
    if isinstance(estimator, structk.KernelSmoother) and estimator.kernel == "precomputed":
        reasons["regressors_train"] = "passes dot products, which are no weights for an average"
    if isinstance(estimator, NuSVC):
        reasons["class_weight_classifiers"] = "weights of 1000 to 0.0001 leave no feasible nu"
    if isinstance(estimator, OneClassSVM | SVDD) and estimator.kernel == "precomputed":
        for name in ("outliers_fit_predict", "outliers_train"):
            reasons[name] = "passes 300 by 2 features as the kernel matrix"
        for name in NEED_A_DIAGONAL.split() if isinstance(estimator, SVDD) else ():
            reasons[name] = "a distance needs K(x, x), which an unnormalised test matrix lacks"
    return {f"check_{name}": reason for name, reason in reasons.items()}


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures)
def test_estimator_check(estimator, check):
    check(estimator)


@pytest.fixture(
    params=[
        ("splice", Spectrum(), {"kernel__k": [1, 5]}),
        ("questions", SubsetTree(), {"kernel__decay": [0.1, 0.5]}),
        ("mutag", WeisfeilerLehman(), {"kernel__n_iter": [0, 3]}),
    ],
    ids=["strings", "trees", "graphs"],
    scope="module",
)
def task(request):
    name, kernel, grid = request.param
    corpus = datasets.load(name)
    chosen = np.random.default_rng(0).permutation(len(corpus.y))[:180]
    y = corpus.y[chosen] == corpus.y[0]
    return [corpus.X[i] for i in chosen], y, kernel, grid


@pytest.mark.parametrize("kind", FAMILY)
def test_a_parallel_search_over_kernel_parameters_scores_as_the_matrices_do(task, kind):
    X, y, kernel, grid = task
    options = {"nu": 0.1} if kind is NuSVC else {}
    scoring = "r2" if kind in (SVR, NuSVR) else "roc_auc"
    search = GridSearchCV(kind(kernel, **options), grid, scoring=scoring, cv=3, n_jobs=2).fit(X, y)
    K = search.best_estimator_.kernel(X)
    expected = cross_val_score(kind("precomputed", **options), K, y, scoring=scoring, cv=3)
    assert search.best_score_ == pytest.approx(expected.mean(), abs=5e-3)
    assert len(set(search.cv_results_["mean_test_score"])) == 2


def test_pipelines_and_calibration(task):
    X, y, kernel, _ = task
    direct = make_pipeline(FunctionTransformer(list), SVC(kernel, C=10))
    through_matrix = make_pipeline(GramTransformer(kernel), SVC("precomputed", C=10))
    ours, expected = (
        CalibratedClassifierCV(model, cv=3).fit(X[:150], y[:150]).predict_proba(X[150:])
        for model in (direct, through_matrix)
    )
    np.testing.assert_allclose(ours, expected, atol=5e-3)
