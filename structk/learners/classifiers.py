"""Support vector classifiers."""

from __future__ import annotations

from typing import Any

from structk.arrays import Floats, Integers, Sparse
from structk.checks import check_number
from structk.learners.base import store_arguments
from structk.learners.classification import SupportVectorClassifier
from structk.machines.multiclass import Scheme, SoftMargin, TwoClassFit, nu_margin


class SVC(SupportVectorClassifier):
    """The soft-margin support vector classifier, on any kernel.

    Parameters
    ----------
    kernel : Kernel, or "linear", "poly", "rbf", "sigmoid" or "precomputed"
        The names mean what they do in scikit-learn, as do `degree`, `gamma` and `coef0`.
    C : float
        The cost of a unit of margin violation. `inf` is the hard margin.
    multiclass : "ovo" or "ova"
        A machine for each pair of classes, or one for each class against the rest.
    probability : bool
        Whether to fit probabilities too, on five inner folds that `random_state` seeds.
    warm_start : bool
        Whether to begin from the last fit's coefficients, as when trying another C.
    class_weight : dict or "balanced", optional
        Factors on C.
    tol : float
        The largest violation of the optimality conditions to leave.
    max_iter : int
        A limit on each machine's steps. -1 means 10^7, or 100 an item if that is more.
    cache_size : float
        MB for kernel rows, over all threads.
    n_jobs : int, optional
        Threads. None uses the usable processors, capped by OMP_NUM_THREADS.
    verbose : bool
        Whether to show progress on standard error.

    Attributes
    ----------
    objective_, margin_, n_bounded_ : arrays
        Each machine's dual objective (with LIBSVM's sign), margin, and support vectors at C.
        The other attributes are those of scikit-learn's SVC.

    Examples
    --------
    >>> model = SVC("linear", C=10).fit([[0], [1], [3], [4]], ["low", "low", "high", "high"])
    >>> model.predict([[1.5]]).tolist(), model.margin_.round(3)
    (['low'], array([1.]))
    """

    C: float

    def __init__(
        self,
        kernel: Any = "rbf",
        *,
        C: float = 1.0,
        multiclass: str = "ovo",
        probability: bool = False,
        warm_start: bool = False,
        n_jobs: int | None = None,
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Any = None,
        verbose: bool | int = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
    ) -> None:
        store_arguments(locals())

    def _two_class_fit(
        self, scheme: Scheme, labels: Integers, weights: Floats, start: Sparse | None
    ) -> tuple[TwoClassFit, float]:
        check_number("C", self.C, above=0, infinite=True)
        return SoftMargin([float(self.C)], start), float(self.C)


class NuSVC(SupportVectorClassifier):
    """SVC with `nu` in the place of C: at most that share of a machine's items are margin
    errors, and at least that share are support vectors (Schoelkopf et al. 2000).

    >>> NuSVC("linear", nu=0.5).fit([[0], [1], [3], [4]], [0, 0, 1, 1]).support_.tolist()
    [1, 2]
    """

    nu: float

    def __init__(
        self,
        kernel: Any = "rbf",
        *,
        nu: float = 0.5,
        multiclass: str = "ovo",
        probability: bool = False,
        warm_start: bool = False,
        n_jobs: int | None = None,
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Any = None,
        verbose: bool | int = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
    ) -> None:
        store_arguments(locals())

    def _two_class_fit(
        self, scheme: Scheme, labels: Integers, weights: Floats, start: Sparse | None
    ) -> tuple[TwoClassFit, float]:
        check_number("nu", self.nu, above=0, at_most=1)
        if self.nu > (largest := scheme.largest_nu(labels, weights)) * (1 + 1e-12):
            raise ValueError(
                f"nu={self.nu:g} is infeasible for classes this uneven; it can be at most "
                f"{largest:.4g}, or try class_weight='balanced'"
            )
        return nu_margin(float(self.nu), start), 1.0
