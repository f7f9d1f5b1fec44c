"""Sequence labelling."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from scipy import sparse

from structk._ext.oracles import Decoder
from structk._ext.viterbi import Viterbi
from structk.arrays import Integers, Sparse
from structk.checks import check_integer
from structk.errors import DataError, ItemError
from structk.structured.problem import LARGEST, CompiledProblem, check_size

MOST_TAGS = 5_000


class Chain(CompiledProblem):
    """A tag for each token, decoded by Viterbi's algorithm (Altun et al. 2003).

    An input is a dense or sparse matrix with a row for each token, and an output a list of tags.
    The loss is the count of wrong tags. A token costs the square of the number of tags, of which
    there may be 5,000. A sparse matrix may be narrower or wider than `n_features`.

    The weights are rows with a column for each tag: a row for each feature, one for each previous
    tag, and one each for the first token and the last.

    Parameters
    ----------
    tags : list, optional
    n_features : int, optional
        Both are taken from the training examples if left out.

    Examples
    --------
    >>> chain = Chain(tags=["a", "b"], n_features=1)
    >>> chain.decode([[1], [-1], [1]], [1, 0, 0, 0, 0, 0, 0, 0, 0, 0])
    ['a', 'b', 'a']
    """

    _: KW_ONLY
    tags: Sequence[Hashable] | None = None
    n_features: int | None = None

    def _check(self) -> None:
        if self.n_features is not None:
            check_integer("n_features", self.n_features, 0)
        if self.tags is not None and not (
            isinstance(self.tags, list | tuple | range | np.ndarray)
            and all(map(_is_tag, self.tags))
            and 0 < len(set(self.tags)) == len(self.tags) <= MOST_TAGS
        ):
            raise ValueError(f"tags must be a list of 1 to {MOST_TAGS:,} distinct labels")

    def fitted_to(self, X: Sequence[Any], y: Sequence[Any]) -> Self:
        tags, n_features = self.tags, self.n_features
        if tags is None:
            tags = list({tag: None for i, some in enumerate(y) for tag in _as_tags(some, i)})
            if not 0 < len(tags) <= MOST_TAGS:
                raise DataError(
                    f"y has {len(tags):,} distinct tags; Chain takes 1 to {MOST_TAGS:,}"
                )
            try:
                tags = sorted(tags)  # type: ignore[type-var]
            except TypeError:
                tags = sorted(tags, key=repr)
        if n_features is None:
            matrices = [_as_matrix(x, i) for i, x in enumerate(X)]
            dense = (m.shape[1] for m in matrices if not sparse.issparse(m) and len(m))
            n_features = next(dense, max(m.shape[1] for m in matrices))
        return copy(self).set_params(tags=list(tags), n_features=n_features)

    def _fitted(self) -> tuple[Sequence[Hashable], int]:
        self._require_fitted()
        assert self.tags is not None
        assert self.n_features is not None
        return self.tags, int(self.n_features)

    @property
    def _n_weights(self) -> int:
        tags, n_features = self._fitted()
        return (n_features + len(tags) + 2) * len(tags)

    def _decoder(self, X: Sequence[Any], y: Sequence[Any] | None) -> Decoder:
        check_size(self._n_weights, "use fewer features or tags")
        tags, n_features = self._fitted()
        tokens, starts = _stack(X, n_features)
        if y is None:
            return Viterbi(tokens, starts, len(tags), None)
        numbers, truth = {tag: number for number, tag in enumerate(tags)}, []
        for i, (given, length) in enumerate(zip(y, np.diff(starts).tolist(), strict=True)):
            some = _as_tags(given, i)
            if len(some) != length:
                raise ItemError(i, f"it has {length} tokens but {len(some)} tags; give each a tag")
            try:
                truth.append([numbers[tag] for tag in some])
            except KeyError as error:
                raise ItemError(i, f"its tag {error} isn't among the problem's tags") from None
        return Viterbi(tokens, starts, len(tags), truth)

    def _output(self, x: Any, codes: list[int]) -> list[Hashable]:
        assert self.tags is not None
        return [self.tags[code] for code in codes]

    def _compare(self, y_true: Any, y: Any) -> tuple[int, int]:
        truth, tags = _as_tags(y_true, 0), _as_tags(y, 0)
        if len(truth) != len(tags):
            raise ItemError(0, f"it has {len(tags)} tokens but {len(truth)} tags; give each a tag")
        return sum(a != b for a, b in zip(truth, tags, strict=True)), len(truth)


def _is_tag(tag: Any) -> bool:
    try:
        return hash(tag) is not None and bool(tag == tag)
    except TypeError:
        return False


def _as_tags(tags: Any, position: int) -> Sequence[Hashable]:
    tags = tags.tolist() if hasattr(tags, "tolist") else tags
    if not isinstance(tags, list | tuple):
        raise ItemError(position, f"expected a list with a tag for each token, not {tags!r:.60}")
    if not (set(map(type, tags)) <= {str, int} or all(map(_is_tag, tags))):
        stray = next(tag for tag in tags if not _is_tag(tag))
        raise ItemError(position, f"{stray!r:.60} can't be a tag; use strings or whole numbers")
    return tags


def _as_matrix(x: Any, position: int) -> Any:
    try:
        matrix = x.tocsr() if sparse.issparse(x) else np.asarray(x)
    except ValueError:
        matrix = np.array(None)
    if matrix.shape == (0,):
        return np.empty((0, 0))
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise ItemError(
            position,
            "expected a matrix of numbers with a row for each token; scikit-learn's "
            "DictVectorizer makes one of named features",
        )
    return matrix


def _stack(X: Sequence[Any], width: int) -> tuple[Sparse, Integers]:
    """All tokens in one CSR matrix of that width, and where each item's begin."""
    values, columns, ends, starts, n_values = [], [], [np.zeros(1, np.int64)], [0], 0
    for i, x in enumerate(X):
        matrix = _as_matrix(x, i)
        if not sparse.issparse(matrix):
            if len(matrix) and matrix.shape[1] != width:
                raise ItemError(i, f"its tokens have {matrix.shape[1]} features, not {width}")
            matrix = sparse.csr_array(matrix.astype(np.float64))
        values.append(matrix.data[: matrix.nnz].astype(np.float64, copy=False))
        if not (np.abs(values[-1]) <= LARGEST).all():
            raise ItemError(i, f"a feature is NaN or beyond {LARGEST:g}; impute it, or scale it")
        columns.append(matrix.indices[: matrix.nnz])
        ends.append(matrix.indptr[1:].astype(np.int64) + n_values)
        starts.append(starts[-1] + matrix.shape[0])
        n_values += matrix.nnz
    arrays = np.concatenate(values), np.concatenate(columns), np.concatenate(ends)
    widest = max(width, int(arrays[1].max(initial=0)) + 1)
    tokens = sparse.csr_array(arrays, shape=(starts[-1], widest))
    tokens.check_format()
    return tokens if widest == width else tokens[:, :width], np.array(starts, dtype=np.int64)
