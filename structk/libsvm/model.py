"""What a LIBSVM model holds, and how it predicts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from structk.arrays import Floats, Integers, Sparse
from structk.kernels.base import Kernel
from structk.kernels.vectors import RBF, Linear, Polynomial, Sigmoid
from structk.libsvm.rows import Rows, kernel_values
from structk.machines.expansion import Expansion
from structk.machines.multiclass import Scheme
from structk.machines.probability import log_probabilities

#: In the order of svm-train's -s.
SVM_TYPES = ("c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr")
CLASSIFIERS, REGRESSORS = SVM_TYPES[:2], SVM_TYPES[3:]
#: In the order of svm-train's -t, each with its parameters.
KERNEL_TYPES = {
    "linear": (),
    "polynomial": ("degree", "gamma", "coef0"),
    "rbf": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
    "precomputed": (),
}
_KERNELS = {"linear": Linear, "polynomial": Polynomial, "rbf": RBF, "sigmoid": Sigmoid}
#: The probability of being normal below, between and above a one-class model's ten marks.
_LEVELS = np.array([0.001, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.999])
_LEAST_PROBABILITY = 1e-7
_SCORES_AT_ONCE = 2**22


def make_kernel(kernel_type: str, parameters: dict[str, float]) -> Kernel | None:
    """None stands for a precomputed kernel."""
    return _KERNELS[kernel_type](**parameters) if kernel_type in _KERNELS else None


@dataclass(frozen=True)
class Rule:
    """How machines' scores become predictions.

    A classifier has `labels`. `calibration` is a classifier's sigmoids, a regressor's Laplace
    scale or a one-class model's marks.
    """

    svm_type: str
    labels: Integers
    calibration: Floats | None = None

    @property
    def scheme(self) -> Scheme:
        return Scheme(len(self.labels) if self.svm_type in CLASSIFIERS else 2)

    def predict(self, scores: Floats) -> Floats:
        if self.svm_type in CLASSIFIERS:
            return np.asarray(self.labels[self.scheme.votes(scores).argmax(axis=1)], np.float64)
        return scores[:, 0] if self.svm_type in REGRESSORS else np.where(scores[:, 0] > 0, 1.0, -1)

    def predict_with_probabilities(self, scores: Floats) -> tuple[Floats, Floats]:
        """A classifier then predicts the likeliest class. Not for a regressor."""
        assert self.calibration is not None
        if self.svm_type == "one_class":
            normal = _LEVELS[np.searchsorted(self.calibration, scores[:, 0], side="right")]
            return self.predict(scores), np.column_stack([normal, 1 - normal])
        shares = np.ones((len(scores), 1))
        if len(self.labels) > 1:
            shares = np.exp(log_probabilities(self.scheme, self.calibration, scores))
        if len(self.labels) == 2:
            shares = shares.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        return self.labels[shares.argmax(axis=1)].astype(np.float64), shares


@dataclass(frozen=True)
class Model:
    """Machine m scores x as sum_j coefficients[m, j] K(x, vectors[j]) - rho[m].

    A classifier's vectors are grouped by class, `counts` to each. A precomputed model's vectors
    hold only their serial numbers, at index 0.
    """

    rule: Rule
    kernel_type: str
    kernel_parameters: dict[str, float]
    vectors: Sparse
    counts: Integers
    coefficients: Sparse
    rho: Floats

    @cached_property
    def _expansion(self) -> Expansion:
        kernel, n = make_kernel(self.kernel_type, self.kernel_parameters), self.vectors.shape[0]
        return Expansion(kernel, self.vectors, np.arange(n), n, self.coefficients, -self.rho)

    def scores(self, rows: Rows, n_threads: int) -> Iterator[tuple[Floats, Floats]]:
        """For a run of the rows at a time, their labels and a column for each machine."""
        height = max(1, _SCORES_AT_ONCE // max(1, len(self.rho)))
        for start in range(0, len(rows), height):
            part = rows.part(start, start + height)
            if self.coefficients.nnz == 0:
                yield part.labels, np.tile(-self.rho, (len(part), 1))
                continue
            items = part.X
            if self.kernel_type == "precomputed":
                items = kernel_values(part, self.vectors.data.astype(np.int64))
            with part.naming_lines():
                yield part.labels, self._expansion.scores(items, n_threads)
