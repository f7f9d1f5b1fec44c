"""Functions of the Hamming distance between words, in exact arithmetic.

Such a function is a list with an entry for each distance from 0 to the words' length. As a matrix
over all words it has one eigenvalue for each of those numbers, by the Krawtchouk transform.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import comb

Profile = Sequence[Fraction | int]


@lru_cache
def krawtchouk(length: int, n_letters: int) -> list[list[int]]:
    """Entry [h][n] is the Krawtchouk polynomial of degree n at h."""
    return [
        [
            sum(
                (-1) ** j * (n_letters - 1) ** (n - j) * comb(h, j) * comb(length - h, n - j)
                for j in range(n + 1)
            )
            for n in range(length + 1)
        ]
        for h in range(length + 1)
    ]


def eigenvalues(profile: Profile, n_letters: int) -> Profile:
    rows = krawtchouk(len(profile) - 1, n_letters)
    return [sum(a * b for a, b in zip(row, profile, strict=True)) for row in rows]


def with_eigenvalues(values: Profile, n_letters: int) -> Profile:
    n_words = n_letters ** (len(values) - 1)
    return [Fraction(value, n_words) for value in eigenvalues(values, n_letters)]


def overlap(profile: Profile, n_letters: int) -> Profile:
    """For words u and v at each distance, the sum over all words w of f(u, w) f(w, v)."""
    return with_eigenvalues([value**2 for value in eigenvalues(profile, n_letters)], n_letters)


def ball_size(length: int, radius: int, n_letters: int) -> int:
    """How many words lie within a distance of one word."""
    return sum(comb(length, h) * (n_letters - 1) ** h for h in range(radius + 1))
