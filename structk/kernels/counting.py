"""Kernels that count features, and leave the multiplying to the sparse engine."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from structk._ext.rows import RowSource
from structk._ext.sparse import Postings, SparseRows, Vectors, tally
from structk.arrays import Floats, Integers, Items, Sparse
from structk.errors import UnsupportedError
from structk.kernels.base import StructuredKernel
from structk.kernels.index import Features, Index, Scorer, Shares
from structk.kernels.vocabulary import Vocabulary


class CountingKernel(StructuredKernel):
    """K(x, y) = the sum over features of count(x) count(y). A subclass gives `_count`."""

    #: Whether the smaller of two counts takes the place of their product.
    _minimum: ClassVar[bool] = False

    def _count(self, items: Items, vocabulary: Vocabulary) -> Sparse:
        """A CSR matrix of each item's counts, its columns numbered by the vocabulary.

        A saved FeatureMap or PrimalSVC finds its columns by counting its items again. So their
        order must follow from what a model file keeps, and be the same in every version.
        """
        raise NotImplementedError

    def _name(self, feature: int, vocabulary: Vocabulary) -> str:
        """What a feature stands for, readably."""
        return f"feature {feature}"

    def _spread(self, item: Any, vocabulary: Vocabulary) -> tuple[Sparse, list[Any]]:
        """One item's counts split over its parts (a row each), and those parts' labels."""
        raise UnsupportedError(f"{type(self).__name__} can't split its score over an item's parts")

    def _raw_index(self, items: Items) -> Index:
        return CountIndex(self, items)


def count_matrix(features: Integers, offsets: Integers, n_features: int) -> Sparse:
    """Counts item i's occurrences, features[offsets[i] : offsets[i + 1]], ignoring any -1."""
    data, indices, indptr = tally(features, offsets, n_features)
    if indptr[-1] < 2**31:  # or scipy would widen the indices to match
        indptr = indptr.astype(np.int32)
    return sparse.csr_array((data, indices, indptr), shape=(len(offsets) - 1, n_features))


def stack_rows(blocks: Iterable[Sparse]) -> Sparse:
    """CSR blocks one under the other, as wide as the last, in place so that none is held twice.

    Indices have 32 bits where they fit, which is all that LIBLINEAR and others take.
    """
    data, indices, ends, width = np.empty(0), np.empty(0, np.int32), [np.zeros(1, np.int64)], 0
    for block in blocks:
        used, width = len(data), block.shape[1]
        if width >= 2**31:
            indices = indices.astype(np.int64, copy=False)
        ends.append(block.indptr[1:].astype(np.int64) + used)
        for whole, part in (data, block.data), (indices, block.indices):
            whole.resize(used + block.nnz, refcheck=False)
            whole[used:] = part[: block.nnz]
    indptr = np.concatenate(ends).astype(np.int32 if len(data) < 2**31 else np.int64)
    return sparse.csr_array((data, indices, indptr), shape=(len(indptr) - 1, width))


class CountIndex(Index):
    def __init__(self, kernel: CountingKernel, items: Items) -> None:
        self.kernel, self.vocabulary = kernel, Vocabulary()
        self.counts = Vectors(kernel._count(items, self.vocabulary))
        self.postings = Postings(self.counts)
        self.square = SparseRows(self.counts, self.postings, kernel._minimum)

    def count(self, items: Items) -> Vectors:
        return Vectors(self.kernel._count(items, Vocabulary(self.vocabulary)))

    def rows(self, items: Items) -> RowSource:
        return SparseRows(self.count(items), self.postings, self.kernel._minimum)

    def fold(self, coefficients: Sparse) -> Scorer:
        if self.kernel._minimum:
            return super().fold(coefficients)
        weights = Postings(Vectors(coefficients @ self.counts.matrix))
        return lambda items: SparseRows(self.count(items), weights)

    def features(self, items: Items | None = None) -> Features:
        if self.kernel._minimum:
            return super().features(items)
        if items is None:
            return Features(self.counts.matrix, self.square.diagonal)
        counts = self.count(items)
        known = counts.matrix[:, : self.counts.matrix.shape[1]]
        partial = np.diff(known.indptr) < np.diff(counts.matrix.indptr)
        return Features(known, counts.self_products(), partial)

    def feature_names(self, numbers: Integers) -> list[str]:
        return [self.kernel._name(number, self.vocabulary) for number in numbers.tolist()]

    def attribute(self, item: Any, coefficients: Floats) -> Shares:
        if self.kernel._minimum:
            return super().attribute(item, coefficients)
        return self.attribute_features(item, self.counts.matrix.T @ coefficients)

    def attribute_features(self, item: Any, weights: Floats) -> Shares:
        parts, labels = self.kernel._spread(item, Vocabulary(self.vocabulary))
        own = float(self.count([item]).self_products()[0])
        return Shares(parts[:, : len(weights)] @ weights, labels, own)
