"""Classifiers that learn how to mix several kernels."""

from __future__ import annotations

import math
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from structk.arrays import Floats, Integers, Items, Sparse
from structk.checks import check_number
from structk.errors import UnsupportedError, warn
from structk.items import count_items
from structk.kernels.base import Kernel, Scaled, Sum
from structk.kernels.parameters import nested_params, set_listed
from structk.kernels.vectors import Linear
from structk.learners.base import store_arguments
from structk.learners.classification import SupportVectorClassifier, Training
from structk.learners.classifiers import SVC
from structk.learners.inputs import KERNEL_NAMES, read_items, resolve_kernel
from structk.learners.targets import read_class_weight, read_classes, read_weights
from structk.machines.expansion import Expansion
from structk.machines.localized import GatedExpansion, learn_gates
from structk.machines.mixture import Mixture, add_up, keep_matrices
from structk.machines.mkl import learn_weights
from structk.machines.multiclass import Scheme, SoftMargin, TwoClassFit
from structk.machines.state import array_in, entry_in

_NAMES = [name for name in KERNEL_NAMES if name != "precomputed"]


class MixingClassifier(SupportVectorClassifier):
    """C-SVC on a mix of `kernels` that a subclass learns first."""

    kernels: Any
    C: float
    warm_start = False

    def __sklearn_tags__(self) -> Any:
        return SVC(self._reader()).__sklearn_tags__()

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters; with `deep`, each kernel's too, named like `kernels__0__k`."""
        params: dict[str, Any] = super().get_params(deep)
        return params | nested_params({"kernels": self.kernels}) if deep else params

    def set_params(self, **params: Any) -> Self:
        """Changes parameters, those of the kernels too, and returns self."""
        listed = sorted((key for key in params if key.startswith("kernels__")), key=len)
        super().set_params(**{key: value for key, value in params.items() if key not in listed})
        for key in listed:
            self.kernels = set_listed(self.kernels, key, params[key])
        return self

    def _reader(self) -> Kernel:
        """A kernel that takes the items that all the kernels take."""
        given = self.kernels if isinstance(self.kernels, list | tuple) else []
        return add_up([k if isinstance(k, Kernel) else Linear() for k in given or [None]], Sum)

    def _read(self, X: Any, y: Any, sample_weight: Any) -> tuple[list[Kernel], Mixture, Training]:
        """Private copies of the kernels, their mixture, and the data with their plain sum."""
        settings = self._settings()
        check_number("C", self.C, above=0)
        if not (isinstance(self.kernels, list | tuple) and self.kernels):
            raise ValueError(f"kernels must be a list of one or more kernels, not {self.kernels!r}")
        for number, kernel in enumerate(self.kernels):
            _check_kernel(f"kernels[{number}]", kernel)
        items = read_items(self, self._reader(), X, reset=True)
        sample_weights = read_weights(sample_weight, count_items(items))
        classes, labels = read_classes(y, sample_weights, self.class_weight)
        class_weight = read_class_weight(self.class_weight, classes, labels, sample_weights)
        weights = sample_weights * class_weight[labels]
        scheme = Scheme(len(classes), self.multiclass)
        kernels = [_resolve(kernel, items, sample_weights) for kernel in self.kernels]
        matrices = keep_matrices(kernels, items, settings, self.C * weights.max())
        mixture = Mixture(matrices, settings, scheme, labels, weights, float(self.C))
        plain, source = add_up(kernels, Sum), mixture.source(np.ones(1))
        return kernels, mixture, Training(plain, items, source, classes, labels, sample_weights)

    def _two_class_fit(
        self, scheme: Scheme, labels: Integers, weights: Floats, start: Sparse | None
    ) -> tuple[TwoClassFit, float]:
        return SoftMargin([float(self.C)]), float(self.C)


def _check_kernel(name: str, kernel: object) -> None:
    if isinstance(kernel, Kernel):
        kernel._check_all()
    elif not (isinstance(kernel, str) and kernel in _NAMES):
        raise ValueError(
            f"{name} must be a kernel object, such as Spectrum(), or one of "
            f"{', '.join(map(repr, _NAMES))}, not {kernel!r}"
        )


def _resolve(kernel: Any, items: Items, weights: Floats) -> Kernel:
    if isinstance(kernel, str) and isinstance(items, list):
        raise ValueError(f"{kernel!r} takes a matrix; for these items, pass a kernel object")
    resolved = resolve_kernel(SimpleNamespace(kernel=kernel), items, weights)
    assert resolved is not None
    return resolved


