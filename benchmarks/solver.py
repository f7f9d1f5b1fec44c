"""The solver against scikit-learn, and scikit-learn-intelex if it is installed.

All have a 200 MB cache and a tolerance of 0.001. structk and scikit-learn get float64.
"""

import harness  # isort: skip

import gzip
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import svm
from sklearn.base import clone
from sklearn.preprocessing import normalize

import structk
from structk.kernels import RBF

Split = tuple[Any, np.ndarray, Any]
#: For each peer, the ratios to reach in fitting and in predicting.
Targets = Mapping[str, tuple[float | None, float | None]]


def load(name: str) -> tuple[np.ndarray, np.ndarray]:
    data = structk.read(harness.data_folder() / "vectors" / f"{name}.gz")
    return data.X.toarray(), data.y


def times(model: Any, split: Split) -> tuple[float, float, np.ndarray]:
    X, y, X_test = split
    fit, fitted = harness.timed(lambda: clone(model).fit(X, y))
    return fit, *harness.timed(lambda: fitted.predict(X_test))


def peer(name: str, kind: str, n_jobs: int, options: Mapping[str, Any]) -> Any:
    if name == "scikit-learn":
        return getattr(svm, kind)(**options)
    try:
        from sklearnex import svm as intelex
    except ImportError:
        return None
    return getattr(intelex, kind)(n_jobs=n_jobs, **options)


def compare(
    job: str, kind: str, split: Split, targets: Targets, n_jobs: int = 1, **options: Any
) -> None:
    *ours, predicted = times(getattr(structk, kind)(n_jobs=n_jobs, **options), split)
    for name, aims in targets.items():
        theirs: list[Any] = [None, None]
        if (model := peer(name, kind, n_jobs, options)) is not None:
            dtype = np.float32 if "float32" in name else np.float64
            X, y, X_test = split
            *theirs, expected = times(model, (X.astype(dtype), y, X_test.astype(dtype)))
            assert np.mean(np.abs(predicted - expected) > 0.01) < 0.003, f"{name} disagrees"
        for step, own, other, aim in zip(("fit", "predict"), ours, theirs, aims, strict=True):
            if step == "fit" or aim is not None:
                harness.report(f"{job}, {step}", own, name, other, aim)


def a9a_split() -> Split:
    (X, y), (X_test, _) = load("a9a"), load("a9a.t")
    return X[:16000], y[:16000], X_test


def letter_split() -> Split:
    (X, y), (X_test, _) = load("letter"), load("letter.t")
    return X / 7.5 - 1, y, X_test / 7.5 - 1


def cadata_split() -> Split:
    X, y = load("cadata")
    X, held_out = (X - X.mean(axis=0)) / X.std(axis=0), np.arange(len(y)) % 5 == 4
    return X[~held_out], y[~held_out] / 1e5, X[held_out]


def a9a() -> None:
    targets = {"scikit-learn": (8, 10), "intelex, float32": (1.3, None)}
    compare("a9a", "SVC", a9a_split(), targets, gamma=0.05)


def letter() -> None:
    compare("letter", "SVC", letter_split(), {"scikit-learn": (5, 5)}, C=16, gamma=2)


def cadata() -> None:
    targets = {"scikit-learn": (5, 6), "intelex, float32": (2, None)}
    compare("cadata SVR", "SVR", cadata_split(), targets, C=4, gamma=0.25)


def precomputed() -> None:
    X, y, X_test = letter_split()
    split = RBF(2)(X[:8000]), y[:8000], RBF(2)(X_test, X[:8000])
    compare(
        "precomputed letter", "SVC", split, {"scikit-learn": (2, 3)}, kernel="precomputed", C=16
    )


def two_threads() -> None:
    targets = {"intelex, float32": (1, None)}
    compare("a9a, two threads", "SVC", a9a_split(), targets, 2, gamma=0.05)
    compare("cadata SVR, two threads", "SVR", cadata_split(), targets, 2, C=4, gamma=0.25)


def wide_dense() -> None:
    """Two classes of five clusters each, in 30 dimensions that 784 noisy features observe."""
    rng = np.random.default_rng(0)
    cluster = rng.integers(10, size=12_000)
    hidden = rng.normal(size=(10, 30))[cluster] * 0.5 + rng.normal(size=(12_000, 30))
    X = hidden @ rng.normal(size=(30, 784)) / 5 + rng.normal(size=(12_000, 784))
    split = X[:10_000], cluster[:10_000] % 2, X[10_000:]
    targets = {"intelex, float64": (1, 1), "intelex, float32": (1, 1)}
    compare("10,000 by 784, dense", "SVC", split, targets, gamma=1 / 1600)


def wide_sparse() -> None:
    """Documents of 100 words from a Zipf law, in which the classes differ a little."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=12_000)
    laws = np.exp(rng.normal(size=(2, 50_000)) * 0.2) / np.arange(1, 50_001)
    words = np.where(y[:, None], *(rng.choice(50_000, (12_000, 100), p=p / p.sum()) for p in laws))
    places = np.arange(12_000, dtype=np.int32).repeat(100), words.ravel().astype(np.int32)
    counts = sparse.csr_matrix((np.ones(words.size), places), shape=(12_000, 50_000))
    X = normalize(counts.log1p())
    targets = {"scikit-learn": (1, 1), "intelex, float32": (1, 1)}
    compare(
        "10,000 by 50,000, sparse", "SVC", (X[:10_000], y[:10_000], X[10_000:]), targets, gamma=1
    )


def many_classes() -> None:
    """A hundred clusters of 30 items in 100 dimensions, which one-vs-one makes 4,950 machines."""
    rng = np.random.default_rng(0)
    y = np.arange(4000) % 100
    X = rng.normal(size=(100, 100))[y] + 1.5 * rng.normal(size=(4000, 100))
    compare("100 classes of 30", "SVC", (X[:3000], y[:3000], X[3000:]), {"scikit-learn": (1, 1)})


def start_up() -> None:
    command = str(Path(sys.executable).with_name("structk"))
    with tempfile.TemporaryDirectory() as folder:
        packed = harness.data_folder() / "vectors" / "heart_scale.gz"
        Path(folder, "heart_scale").write_bytes(gzip.decompress(packed.read_bytes()))
        for arguments, target in (["--help"], 0.3), (["svm-train", "heart_scale"], 0.6):
            seconds, _ = harness.timed(
                lambda a=arguments: subprocess.run(
                    [command, *a], cwd=folder, check=True, capture_output=True
                )
            )
            harness.remark(f"`structk {' '.join(arguments)}`: {seconds:.2f} s (target: {target})")


if __name__ == "__main__":
    harness.main(
        a9a,
        letter,
        cadata,
        precomputed,
        two_threads,
        wide_dense,
        wide_sparse,
        many_classes,
        start_up,
    )
