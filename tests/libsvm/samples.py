"""Small seeded files: NAME to train on, NAME.t to test on, and NAME.k and NAME.k.t precomputed."""

from functools import cache

import numpy as np


def lines(labels, X, first=1, zeros=False):
    return "".join(
        f"{label:g} "
        + " ".join(f"{j}:{v:.6g}" for j, v in enumerate(row, first) if v or zeros)
        + "\n"
        for label, row in zip(labels, X, strict=True)
    )


@cache
def samples():
    random = np.random.RandomState(0)
    X = (random.normal(size=(150, 5)) * (random.uniform(size=(150, 5)) < 0.8)).round(3)
    noisy = X + 0.5 * random.normal(size=X.shape)
    targets = {
        "two": np.r_[-1, np.where(noisy[1:, 0] + noisy[1:, 1] > 0, 1, -1)],
        "four": np.array([7, -2, 3, 0])[noisy[:, :4].argmax(axis=1)],
        "aside": np.ones(150),
        "real": noisy[:, 0] + np.sin(X[:, 1]),
    }
    # The serial numbers aren't in the rows' order.
    serials = random.permutation(100)
    K = np.exp(-0.2 * ((X[:, None] - X[serials.argsort()]) ** 2).sum(axis=2))
    K = np.column_stack([np.r_[serials + 1, np.zeros(50)], K])
    files = {}
    for name, y in targets.items():
        shift = name == "aside"  # a linear one-class model needs data away from the origin
        for suffix, part in [("", slice(100)), (".t", slice(100, None))]:
            files[name + suffix] = lines(y[part], X[part] + shift)
            files[f"{name}.k{suffix}"] = lines(y[part], K[part], first=0, zeros=True)
    return files


def write_samples(folder):
    for name, text in samples().items():
        (folder / name).write_text(text)
