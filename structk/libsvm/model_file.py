"""LIBSVM's model file: a header of one key a line, then a line for each support vector."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
from scipy import sparse

from structk.arrays import Floats, Integers, Sparse
from structk.errors import DataError
from structk.io.opener import Text
from structk.libsvm.model import (
    CLASSIFIERS,
    KERNEL_TYPES,
    REGRESSORS,
    SVM_TYPES,
    Model,
    Rule,
    make_kernel,
)
from structk.libsvm.rows import (
    FormatError,
    content_lines,
    format_rows,
    numbers,
    parse,
    serial_numbers,
)

_KEYS = {
    *("svm_type", "kernel_type", "degree", "gamma", "coef0", "nr_class", "total_sv", "rho"),
    *("label", "probA", "probB", "prob_density_marks", "nr_sv"),
}
_LARGEST = 2**31 - 1  # LIBSVM's whole numbers are C ints


def format_model(model: Model) -> Iterator[str]:
    rule, n_vectors = model.rule, model.vectors.shape[0]
    header: dict[str, Iterable[float]] = {k: [v] for k, v in model.kernel_parameters.items()}
    header |= {"nr_class": [rule.scheme.n_classes], "total_sv": [n_vectors], "rho": model.rho + 0.0}
    if rule.svm_type in CLASSIFIERS:
        header["label"] = rule.labels
        if rule.calibration is not None:
            header["probA"], header["probB"] = rule.calibration.T
        header["nr_sv"] = model.counts
    elif rule.calibration is not None:
        header["probA" if rule.svm_type in REGRESSORS else "prob_density_marks"] = rule.calibration
    yield f"svm_type {rule.svm_type}\nkernel_type {model.kernel_type}\n"
    for key, values in header.items():
        yield key + "".join(f" {value:.17g}" for value in values) + "\n"
    yield "SV\n"
    table = _coefficient_table(model.coefficients, model.counts)
    head = " ".join(["%.17g"] * table.shape[1])
    heads = [head % tuple(row.tolist()) for row in table]
    digits = 10 if model.kernel_type == "precomputed" else 8  # a serial number must stay exact
    yield from format_rows(heads, model.vectors, digits)


def _coefficient_table(coefficients: Sparse, counts: Integers) -> Floats:
    """A row for each vector, and a column for each class but its own."""
    entries, k = coefficients.tocoo(), len(counts)
    own = np.repeat(np.arange(k), counts)[entries.col]
    other = np.add(*np.triu_indices(k, 1))[entries.row] - own
    table = np.zeros((coefficients.shape[1], k - 1))
    table[entries.col, other - (other > own)] = entries.data
    return table


def _coefficient_matrix(table: Floats, counts: Integers) -> Sparse:
    """The inverse of `_coefficient_table`: a row for each pair of classes."""
    (vector, column), k = table.nonzero(), len(counts)
    own = np.repeat(np.arange(k), counts)[vector]
    other = column + (column >= own)
    first, second = np.minimum(own, other), np.maximum(own, other)
    pair = first * (2 * k - first - 1) // 2 + second - first - 1
    return sparse.csr_array((table[vector, column], (pair, vector)), (k * (k - 1) // 2, len(table)))


def read_model(text: Text) -> Model:
    """Every count in the file is checked against what follows it, before anything that large."""
    lines = content_lines(text)
    try:
        return _read_body(_Header(lines), lines)
    except ValueError as error:
        raise DataError(str(error).removeprefix(f"{text.name}, ")) from None


class _Header:
    def __init__(self, lines: Iterator[tuple[int, str]]) -> None:
        self.entries: dict[str, tuple[int, list[str]]] = {}
        for number, line in lines:
            if not (words := line.split()):
                continue
            if words == ["SV"]:
                self.end = number
                return
            if words[0] not in _KEYS:
                raise FormatError(number, f"{words[0][:40]!r} is no key of a LIBSVM model")
            if words[0] in self.entries:
                raise FormatError(number, f"{words[0]} occurs twice")
            self.entries[words[0]] = number, words[1:]
        raise DataError("it ends before the line SV")

    def _words(self, key: str, count: int) -> tuple[int, list[str]]:
        if key not in self.entries:
            raise DataError(f"it has no {key}")
        number, words = self.entries[key]
        if len(words) != count:
            raise FormatError(number, f"{key} has {len(words)} values, but needs {count}")
        return number, words

    def choice(self, key: str, choices: Iterable[str]) -> str:
        number, (word,) = self._words(key, 1)
        if word not in choices:
            raise FormatError(number, f"{key} must be one of {', '.join(choices)}")
        return word

    def reals(self, key: str, count: int = 1) -> Floats:
        number, words = self._words(key, count)
        try:
            return numbers(words)
        except ValueError:
            raise FormatError(number, f"{key} must hold finite numbers") from None

    def integers(self, key: str, count: int = 1, least: int = 0) -> Integers:
        values = self.reals(key, count)
        if ((values % 1 != 0) | (values < least) | (values > _LARGEST)).any():
            problem = f"{key} must hold whole numbers from {least} to {_LARGEST}"
            raise FormatError(self.entries[key][0], problem)
        return values.astype(np.int64)


def _read_body(header: _Header, lines: Iterator[tuple[int, str]]) -> Model:
    svm_type = header.choice("svm_type", SVM_TYPES)
    kernel_type = header.choice("kernel_type", KERNEL_TYPES)
    parameters = {
        name: (header.integers(name) if name == "degree" else header.reals(name)).item()
        for name in KERNEL_TYPES[kernel_type]
    }
    make_kernel(kernel_type, parameters)
    k, total = header.integers("nr_class", least=1).item(), header.integers("total_sv").item()
    rho = header.reals("rho", k * (k - 1) // 2)
    labels, counts = np.empty(0, np.int64), np.array([total, 0])
    if svm_type in CLASSIFIERS:
        labels, counts = header.integers("label", k, -_LARGEST - 1), header.integers("nr_sv", k)
        if counts.sum() != total:
            raise DataError(f"its nr_sv adds up to {counts.sum()}, but total_sv is {total}")
    elif k != 2:
        raise DataError(f"nr_class must be 2 for {svm_type}")
    table, vectors = _read_vectors(lines, header.end + 1, k - 1, kernel_type == "precomputed")
    if len(table) != total:
        raise DataError(f"it has {len(table)} support vectors, but total_sv is {total}")
    rule = Rule(svm_type, labels, _read_calibration(header, svm_type, len(rho)))
    coefficients = _coefficient_matrix(table, counts)
    return Model(rule, kernel_type, parameters, vectors, counts, coefficients, rho)


def _read_calibration(header: _Header, svm_type: str, n_pairs: int) -> Floats | None:
    if svm_type == "one_class" and "prob_density_marks" in header.entries:
        marks = header.reals("prob_density_marks", 10)
        if (marks[1:] < marks[:-1]).any():
            raise DataError("its prob_density_marks must be in rising order")
        return marks
    if svm_type in REGRESSORS and "probA" in header.entries:
        return header.reals("probA")
    if svm_type in CLASSIFIERS and header.entries.keys() & {"probA", "probB"}:
        return np.column_stack([header.reals(key, n_pairs) for key in ("probA", "probB")])
    return None


def _read_vectors(
    lines: Iterator[tuple[int, str]], first_line: int, n_columns: int, precomputed: bool
) -> tuple[Floats, Sparse]:
    table, features = [], []
    for number, line in lines:
        words = line.split(None, n_columns)
        # With a label in the coefficients' place, the rest of the line is a row of data.
        features.append(" ".join(["0", *words[n_columns:]]) if words else "")
        if words:
            try:
                table.append(numbers(words[:n_columns]).reshape(n_columns))
            except ValueError:
                problem = f"a support vector must begin with {n_columns} finite coefficients"
                raise FormatError(number, problem) from None
    rows = parse("\n".join(features), first_line)
    if precomputed:
        serial_numbers(rows)
    vectors = rows.X[:, :1] if precomputed else rows.X
    return np.array(table).reshape(len(table), n_columns), vectors
