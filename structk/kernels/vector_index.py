"""The index behind the vector kernels. The values, not the container, choose the engine."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from structk._ext.dense import DenseRows, Tiles
from structk._ext.rows import RowSource
from structk._ext.sparse import Postings, SparseDistances, SparseRows, Vectors
from structk.arrays import Floats, Integers, Items, Sparse
from structk.errors import DataError, ItemError
from structk.kernels.index import Distances, Features, Index, Scorer
from structk.kernels.vocabulary import Symbols

_DENSE_FROM = 0.25  # the share of non-zero values at which the dense engine is the faster


def as_vectors(items: Items) -> Any:
    """A C-ordered float64 array, or a CSR array with sorted indices, of finite values."""
    if isinstance(items, list) and items and all(map(sparse.issparse, items)):
        items = sparse.vstack([item.reshape(1, -1) for item in items])
    if sparse.issparse(items):
        _refuse_unless_real(items)
        matrix = sparse.csr_array(items, dtype=np.float64)
        matrix.check_format()
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
        values = matrix.data
    else:
        matrix = values = _as_dense(items)
    if not np.isfinite(values).all():
        first = int(np.argmin(np.isfinite(values)))
        ends = matrix.indptr[1:] if sparse.issparse(matrix) else None
        row = first // matrix.shape[1] if ends is None else np.searchsorted(ends, first, "right")
        kind = "NaN" if np.isnan(values.flat[first]) else "infinity"
        raise ItemError(int(row), f"it contains {kind}; remove the item, or impute the value")
    return matrix


def _as_dense(items: Items) -> Floats:
    if isinstance(items, list):
        for i, item in enumerate(items):
            if isinstance(item, str | bytes) or hasattr(item, "label") or hasattr(item, "adj"):
                raise ItemError(
                    i,
                    f"expected a vector of numbers, not {type(item).__name__}; strings, trees "
                    "and graphs need a kernel of their own, such as Spectrum(), SubsetTree() "
                    "or WeisfeilerLehman()",
                )
            if hasattr(item, "__len__") and len(item) != np.size(items[0]):
                raise ItemError(i, f"it has {len(item)} values, but item 0 has {np.size(items[0])}")
    try:
        array = np.asarray(items)
        _refuse_unless_real(array)
        array = np.ascontiguousarray(array, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"X must hold vectors of numbers: {error}") from None
    if array.ndim != 2 or array.shape[1] == 0:
        raise DataError(
            f"X must have a row of features for each item, but its shape is {array.shape}; "
            "reshape it with X.reshape(-1, 1) for one feature, or X.reshape(1, -1) for one item"
        )
    return array


def _refuse_unless_real(array: Any) -> None:
    if array.dtype.kind == "c":
        raise DataError("complex values aren't supported")


def squared_norms(matrix: Any) -> Floats:
    if sparse.issparse(matrix):
        return Vectors(matrix).self_products()
    norms: Floats = np.einsum("ij,ij->i", matrix, matrix)
    return norms


def scale_gamma(matrix: Any) -> float:
    """scikit-learn's gamma="scale": 1 / (width * the variance of all values), or 1 if none."""
    with np.errstate(over="ignore", invalid="ignore"):
        if sparse.issparse(matrix):
            size = float(matrix.shape[0]) * matrix.shape[1]
            mean = matrix.data.sum() / size
            variance = (np.sum((matrix.data - mean) ** 2) + (size - matrix.nnz) * mean**2) / size
        else:
            variance = matrix.var()
    if not np.isfinite(variance):
        raise DataError("the features are so large that their squares overflow; scale them down")
    return float(1 / (matrix.shape[1] * variance)) if variance > 1e-300 else 1.0


