"""The cheapest way to find all word pairs within a distance. Costs are rough nanoseconds.

Of two disjoint parts of words at distance d or less, the first is within r or else the second is
within d - r - 1. So each part serves as the key of buckets, and a query looks into few of those.
"""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from structk.arrays import Array, Floats
from structk.kernels.sequences.hamming import ball_size

_KEY_BITS = 16
_MOST_MASK_KEYS, _MOST_MASKED_WORDS = 2**23, 2**26
#: A table of all DNA words of this length takes 537 MB.
LONGEST_TABLED = 13


class Key(NamedTuple):
    """The arguments of `Buckets`."""

    start: int
    stop: int
    radius: int
    fewest: int


class Plan(NamedTuple):
    """`cost` is that of one query word on one strand."""

    cost: float
    keys: tuple[Key, ...]


def count_planes(n_letters: int) -> int:
    return (n_letters - 1).bit_length()


def table_cost(length: int, n_letters: int) -> float:
    """Of smoothing one table of all words; infinite where there can be none."""
    tabled = n_letters == 4 and length <= LONGEST_TABLED
    return float(4**length * length) if tabled else math.inf


def masks_cost(length: int, most: int, n_letters: int, n_words: int) -> float:
    """Of one query word against the masks that drop up to `most` positions, making included."""
    numbers = [(math.comb(length, j), n_letters ** (length - j)) for j in range(most + 1)]
    n_masks, n_keys = sum(n for n, _ in numbers), sum(n * size for n, size in numbers)
    if n_keys > _MOST_MASK_KEYS or n_masks * n_words > _MOST_MASKED_WORDS:
        return math.inf
    hits = sum(n * n_words / size for n, size in numbers)
    return float(30 * n_masks + 0.6 * hits + 5 * n_keys / (n_words + 1))


def masks_for(by_distance: Floats, length: int) -> tuple[Array, Floats]:
    """Masks of kept positions, and weights with which their matches add up to `by_distance`.

    Words at distance h match under comb(length - h, j - h) of the masks that drop j positions.
    """
    weights: dict[int, float] = {}
    for h in reversed(range(len(by_distance))):
        wider = sum(weight * math.comb(length - h, j - h) for j, weight in weights.items())
        weights[h] = by_distance[h] - wider
    dropped = [places for j in weights for places in combinations(range(length), j)]
    kept = np.array([[place not in places for place in range(length)] for places in dropped])
    return kept, np.array([weights[len(places)] for places in dropped])


def plan_scan(length: int, most: int, n_letters: int, n_words: int) -> Plan:
    """For an index of so many words, and distances up to `most`."""
    scale = n_words.bit_length()
    cost, keys = _plan(length, most, n_letters, 2**scale)
    return Plan(cost * (n_words + 1) / 2**scale, keys)


@lru_cache
def _plan(length: int, most: int, n_letters: int, n_words: int) -> Plan:
    planes = count_planes(n_letters)
    widest = min(_KEY_BITS // planes, length)

    def cost(key: Key) -> float:
        width = key.stop - key.start
        bucket = n_words / n_letters**width
        blocks = ball_size(width, key.radius, n_letters) * (bucket / 32 + min(bucket, 0.5))
        groups = bool(key.start) + math.ceil((length - key.stop) / 8)
        probes = ball_size(width, key.radius, 2**planes)
        making = 2 ** (width * planes) * 20 / n_words
        # A bucket's padding passes for near words as often as any, which is always if the key is
        # the whole word. They all add to one sum, each waiting for the last.
        rest = length - width
        near = sum(
            math.comb(width, h) * (n_letters - 1) ** h * ball_size(rest, most - h, n_letters)
            for h in range(key.radius + 1)
        )
        padding = 3 * max(32 - bucket, 16) * min(bucket, 1) * near / n_letters**rest
        return float(40 + making + padding + 2 * probes + blocks * (2 + 0.4 * planes * groups))

    choices: list[tuple[Key, ...]] = [(Key(0, a, min(a, most), 0),) for a in range(widest + 1)]
    choices += [
        (Key(0, a, r, 0), Key(a, a + b, most - r - 1, r + 1))
        for a in range(1, widest + 1)
        for b in range(1, min(widest, length - a) + 1)
        for r in range(min(a, most))
    ]
    hits = 1.5 * n_words * ball_size(length, most, n_letters) / n_letters**length
    return min(Plan(hits + sum(map(cost, keys)), keys) for keys in choices)