class MKLClassifier(MixingClassifier):
    """An SVC on sum_k weights_[k] kernels[k], with the weights learned too (Kloft et al. 2011).

    Parameters
    ----------
    kernels : list of kernels
        Used as given, so a kernel of larger values is favoured: normalise them alike.
    C : float
        The cost of a unit of margin violation.
    norm : float
        The weights have this norm equal to 1. With 1, few kernels are kept; a larger norm
        spreads the weight, and `inf` is the plain sum.
    tol : float
        The duality gap to leave, as a share of the objective; also SVC's `tol` for each fit.

    The other parameters are those of SVC. Each kernel's Gram matrix is kept during the fit,
    beside `cache_size`, in at most 40% of the memory.

    Attributes
    ----------
    weights_ : array
        One for each kernel, shared by all classes.
    duality_gap_ : float
        The most that other weights could lower the objective, as a share of it.

    Examples
    --------
    >>> from structk.kernels import Field, Linear
    >>> X = [{"size": size, "noise": noise} for size in (-1, 1) for noise in (-1, 1)]
    >>> kernels = [Field("size", Linear()), Field("noise", Linear())]
    >>> MKLClassifier(kernels, norm=1).fit(X, ["small", "small", "big", "big"]).weights_
    array([1., 0.])
    """

    norm: float

    def __init__(
        self,
        kernels: Any,
        *,
        C: float = 1.0,
        norm: float = 2.0,
        multiclass: str = "ovo",
        probability: bool = False,
        n_jobs: int | None = None,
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

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fits to items X of classes y. A weight multiplies C; one of 0 removes the item."""
        check_number("norm", self.norm, at_least=1, infinite=True)
        kernels, mixture, training = self._read(X, y, sample_weight)
        weights, _, _, gap = learn_weights(mixture, float(self.norm))
        terms: list[Kernel] = [
            Scaled(k, w) for k, w in zip(kernels, weights.tolist(), strict=True) if w > 0
        ]
        kernel, source = add_up(terms, Sum), mixture.source(np.sqrt(weights))
        self._fit(training._replace(kernel=kernel, source=source), self._settings())
        self.weights_, self.duality_gap_ = weights, float(gap)
        if gap > self.tol:
            self.fit_status_ = 1
            warn(
                f"the kernel weights stopped at a duality gap of {gap:.2g}, above tol. The model "
                "is usable; for a better one normalise the kernels, or raise norm, tol or max_iter",
                ConvergenceWarning,
            )
        return self

    def _get_state(self) -> dict[str, Any]:
        return super()._get_state() | {"weights": self.weights_, "gap": self.duality_gap_}

    def _set_state(self, state: Mapping[str, Any], n_machines: int = 1) -> None:
        super()._set_state(state)
        self.weights_ = array_in(state, "weights", (None,))
        self.duality_gap_ = entry_in(state, "gap", float)


class LocalizedMKLClassifier(MixingClassifier):
    """An SVC on sum_k g_k(x) kernels[k](x, y) g_k(y), where the gates g vary with the item.

    The gates are a softmax of linear functions in the feature space of the kernel `gate`
    (Goenen and Alpaydin 2008). They start equal and go down the gradient of the SVM's objective,
    until a step gains less than the share `tol`, or for 100 steps. The optimum is a local one.

    Parameters
    ----------
    kernels : list of kernels
    gate : kernel
        On the same items. A simple one, such as Linear(), is the least apt to overfit.

    The other parameters are those of MKLClassifier.

    Examples
    --------
    >>> from structk.kernels import Field, Linear
    >>> X = [{"side": side, "a": a, "b": b} for side in (-1, 1) for a in (-1, 1) for b in (-1, 1)]
    >>> y = [x["a"] if x["side"] < 0 else x["b"] for x in X]
    >>> a, b, side = (Field(name, Linear()) for name in ("a", "b", "side"))
    >>> model = LocalizedMKLClassifier([a, b], side).fit(X, y)
    >>> model.score(X, y), model.local_weights([X[0], X[-1]]).round(1).tolist()
    (1.0, [[1.0, 0.0], [0.0, 1.0]])
    """

    gate: Any
    probability = False
    _expansion: GatedExpansion

    def __init__(
        self,
        kernels: Any,
        gate: Any,
        *,
        C: float = 1.0,
        multiclass: str = "ovo",
        n_jobs: int | None = None,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Any = None,
        verbose: bool | int = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
    ) -> None:
        store_arguments(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fits to items X of classes y. A weight multiplies C; one of 0 removes the item."""
        _check_kernel("gate", self.gate)
        kernels, mixture, training = self._read(X, y, sample_weight)
        gate = _resolve(self.gate, training.items, training.weights)
        # In float64, since centring the gate's features cancels most of each value.
        (matrix,) = keep_matrices([gate], training.items, self._settings(), math.inf)
        functions, gates = learn_gates(mixture, matrix)
        self._fit(training._replace(source=mixture.source(gates)), self._settings())
        logits = Expansion.of(gate, training.items, functions)
        self._expansion = GatedExpansion(self._expansion, kernels, logits, gates[self.support_])
        return self

    def local_weights(self, X: Any) -> Floats:
        """Each item's gates: a column for each kernel, and each row sums to 1."""
        items = self._queries(X)
        return self._expansion.gates_of(items, self._threads())

    @property
    def coef_(self) -> Any:
        raise AttributeError("a gated model has no one weight vector")

    def _machine(self, target: Any) -> tuple[int, float]:
        raise UnsupportedError(
            "a gated score is no plain sum over support items; see local_weights"
        )

    def _get_state(self) -> dict[str, Any]:
        return super()._get_state() | {"gating": self._expansion.gating_state()}

    def _set_state(self, state: Mapping[str, Any], n_machines: int = 1) -> None:
        super()._set_state(state)
        gating = entry_in(state, "gating", dict)
        self._expansion = GatedExpansion.from_gating_state(self._expansion, gating)