class VectorIndex(Index):
    """Dot products. It keeps only the features in use, so an index of billions costs nothing."""

    def __init__(self, items: Items) -> None:
        self.names = Symbols() if _are_mappings(items) else None
        matrix = as_vectors(items if self.names is None else _numbered(items, self.names))
        self.width: int = matrix.shape[1]
        self.kept: Integers | None = None
        if sparse.issparse(matrix) and self.width > 2 * matrix.nnz:
            self.kept = np.union1d(matrix.indices, [0])
        self.n_kept = self.width if self.kept is None else len(self.kept)
        non_zero = matrix.nnz if sparse.issparse(matrix) else np.count_nonzero(matrix)
        self.dense = non_zero >= _DENSE_FROM * matrix.shape[0] * self.n_kept
        self.matrix = self._project(matrix)[0]
        self.columns = self._store(self.matrix)
        self.square = self._source(self.matrix, self.columns, squared_norms(self.matrix))

    def _project(self, matrix: Any) -> tuple[Any, Floats]:
        """The kept features in the engine's form, and the squared length of what is left out."""
        beyond = np.zeros(matrix.shape[0])
        if self.kept is not None or matrix.shape[1] != self.width:
            entries = sparse.coo_array(matrix)
            place, inside = entries.col, entries.col < self.width
            if self.kept is not None:
                place = np.searchsorted(self.kept, entries.col).clip(max=self.n_kept - 1)
                inside = self.kept[place] == entries.col
            with np.errstate(over="ignore"):
                beyond += np.bincount(entries.row[~inside], entries.data[~inside] ** 2, len(beyond))
            kept = entries.data[inside], (entries.row[inside], place[inside])
            matrix = sparse.csr_array(kept, shape=(len(beyond), self.n_kept))
        return self._convert(matrix), beyond

    def _convert(self, matrix: Any) -> Any:
        if sparse.issparse(matrix):
            return matrix.toarray() if self.dense else matrix
        return matrix if self.dense else sparse.csr_array(matrix)

    def _queries(self, items: Items) -> tuple[Any, Floats]:
        if _are_mappings(items) != (self.names is not None):
            raise DataError("vectors must be mappings on both sides, or arrays on both sides")
        matrix = as_vectors(items if self.names is None else _numbered(items, Symbols(self.names)))
        if not sparse.issparse(matrix) and matrix.shape[1] != self.width:
            raise DataError(
                f"X has {matrix.shape[1]} features, but the items that it is compared with have "
                f"{self.width}; give both the same columns"
            )
        return self._project(matrix)

    def _store(self, matrix: Any) -> Any:
        return Tiles(matrix) if self.dense else Postings(Vectors(matrix))

    def _source(self, queries: Any, columns: Any, diagonal: Floats) -> RowSource:
        if self.dense:
            return DenseRows(queries, columns, diagonal)
        return SparseRows(Vectors(queries), columns, diagonal=diagonal)

    def _against(self, items: Items, columns: Any) -> RowSource:
        queries, beyond = self._queries(items)
        return self._source(queries, columns, squared_norms(queries) + beyond)

    def rows(self, items: Items) -> RowSource:
        return self._against(items, self.columns)

    def fold(self, coefficients: Sparse) -> Scorer:
        weights = self._store(self._convert(coefficients @ self.matrix))
        return lambda items: self._against(items, weights)

    def distances(self, items: Items | None, near: float) -> Distances:
        zeros = np.zeros(self.square.n_rows)
        queries, beyond = (self.matrix, zeros) if items is None else self._queries(items)
        if self.dense:
            return Distances(DenseRows(queries, self.columns, np.zeros(len(beyond)), True), beyond)
        return Distances(SparseDistances(SparseRows(Vectors(queries), self.columns), near), beyond)

    def features(self, items: Items | None = None) -> Features:
        queries, beyond = (self.matrix, 0.0) if items is None else self._queries(items)
        return Features(sparse.csr_array(queries), squared_norms(queries) + beyond, beyond > 0)

    def feature_names(self, numbers: Integers) -> list[str]:
        columns = (numbers if self.kept is None else self.kept[numbers]).tolist()
        names = self.names
        return [f"x{j}" if names is None or not names else str(names.value(j)) for j in columns]


def _are_mappings(items: Items) -> bool:
    return (
        isinstance(items, list) and isinstance(items[0], Mapping) and not hasattr(items[0], "adj")
    )


def _numbered(items: list[Any], names: Symbols) -> Sparse:
    """Mappings from feature to value as a CSR matrix."""
    columns: list[int] = []
    values: list[float] = []
    offsets = [0]
    for i, item in enumerate(items):
        try:
            columns.extend(map(names.__getitem__, item.keys()))
            values.extend(map(float, item.values()))
        except (AttributeError, TypeError, ValueError):
            raise ItemError(
                i, "expected a mapping from features to numbers; for records, use Field"
            ) from None
        offsets.append(len(columns))
    arrays = np.array(values), np.array(columns, dtype=np.int64), np.array(offsets)
    return sparse.csr_array(arrays, shape=(len(items), max(names.size, 1)))
