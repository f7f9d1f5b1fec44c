"""What the kernel machines have in common as scikit-learn estimators."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from structk.arrays import Floats, Integers, Items, Sparse
from structk.checks import check_flag, check_integer, check_number
from structk.errors import UnsupportedError
from structk.kernels.base import Kernel
from structk.kernels.vectors import Linear
from structk.learners.inputs import is_precomputed, read_items, takes_vectors
from structk.machines.expansion import Expansion
from structk.machines.state import array_in, entry_in
from structk.machines.trainer import warn_of_trouble
from structk.solver.problems import Machine
from structk.solver.workspace import Settings
from structk.threads import count_threads


def _all_or_nothing(fit: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(fit)
    def guarded(self: Any, *arguments: Any, **options: Any) -> Any:
        before = dict(vars(self))
        try:
            return fit(self, *arguments, **options)
        except BaseException:
            self.__dict__ = before
            raise

    return guarded


class KernelEstimator(BaseEstimator):
    """An estimator with a `kernel`, whose tags follow from it. A fit that fails changes nothing."""

    kernel: Any

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "fit" in vars(cls):
            cls.fit = _all_or_nothing(cls.fit)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        vectors, precomputed = takes_vectors(self.kernel), is_precomputed(self.kernel)
        tags.input_tags.pairwise = precomputed
        tags.input_tags.sparse = vectors
        tags.input_tags.two_d_array = vectors or precomputed
        return tags

    def _threads(self) -> int:
        return count_threads(getattr(self, "n_jobs", None))

    def _get_state(self) -> dict[str, Any]:
        check_is_fitted(self)
        return {name: getattr(self, name, None) for name in ("n_features_in_", "feature_names_in_")}

    def _set_state(self, state: Mapping[str, Any]) -> None:
        if (width := entry_in(state, "n_features_in_", int | None)) is not None:
            self.n_features_in_ = width
        if (names := entry_in(state, "feature_names_in_", np.ndarray | None)) is not None:
            self.feature_names_in_ = names.astype(object)


def store_arguments(arguments: dict[str, Any]) -> None:
    """Given an `__init__`'s locals(), keeps each argument under its name, as scikit-learn asks."""
    vars(arguments["self"]).update(
        {name: value for name, value in arguments.items() if name not in ("self", "__class__")}
    )


def read_settings(estimator: Any) -> Settings:
    check_number("tol", estimator.tol, above=0)
    check_integer("max_iter", estimator.max_iter, -1)
    check_number("cache_size", estimator.cache_size, above=0)
    check_flag("shrinking", shrinking := getattr(estimator, "shrinking", True))
    return Settings(
        float(estimator.tol),
        int(estimator.max_iter),
        float(estimator.cache_size),
        bool(shrinking),
        count_threads(estimator.n_jobs),
        bool(estimator.verbose),
    )


class KernelMachine(KernelEstimator):
    """An estimator whose fit is an Expansion, with scikit-learn's names for its parts."""

    verbose: bool | int
    _expansion: Expansion

    def _keep(
        self,
        kernel: Kernel | None,
        items: Items,
        machines: Sequence[Machine],
        labels: Integers | None = None,
    ) -> None:
        warn_of_trouble(machines, ConvergenceWarning)
        self._expansion = Expansion.of(kernel, items, machines, labels)
        self.objective_ = np.array([machine.objective for machine in machines])
        self.n_bounded_ = np.array([machine.n_bounded for machine in machines])
        self._n_iter = np.array([machine.n_iter for machine in machines])
        self.fit_status_ = int(any(machine.trouble for machine in machines))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_expansion")

    def _fitted(self) -> Expansion:
        check_is_fitted(self)
        return self._expansion

    def _queries(self, X: Any) -> Items:
        return read_items(self, self._fitted().kernel or "precomputed", X, reset=False)

    def _blocks(self, X: Any) -> Iterator[tuple[Floats, Floats]]:
        return self._fitted().predictions(self._queries(X), self._threads(), bool(self.verbose))

    def _scores(self, X: Any) -> Floats:
        """The machines' scores, with the signs that they are stored in."""
        return np.concatenate([scores for scores, _ in self._blocks(X)])

    def _sign(self) -> float:
        """What turns the stored signs into scikit-learn's."""
        return 1.0

    def _machine(self, target: Any) -> tuple[int, float]:
        """The machine that scores towards `target`, and the sign that makes it do so."""
        if target is not None:
            raise ValueError(f"{type(self).__name__} has a single score, so leave target out")
        return 0, 1.0

    def _as_input(self, matrix: Sparse) -> Any:
        return (
            sparse.csr_array(matrix) if sparse.issparse(self._fitted().items) else matrix.toarray()
        )

    @property
    def n_iter_(self) -> Any:
        self._fitted()
        return int(self._n_iter[0])

    @property
    def support_(self) -> Integers:
        return self._fitted().support

    @property
    def support_vectors_(self) -> Items:
        items = self._fitted().items
        return np.empty((0, 0)) if items is None else items

    @property
    def n_support_(self) -> Integers:
        return np.array([len(self.support_)])

    @property
    def shape_fit_(self) -> tuple[int, ...]:
        n_train = self._fitted().n_train
        return (n_train, self.n_features_in_) if hasattr(self, "n_features_in_") else (n_train,)

    @property
    def dual_coef_(self) -> Any:
        return self._as_input(self._fitted().coefficients * self._sign())

    @property
    def intercept_(self) -> Floats:
        return self._fitted().intercepts * self._sign()

    @property
    def coef_(self) -> Any:
        """Each machine's weight vector, for a linear kernel."""
        model = self._fitted()
        if not isinstance(model.kernel, Linear) or isinstance(model.items, list):
            raise AttributeError("coef_ is only available for a linear kernel on arrays")
        coefficients, items = model.coefficients * self._sign(), model.items
        if not sparse.issparse(items):
            return coefficients @ items
        # Over the columns in use, since scipy's product takes room for every column.
        used, places = np.unique(items.indices, return_inverse=True)
        shape = items.shape[0], len(used)
        weights = coefficients @ sparse.csr_array((items.data, places, items.indptr), shape)
        shape = weights.shape[0], items.shape[1]
        return sparse.csr_array((weights.data, used[weights.indices], weights.indptr), shape)

    def _get_state(self) -> dict[str, Any]:
        return super()._get_state() | {
            "expansion": self._expansion.state(),
            "objective": self.objective_,
            "n_bounded": self.n_bounded_,
            "n_iter": self._n_iter,
            "fit_status": self.fit_status_,
        }

    def _set_state(self, state: Mapping[str, Any], n_machines: int = 1) -> None:
        super()._set_state(state)
        self._expansion = Expansion.from_state(entry_in(state, "expansion", dict), n_machines)
        self.objective_ = array_in(state, "objective", (n_machines,))
        self.n_bounded_ = array_in(state, "n_bounded", (n_machines,), below=2**62)
        self._n_iter = array_in(state, "n_iter", (n_machines,), below=2**62)
        self.fit_status_ = entry_in(state, "fit_status", int)


def machine_of(model: Any, target: Any = None) -> Expansion:
    """The one machine of a fitted model whose raw score rises towards `target`."""
    if not hasattr(model, "_machine"):
        raise UnsupportedError(f"a {type(model).__name__} has no kernel machine to look into")
    expansion: Expansion = model._fitted()
    if expansion.kernel is None:
        raise UnsupportedError("a model of a precomputed matrix knows nothing of its items")
    return expansion.only(*model._machine(target))
