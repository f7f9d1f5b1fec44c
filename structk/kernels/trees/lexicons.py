"""What the smoothed partial-tree kernel knows of words: listed similarities, or vectors."""

from __future__ import annotations

import math
from collections.abc import Container, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from structk._ext.forest import Forest
from structk._ext.keys import KeyTable
from structk._ext.similarity import CosineRows, Cosines, Listed, Similarity
from structk.arrays import Floats, Integers
from structk.brackets import label_text
from structk.kernels.vocabulary import Symbols

#: Bytes for the cosines of the words that recur.
KEPT_COSINES = 1 << 28
#: A cosine that equals the threshold must pass it, however it was rounded.
_ROUNDING = 1e-12


class Words(NamedTuple):
    """The number of each node's word or -1, and those words' unit vectors, if they have any."""

    numbers: Integers
    vectors: Floats


def word_of(label: str, known: Container[str]) -> str | None:
    """The first that is known of LEX##how::w, how::w and how."""
    tagged = label.removeprefix("LEX##")
    forms = label, tagged, tagged.rpartition("::")[0] or tagged
    return next((form for form in forms if form in known), None)


def _number_words(
    forest: Forest, labels: KeyTable, known: Container[str], numbers: Mapping[Any, int]
) -> Integers:
    present, places = np.unique(forest.labels, return_inverse=True)
    words = (word_of(label_text(labels, label), known) for label in present.tolist())
    return np.array([-1 if word is None else numbers[word] for word in words], np.int32)[places]


class PairLexicon:
    """Similarities listed for pairs of words, in either order."""

    def __init__(self, pairs: Mapping[tuple[str, str], float], threshold: float) -> None:
        self.known: dict[str, int] = {}
        entries: dict[tuple[int, int], float] = {}
        for pair, value in pairs.items():
            if not (isinstance(pair, tuple) and [isinstance(w, str) for w in pair] == [True] * 2):
                raise ValueError(f"similarity's keys must be pairs of labels, not {pair!r}")
            if not (isinstance(value, Real) and math.isfinite(value)):
                raise ValueError(f"the similarity of {pair} must be a finite number, not {value!r}")
            if pairs.get(pair[::-1], value) != value:
                raise ValueError(f"the similarity of {pair} differs from that of {pair[::-1]}")
            a, b = (self.known.setdefault(word, len(self.known)) for word in pair)
            if value >= threshold:
                entries[a, b] = entries[b, a] = float(value)
        entries.update({(a, a): 1.0 for a in self.known.values()})
        places = np.array(list(entries), dtype=np.int64).reshape(-1, 2).T
        shape = (len(self.known) + 1,) * 2
        matrix = sparse.csr_array((list(entries.values()), tuple(places)), shape, dtype=np.float64)
        matrix.sort_indices()
        self.table = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data

    def words(self, forest: Forest, labels: KeyTable) -> Words:
        return Words(_number_words(forest, labels, self.known, self.known), np.empty((0, 0)))

    def within(self, words: Words) -> Similarity:
        return self.across(words, words)

    def across(self, queries: Words, members: Words) -> Similarity:
        return Listed(queries.numbers, members.numbers, *self.table)


class VectorLexicon:
    """A vector for each word, compared by cosine. Only those that the trees use are looked at."""

    def __init__(self, vectors: Mapping[str, Any], threshold: float) -> None:
        self.known, self.threshold = vectors, threshold - _ROUNDING
        self.length = int(np.size(next(iter(vectors.values()), ())))

    def words(self, forest: Forest, labels: KeyTable) -> Words:
        symbols = Symbols()
        numbers = _number_words(forest, labels, self.known, symbols)
        vectors = np.zeros((symbols.size, self.length // 8 * 8 + 8))
        for row, word in zip(vectors, symbols.added, strict=True):
            row[: self.length] = self.vector(str(word))
        # Scaled first, so that no square overflows. A zero vector has no direction: it is no word.
        largest = np.abs(vectors).max(axis=1)
        usable = largest > 0
        vectors[usable] /= largest[usable, None]
        vectors[usable] /= np.linalg.norm(vectors[usable], axis=1, keepdims=True)
        numbers[~np.append(usable, False)[numbers]] = -1
        return Words(numbers, vectors)

    def vector(self, word: str) -> Floats:
        try:
            vector = np.asarray(self.known[word], dtype=np.float64)
            if vector.shape == (self.length,) and np.isfinite(vector).all():
                return vector
        except (TypeError, ValueError):
            pass
        raise ValueError(
            f"the embedding of {word!r} must be a list of finite numbers, "
            f"as long as the first word's ({self.length})"
        )

    def within(self, words: Words) -> Similarity:
        return Cosines(words.numbers, words.numbers, words.vectors, words.vectors, self.threshold)

    def across(self, queries: Words, members: Words) -> Similarity:
        numbers, vectors = (queries.numbers, members.numbers), (queries.vectors, members.vectors)
        return CosineRows(*numbers, *vectors, self.threshold, KEPT_COSINES)
