"""Training and cross-validation as LIBSVM's svm-train means them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from structk.arrays import Floats, Integers
from structk.errors import DataError, warn
from structk.libsvm.model import CLASSIFIERS, KERNEL_TYPES, REGRESSORS, Model, Rule, make_kernel
from structk.libsvm.rows import Rows, kernel_values, serial_numbers
from structk.machines.expansion import Expansion, training_source
from structk.machines.fitting import Calibration, deal_folds, fit_classes
from structk.machines.multiclass import SoftMargin, TwoClassFit, nu_margin
from structk.machines.selection import fit_folds, score_within
from structk.machines.trainer import Trainer, warn_of_trouble
from structk.solver.problems import Machine, epsilon_svr, nu_svr, one_class
from structk.solver.workspace import Settings, Workspace

MAX_CLASSES = 2000
_SEED = 0
_INNER_FOLDS = 5
_MARKS_A_SIDE = 5


@dataclass(frozen=True)
class Options:
    """svm-train's flags, already checked. A `gamma` of 0 means 1 / the largest index."""

    svm_type: str
    kernel_type: str
    degree: int
    gamma: float
    coef0: float
    C: float
    nu: float
    epsilon: float
    class_weights: list[tuple[int, float]]
    probability: bool
    settings: Settings


class Training:
    """One file's rows under some options. `weights` multiply C; a fold sets some of them to 0."""

    def __init__(self, rows: Rows, options: Options) -> None:
        self.rows, self.options = rows, options
        self.classifies = options.svm_type in CLASSIFIERS
        labels, self.classes = np.empty(0, np.int64), np.zeros(len(rows), np.int64)
        self._factors = np.ones(1)
        if self.classifies:
            labels, self.classes = _order_classes(rows)
            self._factors = _class_factors(labels, options)
        self.weights = self._factors[self.classes]
        self.rule = Rule(options.svm_type, labels)
        if options.svm_type == "nu_svc" and len(labels) > 1:
            largest = self.rule.scheme.largest_nu(self.classes, self.weights)
            if options.nu > largest * (1 + 1e-12):
                raise DataError(f"specified nu is infeasible; it can be at most {largest:.4g}")

        gamma = options.gamma or 1 / max(rows.X.shape[1] - 1, 1)
        given = {"degree": options.degree, "gamma": gamma, "coef0": options.coef0}
        self.parameters = {name: given[name] for name in KERNEL_TYPES[options.kernel_type]}
        self.kernel = make_kernel(options.kernel_type, self.parameters)
        items = kernel_values(rows, serial_numbers(rows)) if self.kernel is None else rows.X
        self.source = training_source(self.kernel, items)
        self.bound = 1.0 if options.svm_type in ("nu_svc", "one_class") else options.C

    def fit(self) -> tuple[Model, list[Machine]]:
        """The model, and the machines that say how the fit went."""
        if self.classifies:
            machines, calibration = self._fit_classes(self.weights)
        else:
            machines, calibration = self._fit_one()
        warn_of_trouble(machines)
        rule, X = replace(self.rule, calibration=calibration), self.rows.X
        if not machines:
            warn("training data in only one class, which the model will always predict")
            support, coefficients, rho = self.classes[:0], X[:0, :0], np.empty(0)
        else:
            expansion = Expansion.of(None, X, machines, self.classes)
            support, coefficients = expansion.support, expansion.coefficients
            rho = -expansion.intercepts
        vectors = X[support][:, :1] if self.kernel is None else X[support]
        counts = np.bincount(self.classes[support], minlength=rule.scheme.n_classes)
        kernel_type = self.options.kernel_type
        model = Model(rule, kernel_type, self.parameters, vectors, counts, coefficients, rho)
        return model, machines

    def cross_validate(self, n_folds: int) -> Floats:
        """Each row's prediction by a model that hasn't seen it."""
        if n_folds > len(self.rows):
            warn(
                f"{n_folds} folds are more than the {len(self.rows)} rows; leaving one out instead"
            )
        return self._held_out(self._trainer(overlap=True), n_folds)

    def implied_nus(self, machines: list[Machine]) -> list[float | None]:
        """Each machine's mean coefficient as a share of C, where its items share one C."""
        sizes, costs = np.bincount(self.classes).tolist(), (self.options.C * self._factors).tolist()
        groups = combinations(range(len(sizes)), 2) if self.classifies else [(0,)]
        nus: list[float | None] = []
        for machine, group in zip(machines, groups, strict=True):
            most = sum(sizes[c] * costs[c] for c in group)
            shared = costs[group[0]] == costs[group[-1]] > 0
            nus.append(np.abs(machine.coefficients).sum() / most if shared else None)
        return nus

    def _trainer(self, overlap: bool) -> Trainer:
        largest = self.bound * self.weights.max()
        return Trainer(self.source, self.options.settings, largest, overlap=overlap)

    def _two_class_fit(self) -> TwoClassFit:
        options = self.options
        return SoftMargin([options.C]) if options.svm_type == "c_svc" else nu_margin(options.nu)

    def _fit_classes(self, weights: Floats) -> tuple[list[Machine], Floats | None]:
        options, scheme = self.options, self.rule.scheme
        if scheme.n_classes == 1:
            return [], np.empty((0, 2)) if options.probability else None
        calibration = Calibration(_SEED, np.ones(len(weights))) if options.probability else None
        problem = scheme, self.classes, weights, self._two_class_fit(), self.bound
        return fit_classes(self.source, options.settings, *problem, calibration)

    def _job(self, weights: Floats) -> Callable[[Workspace], Machine]:
        options, y = self.options, self.rows.labels
        if options.svm_type == "one_class":
            return partial(one_class, weights=weights, nu=options.nu)
        if options.svm_type == "nu_svr":
            return partial(nu_svr, y=y, weights=weights, C=options.C, nu=options.nu)
        return partial(epsilon_svr, y=y, weights=weights, C=options.C, epsilon=options.epsilon)

    def _fit_one(self) -> tuple[list[Machine], Floats | None]:
        regresses = self.options.svm_type in REGRESSORS
        trainer = self._trainer(overlap=self.options.probability and regresses)
        machines = trainer.run([self._job(self.weights)])
        if not self.options.probability:
            return machines, None
        if regresses:
            errors = self.rows.labels - self._held_out(trainer, _INNER_FOLDS)
            return machines, _laplace_scale(errors)
        scores = score_within(trainer, machines, np.arange(len(self.rows)))
        return machines, _density_marks(scores[:, 0])

    def _held_out(self, trainer: Trainer, n_folds: int) -> Floats:
        n = len(self.rows)
        if n < 2:
            raise DataError("cross-validation needs two rows or more")
        if self.rule.scheme.n_classes == 1:
            return self.rule.predict(np.empty((n, 0)))
        folds = deal_folds(self.classes, np.ones(n, bool), min(n_folds, n), _SEED)
        predictions = np.empty(n)
        # A few folds at a time keep the threads busy, and leave-one-out within memory.
        for first in range(0, min(n_folds, n), at_once := 8 * trainer.settings.n_threads):
            tests = [folds == fold for fold in range(first, min(first + at_once, n_folds, n))]
            fitted = self._fit_folds(trainer, [self.weights * ~test for test in tests])
            for test, (machines, sigmoids) in zip(tests, fitted, strict=True):
                warn_of_trouble(machines)
                scores = score_within(trainer, machines, np.flatnonzero(test))
                if sigmoids is None:
                    predictions[test] = self.rule.predict(scores)
                else:
                    rule = replace(self.rule, calibration=sigmoids)
                    predictions[test] = rule.predict_with_probabilities(scores)[0]
        return predictions

    def _fit_folds(
        self, trainer: Trainer, weights: list[Floats]
    ) -> list[tuple[list[Machine], Floats | None]]:
        if not self.classifies:
            return [([machine], None) for machine in trainer.run(list(map(self._job, weights)))]
        if self.options.probability:
            return list(map(self._fit_classes, weights))
        fitted = fit_folds(trainer, self.rule.scheme, self.classes, weights, self._two_class_fit())
        return [(machines, None) for (machines,) in fitted]


