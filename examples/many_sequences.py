"""Past the Gram matrix: an exact SVM within a small cache, and a linear one on the same kernel."""

import numpy as np

from structk import SVC, PrimalSVC
from structk.kernels import Spectrum


def planted(n: int, seed: int) -> tuple[list[str], np.ndarray]:
    """Random DNA, of which every second sequence holds a motif."""
    random, y = np.random.default_rng(seed), np.arange(n) % 2
    letters = random.choice(list("ACGT"), (n, 100))
    for row in letters[1::2]:
        start = random.integers(89)
        row[start : start + 12] = list("TGACGTCATGCA")
    return ["".join(row) for row in letters.tolist()], y


X, y = planted(30_000, seed=0)
test, truth = planted(2_000, seed=1)
kernel = Spectrum(k=8, alphabet="dna")

# The Gram matrix of these 4,000 would take 128 MB. SVC computes rows as it needs them.
exact = SVC(kernel, cache_size=20).fit(X[:4_000], y[:4_000])
print(f"SVC on 4,000 sequences, in a cache of 20 MB: {exact.score(test, truth):.1%} right")

# PrimalSVC's time grows only in proportion to the data.
linear = PrimalSVC(kernel).fit(X, y)
print(f"PrimalSVC on all {len(X):,}: {linear.score(test, truth):.1%} right")
