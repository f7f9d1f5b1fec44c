"""The sequence kernels, written as their definitions read. None is normalised."""

import math
from collections import Counter
from functools import cache
from itertools import combinations
from math import comb

LETTERS = {"dna": "ACGT", "protein": "ACDEFGHIKLMNPQRSTVWY"}


def clean(x, alphabet):
    """A tuple of symbols, with None for an ambiguous letter."""
    if alphabet is None:
        return tuple(x)
    x = x.upper().replace("U", "T") if alphabet == "dna" else x.upper().removesuffix("*")
    return tuple(letter if letter in LETTERS[alphabet] else None for letter in x)


def other_strand(x):
    return x.upper()[::-1].translate(str.maketrans("ACGTU", "TGCAA"))


def words(x, k):
    return [x[i : i + k] for i in range(len(x) - k + 1) if None not in x[i : i + k]]


def dot(a, b):
    return sum(count * b[feature] for feature, count in a.items())


def spectrum(x, y, k, k_min=None, alphabet=None, reverse_complement=False, binary=False):
    if reverse_complement:
        return sum(spectrum(x, z, k, k_min, "dna", False, binary) for z in (y, other_strand(y)))

    def counts(z):
        found = [w for n in range(k_min or k, k + 1) for w in words(clean(z, alphabet), n)]
        return Counter(set(found) if binary else found)

    return dot(counts(x), counts(y))


def gappy_pair(x, y, k, max_gap, distinct_gaps, alphabet):
    def counts(z):
        pairs = [
            (z[i : i + k] + z[i + k + gap : i + 2 * k + gap], gap if distinct_gaps else 0)
            for gap in range(max_gap + 1)
            for i in range(len(z) - 2 * k - gap + 1)
        ]
        return Counter(pair for pair in pairs if None not in pair[0])

    return dot(counts(clean(x, alphabet)), counts(clean(y, alphabet)))


def weighted_degree(x, y, degree, max_shift, alphabet):
    x, y = clean(x, alphabet), clean(y, alphabet)
    return sum(
        2 * (degree - k + 1) / (degree * (degree + 1)) / (2 * abs(i - j) or 1)
        for k in range(1, degree + 1)
        for i in range(len(x) - k + 1)
        for j in range(max(0, i - max_shift), min(len(y) - k, i + max_shift) + 1)
        if x[i : i + k] == y[j : j + k] and None not in x[i : i + k]
    )


def subsequence(x, y, k, k_min, decay):
    def weights(z):
        found = Counter()
        for n in range(k_min or k, k + 1):
            for places in combinations(range(len(z)), n):
                found[tuple(z[i] for i in places)] += decay ** (places[-1] - places[0] + 1)
        return found

    return dot(weights(x), weights(y))


@cache
def between(length, n_letters, h, a, b):
    """How many words are at distances a and b from two words that differ in h places."""
    return sum(
        comb(length - h, s)
        * (n_letters - 1) ** s
        * comb(h, r)
        * (n_letters - 2) ** r
        * comb(h - r, a - s - r)
        for s in range(length - h + 1)
        if 0 <= (r := a + b - h - 2 * s) <= min(h, a - s)
    )


def pair_sum(x, y, by_distance, alphabet, reverse_complement, center_weight=None):
    length = len(by_distance) - 1
    peak, half_life = center_weight or (1, 1)

    def weighted(z, flip=False):
        z = clean(z, alphabet)
        n = len(z) - length + 1
        for i in range(n):
            if None not in (word := z[i : i + length]):
                weight = min(peak, math.floor(peak * 2 ** (-abs(i - n // 2) / half_life) + 1))
                yield other_strand("".join(word)) if flip else word, weight

    others = [*weighted(y), *(weighted(y, flip=True) if reverse_complement else [])]
    return sum(
        a * b * by_distance[sum(map(str.__ne__, u, v))] for u, a in weighted(x) for v, b in others
    )


def mismatch(x, y, k, m, alphabet, reverse_complement):
    n_letters, near = len(LETTERS[alphabet]), range(m + 1)
    weights = [
        sum(between(k, n_letters, h, a, b) for a in near for b in near) for h in range(k + 1)
    ]
    return pair_sum(x, y, weights, alphabet, reverse_complement)


@cache
def gapped_weights(length, k, weighting, n_letters):
    if weighting == "counts":
        return [comb(length - h, k) for h in range(length + 1)]
    g = [
        sum(
            (-1) ** j * (n_letters - 1) ** (n - j) * comb(h, j) * comb(length - h, n - j)
            for n in range(k + 1)
            for j in range(n + 1)
        )
        / n_letters**length
        for h in range(length + 1)
    ]
    if weighting == "full":
        return g
    kept = range(next((h for h, value in enumerate(g) if value <= 0), len(g)))
    return [
        sum(g[a] * g[b] * between(length, n_letters, h, a, b) for a in kept for b in kept)
        for h in range(length + 1)
    ]


def gapped_kmer(
    x, y, length, k, max_mismatches, weighting, center_weight, alphabet, reverse_complement
):
    weights = gapped_weights(length, k, weighting, len(LETTERS[alphabet]))
    weights = [weight * (h <= max_mismatches) for h, weight in enumerate(weights)]
    both = alphabet == "dna" if reverse_complement is None else reverse_complement
    return pair_sum(x, y, weights, alphabet, both, center_weight)