def _order_classes(rows: Rows) -> tuple[Integers, Integers]:
    """The labels in order of appearance, but 1 before -1 if those are all; and each row's."""
    rows.require(np.abs(rows.labels) < 2**31, "a class must be a whole number below 2^31 in size")
    whole = rows.labels.astype(np.int64)
    labels, first, classes = np.unique(whole, return_index=True, return_inverse=True)
    if len(labels) > MAX_CLASSES:
        raise DataError(
            f"there are {len(labels):,} classes, and the limit is {MAX_CLASSES:,}; "
            "for regression pass -s 3"
        )
    if (whole != rows.labels).any():
        warn("labels were cut to whole numbers to make classes; for regression pass -s 3")
    order = np.array([1, 0]) if labels.tolist() == [-1, 1] else first.argsort()
    return labels[order], order.argsort()[classes]


def _class_factors(labels: Integers, options: Options) -> Floats:
    factors = np.ones(len(labels))
    for label, weight in options.class_weights:
        if label not in labels.tolist():
            warn(f"class label {label} specified in weight is not found")
        elif options.svm_type == "c_svc":
            factors[labels == label] *= weight
    if not factors.any():
        raise DataError("every class has the weight 0")
    return factors


def _laplace_scale(errors: Floats) -> Floats:
    """The mean absolute error, leaving out those beyond five standard deviations."""
    sizes = np.abs(errors)
    return np.array([sizes[sizes <= 5 * np.sqrt(2) * sizes.mean()].mean()])


def _density_marks(scores: Floats) -> Floats | None:
    """Midpoints between 0 and the quintiles of the scores on either side of it."""
    below, above = np.sort(scores[scores < 0]), np.sort(scores[scores >= 0])
    if min(len(below), len(above)) < _MARKS_A_SIDE:
        warn(f"no probabilities: they need {_MARKS_A_SIDE} rows on either side of the boundary")
        return None
    steps = np.arange(_MARKS_A_SIDE)
    lower = below[steps * len(below) // _MARKS_A_SIDE]
    upper = above[(steps + 1) * len(above) // _MARKS_A_SIDE - 1]
    edges = np.concatenate([lower, [0.0], upper])
    marks: Floats = (edges[:-1] + edges[1:]) / 2
    return marks
