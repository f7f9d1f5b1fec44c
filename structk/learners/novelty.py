"""Novelty detection: machines that learn from normal items alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin

from structk.arrays import Floats, Integers
from structk.checks import check_number
from structk.errors import DataError, UnsupportedError
from structk.items import count_items
from structk.learners.base import KernelMachine, read_settings, store_arguments
from structk.learners.inputs import read_items, resolve_kernel
from structk.learners.targets import read_targets, read_weights
from structk.machines.expansion import training_source
from structk.machines.fitting import fit_one
from structk.machines.state import entry_in
from structk.solver.problems import one_class, svdd, svdd_scale


def _sides(scores: Floats) -> Integers:
    return np.where(scores > 0, 1, -1)


class NoveltyDetector(OutlierMixin, KernelMachine):
    def _blocks(self, X: Any) -> Iterator[tuple[Floats, Floats]]:
        """With no warning about items that match nothing, since finding those is the job."""
        return self._fitted().blocks(self._queries(X), self._threads(), bool(self.verbose))


class OneClassSVM(NoveltyDetector):
    """The plane that parts all but the share `nu` of the items from the origin of feature space.

    Schoelkopf et al. (2001). The parameters and attributes are those of scikit-learn's.

    >>> OneClassSVM(gamma=0.1, nu=0.3).fit([[0], [1], [2], [3]]).predict([[1.5], [9]]).tolist()
    [1, -1]
    """

    nu: float

    def __init__(
        self,
        kernel: Any = "rbf",
        *,
        nu: float = 0.5,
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

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fits to normal items. `y` is ignored; a weight of 0 removes the item."""
        settings = read_settings(self)
        check_number("nu", self.nu, above=0, at_most=1)
        items = read_items(self, self.kernel, X, reset=True)
        weights = read_weights(sample_weight, count_items(items))
        kernel = resolve_kernel(self, items, weights)
        job = partial(one_class, weights=weights, nu=float(self.nu))
        machine = fit_one(training_source(kernel, items), settings, weights.max(), job)
        self._keep(kernel, items, [machine])
        return self

    def decision_function(self, X: Any) -> Floats:
        """Positive for a normal item, negative for a novel one."""
        return self._scores(X)[:, 0]

    def score_samples(self, X: Any) -> Floats:
        """The decision function plus `offset_`."""
        return self.decision_function(X) + self.offset_

    def predict(self, X: Any) -> Integers:
        """1 for a normal item, -1 for a novel one."""
        return _sides(self.decision_function(X))

    @property
    def offset_(self) -> Floats:
        return -self.intercept_


class SVDD(NoveltyDetector):
    """The smallest sphere in feature space that holds all but the share `nu` of the items.

    Tax and Duin (2004). A `C`, the cost of an item's squared distance beyond the sphere, takes
    the place of 1 / (nu n). The centre is `dual_coef_` times the support items.

    With a precomputed matrix, a distance needs the item's value against itself. Unless the
    training matrix has a constant diagonal, pass those values as `diagonal=` when predicting.

    >>> round(SVDD("linear", C=1).fit([[0, 0], [6, 8], [3, 3]]).radius_, 2)
    5.0
    """

    nu: float
    C: float | None

    def __init__(
        self,
        kernel: Any = "rbf",
        *,
        nu: float = 0.5,
        C: float | None = None,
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

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fits to normal items. `y` is ignored; a weight of 0 removes the item."""
        settings = read_settings(self)
        items = read_items(self, self.kernel, X, reset=True)
        weights = read_weights(sample_weight, count_items(items))
        C = self._cost(weights.sum())
        kernel = resolve_kernel(self, items, weights)
        source = training_source(kernel, items)
        total = svdd_scale(source, weights, C)
        job = partial(svdd, weights=weights, C=C, total=total)
        machine = fit_one(source, settings, total * min(C * weights.max(), 1), job)
        self._keep(kernel, items, [machine])
        self.radius_, self._centre_norm = machine.implied, machine.squared_norm
        own = source.diagonal[weights > 0]
        self._usual_diagonal = float(own.mean()) if np.allclose(own, own[0], 1e-6, 0) else None
        return self

    def _cost(self, total_weight: float) -> float:
        if self.C is None:
            check_number("nu", self.nu, above=0, at_most=1)
            return 1 / (self.nu * total_weight)
        check_number("C", self.C, above=0, infinite=True)
        if self.C * total_weight < 1 - 1e-12:
            raise ValueError(f"C must be at least 1/n = {1 / total_weight:.3g}, not {self.C!r}")
        return float(self.C)

    def decision_function(self, X: Any, *, diagonal: Any = None) -> Floats:
        """The squared radius less the squared distance from the centre: negative outside."""
        scores, own = (np.concatenate(part) for part in zip(*self._blocks(X), strict=True))
        if self._fitted().kernel is None:
            if diagonal is None and self._usual_diagonal is None:
                raise DataError(
                    "a distance needs each item's value against itself, which a precomputed "
                    "matrix lacks; pass diagonal=kernel.diag(X), or use a normalised kernel"
                )
            own[:] = self._usual_diagonal if diagonal is None else read_targets(diagonal, len(own))
        elif diagonal is not None:
            raise ValueError('diagonal is for kernel="precomputed" alone')
        inside: Floats = 2 * scores[:, 0] - own
        return inside

    def score_samples(self, X: Any, *, diagonal: Any = None) -> Floats:
        """Minus the squared distance from the centre."""
        return self.decision_function(X, diagonal=diagonal) + self.offset_

    def predict(self, X: Any, *, diagonal: Any = None) -> Integers:
        """1 for an item inside the sphere, -1 for any other."""
        return _sides(self.decision_function(X, diagonal=diagonal))

    def fit_predict(self, X: Any, y: Any = None, **options: Any) -> Integers:
        """Fits, and says which of the same items lie inside."""
        self.fit(X, **options)
        precomputed = self._fitted().kernel is None
        return self.predict(X, diagonal=np.diagonal(X) if precomputed else None)

    @property
    def offset_(self) -> float:
        return -(self._centre_norm + 2 * float(self.intercept_[0]))

    def _machine(self, target: Any) -> tuple[int, float]:
        raise UnsupportedError("SVDD's score is a distance, not a kernel sum; use OneClassSVM")

    def _get_state(self) -> dict[str, Any]:
        return super()._get_state() | {
            "radius": self.radius_,
            "centre_norm": self._centre_norm,
            "usual_diagonal": self._usual_diagonal,
        }

    def _set_state(self, state: Mapping[str, Any], n_machines: int = 1) -> None:
        super()._set_state(state)
        self.radius_ = entry_in(state, "radius", float)
        self._centre_norm = entry_in(state, "centre_norm", float)
        self._usual_diagonal = entry_in(state, "usual_diagonal", float | None)
