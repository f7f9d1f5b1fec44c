"""The summary lines that LIBSVM prints, and that scripts such as its grid.py read."""

from __future__ import annotations

from collections.abc import Iterator

from structk.arrays import Floats
from structk.libsvm.agreement import Agreement
from structk.libsvm.model import CLASSIFIERS, REGRESSORS, Model, Rule
from structk.solver.problems import Machine


def describe_fit(model: Model, machines: list[Machine], nus: list[float | None]) -> Iterator[str]:
    svm_type = model.rule.svm_type
    if svm_type in REGRESSORS and model.rule.calibration is not None:
        yield describe_noise(model.rule, " ")
    for machine, nu in zip(machines, nus, strict=True):
        yield f"*\noptimization finished, #iter = {machine.n_iter}"
        if svm_type in ("nu_svc", "nu_svr"):
            yield f"{'C' if svm_type == 'nu_svc' else 'epsilon'} = {machine.implied:f}"
        elif svm_type != "one_class" and nu is not None:
            yield f"nu = {nu:f}"
        yield f"obj = {machine.objective:f}, rho = {0 - machine.intercept:f}"
        yield f"nSV = {len(machine.items)}, nBSV = {machine.n_bounded}"
    if svm_type in CLASSIFIERS:
        yield f"Total nSV = {model.vectors.shape[0]}"


def describe_noise(rule: Rule, space: str = "") -> str:
    assert rule.calibration is not None
    return (
        "Prob. model for test data: target value = predicted value + z,\n"
        f"z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma={space}{rule.calibration[0]:g}"
    )


def describe_test(rule: Rule, sums: Agreement) -> list[str]:
    if rule.svm_type in REGRESSORS:
        return [f"{line} (regression)" for line in _regression(sums)]
    right, n = sums.n_equal, sums.n
    return [f"Accuracy = {right / n * 100:g}% ({right}/{n}) (classification)"]


def describe_folds(rule: Rule, truth: Floats, predicted: Floats) -> list[str]:
    (sums := Agreement()).add(truth, predicted)
    if rule.svm_type in REGRESSORS:
        return [f"Cross Validation {line}" for line in _regression(sums)]
    return [f"Cross Validation Accuracy = {100 * sums.n_equal / sums.n:g}%"]


def _regression(sums: Agreement) -> list[str]:
    """As in LIBSVM, the correlation with a constant is nan."""
    return [
        f"Mean squared error = {sums.mse:g}",
        f"Squared correlation coefficient = {sums.squared_correlation:g}",
    ]
