"""What a change in a sequence does to its score, and the scores of single words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from structk.arrays import Floats, Items
from structk.checks import check_choice
from structk.errors import DataError, ItemError, UnsupportedError
from structk.items import BLOCK, count_items, numbered_from
from structk.kernels.base import Kernel
from structk.kernels.sequences.encoding import LETTERS, WordShape, encode, plain
from structk.kernels.sequences.pair_features import first_strand
from structk.learners.base import machine_of
from structk.machines.expansion import Expansion
from structk.threads import count_threads

_MOST_WORDS = 4**13


def variant_effects(
    model: Any, reference: Any, alternative: Any, *, target: Any = None, method: str = "score"
) -> Floats:
    """The alternative's score minus the reference's, for each pair of sequences.

    Parameters
    ----------
    model : a fitted kernel machine
    reference, alternative : equally long lists of sequences
    target : optional
        The class, or pair of classes, that the score rises towards.
    method : "score" or "deltasvm"
        "deltasvm" scores each word of the kernel's length as a sequence of its own, and sums
        those scores (Lee et al. 2015). A word with an ambiguous letter counts nothing.

    Examples
    --------
    >>> from structk import SVC
    >>> from structk.kernels import Spectrum
    >>> model = SVC(kernel=Spectrum(k=3)).fit(["TGATAA", "TGCCAA"], [1, 0])
    >>> variant_effects(model, ["CGATAC"], ["CGCTAC"]) < 0
    array([ True])
    """
    check_choice("method", method, ["score", "deltasvm"])
    machine, n_threads = machine_of(model, target), count_threads(getattr(model, "n_jobs", None))
    assert machine.kernel is not None
    before, after = machine.kernel._items(reference), machine.kernel._items(alternative)
    if (n := count_items(before)) != count_items(after):
        raise DataError(
            f"there are {n} reference sequences but {count_items(after)} alternative ones; "
            "give one of each for every variant"
        )
    if n == 0:
        return np.empty(0)
    if method == "score":
        with _blamed_on("reference"):
            scores = machine.scores(before, n_threads)[:, 0]
        with _blamed_on("alternative"):
            return machine.scores(after, n_threads)[:, 0] - scores
    shape, effects = _word_shape(machine.kernel), np.empty(n)
    for first in range(0, n, BLOCK):
        block = slice(first, first + BLOCK)
        with numbered_from(first):
            effects[block] = _delta_svm(machine, shape, before[block], after[block], n_threads)
    return effects


def word_scores(model: Any, target: Any = None) -> Iterator[tuple[list[str], Floats]]:
    """Blocks of all the kernel's words in alphabetical order, with each one's score as a sequence.

    Where both strands count, the first of a word and its reverse complement stands for both.
    """
    machine, n_threads = machine_of(model, target), count_threads(getattr(model, "n_jobs", None))
    assert machine.kernel is not None
    length, alphabet, both_strands = _word_shape(machine.kernel)
    if alphabet is None:
        raise UnsupportedError('listing all words takes a kernel with alphabet="dna" or "protein"')
    letters = np.array(list(LETTERS[alphabet]))
    if length > 13 or (n_words := len(letters) ** length) > _MOST_WORDS:
        raise UnsupportedError(
            f"the {len(letters)}^{length} words of this kernel are too many to list; "
            "score the variants themselves"
        )

    def blocks() -> Iterator[tuple[list[str], Floats]]:
        for first in range(0, n_words, BLOCK):
            numbers = np.arange(first, min(first + BLOCK, n_words))
            symbols = np.column_stack(np.unravel_index(numbers, [len(letters)] * length))
            if both_strands:
                symbols = symbols[(first_strand(symbols)[0] == symbols).all(axis=1)]
            if words := letters[symbols].view(f"U{length}").ravel().tolist():
                yield words, machine.scores(words, n_threads)[:, 0]

    return blocks()


@contextmanager
def _blamed_on(side: str) -> Iterator[None]:
    try:
        yield
    except ItemError as error:
        raise ItemError(error.position, f"{side}: {error.problem}") from None


def _word_shape(kernel: Kernel) -> WordShape:
    if isinstance(shape := getattr(kernel, "_word", None), WordShape):
        return shape
    shapes = {_word_shape(part) for part in kernel._kernels()}
    if len(shapes) != 1 or kernel._structure != "sequence":
        raise UnsupportedError(
            f"{kernel!r} has no one kind of word to score, as Spectrum, Mismatch and GappedKmer do"
        )
    return shapes.pop()


def _delta_svm(
    machine: Expansion, shape: WordShape, before: Items, after: Items, n_threads: int
) -> Floats:
    with _blamed_on("reference"):
        before = _checked(before, shape)
    with _blamed_on("alternative"):
        after = _checked(after, shape)
    words: list[Sequence[Any]] = []
    counts, k = [], shape.length
    for x, y in zip(before, after, strict=True):
        # The words that lie wholly in the common start or end cancel.
        start = max(0, _common_start(x, y) - k + 1)
        end = max(0, _common_start(x[start:][::-1], y[start:][::-1]) - k + 1)
        for z in x, y:
            places = range(start, len(z) - end - k + 1)
            words += [z[place : place + k] for place in places]
            counts.append(len(places))
    owners = np.repeat(np.arange(len(counts)), counts)
    if words and shape.alphabet is not None:
        whole = encode(words, shape.alphabet).symbols.reshape(-1, k).min(axis=1) >= 0
        words, owners = [words[i] for i in np.flatnonzero(whole).tolist()], owners[whole]
    scores = machine.scores(words, n_threads)[:, 0] if words else np.empty(0)
    sums = np.bincount(owners, scores, len(counts)).astype(np.float64)
    return sums[1::2] - sums[::2]


def _checked(items: Items, shape: WordShape) -> list[Sequence[Any]]:
    """Plain sequences, without a protein's closing stop."""
    lengths = encode(items, shape.alphabet).lengths.tolist()
    return [plain(item)[:length] for item, length in zip(items, lengths, strict=True)]


def _common_start(x: Sequence[Any], y: Sequence[Any]) -> int:
    low, high = 0, min(len(x), len(y))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if x[low:middle] == y[low:middle] else (low, middle - 1)
    return low
