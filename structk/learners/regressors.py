"""Support vector regression."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Self

from sklearn.base import RegressorMixin

from structk.arrays import Floats
from structk.checks import check_number
from structk.items import count_items
from structk.learners.base import KernelMachine, read_settings, store_arguments
from structk.learners.inputs import read_items, resolve_kernel
from structk.learners.targets import read_targets, read_weights
from structk.machines.expansion import training_source
from structk.machines.fitting import fit_one
from structk.solver.problems import Machine, epsilon_svr, nu_svr


class SupportVectorRegressor(RegressorMixin, KernelMachine):
    C: float

    def _problem(self) -> Callable[..., Machine]:
        """The problem, still to be given its workspace, `y` and `weights`."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fits to items X with targets y. A weight multiplies C; one of 0 removes the item."""
        settings, problem = read_settings(self), self._problem()
        items = read_items(self, self.kernel, X, reset=True)
        weights = read_weights(sample_weight, count_items(items))
        job = partial(problem, y=read_targets(y, len(weights)), weights=weights)
        kernel = resolve_kernel(self, items, weights)
        machine = fit_one(training_source(kernel, items), settings, self.C * weights.max(), job)
        self._keep(kernel, items, [machine])
        return self

    def predict(self, X: Any) -> Floats:
        """Each item's predicted target."""
        return self._scores(X)[:, 0]


class SVR(SupportVectorRegressor):
    """Regression that ignores errors up to `epsilon`, and pays C for each unit beyond.

    The other parameters and the attributes are those of SVC and of scikit-learn's SVR.

    >>> SVR("linear", C=100, epsilon=0).fit([[0], [1], [2]], [1, 3, 5]).predict([[4]]).round(2)
    array([9.])
    """

    epsilon: float

    def __init__(
        self,
        kernel: Any = "rbf",
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
        n_jobs: int | None = None,
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
    ) -> None:
        store_arguments(locals())

    def _problem(self) -> Callable[..., Machine]:
        check_number("C", self.C, above=0, infinite=True)
        check_number("epsilon", self.epsilon, at_least=0)
        return partial(epsilon_svr, C=float(self.C), epsilon=float(self.epsilon))


class NuSVR(SupportVectorRegressor):
    """Regression whose tube is as narrow as leaves at most the share `nu` of items outside.

    >>> NuSVR("linear", C=100).fit([[0], [1], [2]], [1, 3, 5]).predict([[4]]).round(2)
    array([9.])
    """

    nu: float

    def __init__(
        self,
        kernel: Any = "rbf",
        *,
        nu: float = 0.5,
        C: float = 1.0,
        n_jobs: int | None = None,
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
    ) -> None:
        store_arguments(locals())

    def _problem(self) -> Callable[..., Machine]:
        check_number("C", self.C, above=0)
        check_number("nu", self.nu, above=0, at_most=1)
        return partial(nu_svr, C=float(self.C), nu=float(self.nu))
