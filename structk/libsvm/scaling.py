"""Scaling features and targets to a range, and LIBSVM's file of ranges."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from structk.arrays import Floats, Integers, Sparse
from structk.errors import DataError
from structk.io.opener import Text
from structk.libsvm.rows import FormatError, Rows, content_lines, format_rows, numbers

_ENTRIES_AT_ONCE = 2**17


@dataclass(frozen=True)
class Ranges:
    """Maps feature `indices[j]` from [least[j], most[j]] onto [lower, upper], without clipping."""

    lower: float
    upper: float
    indices: Integers
    least: Floats
    most: Floats

    @classmethod
    def of_features(cls, X: Sparse, lower: float, upper: float) -> Ranges:
        """The ranges of the features that vary. Where one is absent, it is 0."""
        indices, places, counts = np.unique(X.indices, return_inverse=True, return_counts=True)
        least = np.where(counts < X.shape[0], 0.0, np.inf)
        most = np.where(counts < X.shape[0], 0.0, -np.inf)
        np.minimum.at(least, places, X.data)
        np.maximum.at(most, places, X.data)
        varies = least < most
        return cls(lower, upper, indices[varies].astype(np.int64), least[varies], most[varies])

    @classmethod
    def of_targets(cls, y: Floats, lower: float, upper: float) -> Ranges:
        return cls(lower, upper, np.zeros(1, np.int64), y.min(keepdims=True), y.max(keepdims=True))

    def apply(self, values: Floats, places: Integers | int) -> Floats:
        least, most = self.least[places], self.most[places]
        with np.errstate(all="ignore"):
            scaled = self.lower + (self.upper - self.lower) * (values - least) / (most - least)
        scaled = np.where(values == least, self.lower, np.where(values == most, self.upper, scaled))
        if not np.isfinite(scaled).all():
            value = values[np.isfinite(scaled).argmin()]
            raise DataError(f"can't scale {value:g}: its range is empty, or the result overflows")
        return scaled

    def scale(self, X: Sparse) -> Iterator[Sparse]:
        """Runs of scaled rows, without zeros and without the features that have no range."""
        absent = self.apply(np.zeros(len(self.indices)), np.arange(len(self.indices)))
        filled = np.flatnonzero(absent)
        slots = np.cumsum(absent != 0) - 1
        width = int(self.indices.max(initial=0)) + 1
        height = max(1, _ENTRIES_AT_ONCE // (1 + len(filled) + X.nnz // X.shape[0]))
        for start in range(0, X.shape[0], height):
            given = X[start : start + height].tocoo()
            places = np.searchsorted(self.indices, given.col)
            known = np.append(self.indices, -1)[places] == given.col
            row, places = given.row[known], places[known]
            missing = np.ones((given.shape[0], len(filled)), bool)
            among = absent[places] != 0
            missing[row[among], slots[places[among]]] = False
            more_rows, more_slots = missing.nonzero()
            values = np.r_[self.apply(given.data[known], places), absent[filled[more_slots]]]
            where = np.r_[row, more_rows], self.indices[np.r_[places, filled[more_slots]]]
            scaled = sparse.csr_array((values, where), (given.shape[0], width))
            scaled.sort_indices()
            scaled.eliminate_zeros()
            yield scaled


def format_scaled(rows: Rows, x: Ranges, y: Ranges | None) -> Iterator[tuple[str, int]]:
    """Runs of scaled lines, each with its count of entries."""
    labels = (rows.labels if y is None else y.apply(rows.labels, 0)).tolist()
    heads = [
        f"{label:.17g}" if query < 0 else f"{label:.17g} qid:{query}"
        for label, query in zip(labels, rows.queries.tolist(), strict=True)
    ]
    start = 0
    for X in x.scale(rows.X):
        yield "".join(format_rows(heads[start : start + X.shape[0]], X, 6)), X.nnz
        start += X.shape[0]


def format_ranges(x: Ranges, y: Ranges | None) -> Iterator[str]:
    if y is not None:
        yield f"y\n{y.lower:.17g} {y.upper:.17g}\n{y.least[0]:.17g} {y.most[0]:.17g}\n"
    yield f"x\n{x.lower:.17g} {x.upper:.17g}\n"
    for index, least, most in zip(x.indices, x.least, x.most, strict=True):
        yield f"{index} {least:.17g} {most:.17g}\n"


def read_ranges(text: Text) -> tuple[Ranges, Ranges | None]:
    """The features' ranges, and the target's if the file has it."""
    lines = [(number, line.split()) for number, line in content_lines(text) if line.strip()]

    def values(place: int, names: str) -> Floats:
        if place >= len(lines):
            raise DataError(f"it ends before the line of {names}")
        number, words = lines[place]
        try:
            found = numbers(words).reshape(len(names.split()))
        except ValueError:
            raise FormatError(number, f"expected the numbers {names}") from None
        if found[-2] > found[-1]:
            raise FormatError(number, f"{names}: the range runs backwards")
        return found

    y, start = None, 0
    if lines and lines[0][1] == ["y"]:
        lower, upper = values(1, "lower upper").tolist()
        y, start = Ranges.of_targets(values(2, "min max"), lower, upper), 3
    if start >= len(lines) or lines[start][1] != ["x"]:
        raise DataError("it lacks the line x; a range file is written by svm-scale -s")
    lower, upper = values(start + 1, "lower upper").tolist()
    features: dict[float, Floats] = {}
    for place in range(start + 2, len(lines)):
        found = values(place, "index min max")
        if not 0 <= found[0] < 2**31 or found[0] % 1 or found[0] in features:
            raise FormatError(lines[place][0], "an index must be a whole number, and occur once")
        features[found[0]] = found
    table = np.array([row for _, row in sorted(features.items()) if row[1] < row[2]]).reshape(-1, 3)
    return Ranges(lower, upper, table[:, 0].astype(np.int64), table[:, 1], table[:, 2]), y
