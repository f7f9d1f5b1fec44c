"""The sequence kernels, written as their definitions read. None is normalised."""

from collections import Counter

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
