"""The sequence kernels against their peers."""

from functools import partial
from typing import Any

import harness
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from structk import read
from structk.kernels import Spectrum


def files(name: str, split: str) -> dict[str, Any]:
    folder = harness.data_folder() / "sequences"
    return {label: folder / f"{name}.{split}.{label}.fa.gz" for label in ("pos", "neg")}


def everything(name: str) -> list[str]:
    return [x for split in ("train", "test") for x in read(files(name, split)).X]


def count_kmers(X: list[str], k: int, **options: Any) -> Any:
    counter = CountVectorizer(
        analyzer="char", ngram_range=(k, k), lowercase=False, dtype=np.float32, **options
    )
    return counter.fit_transform(X)


def product(features: Any, dense: bool) -> Any:
    """The Gram matrix by hand. It stays in float32, which favours the peer."""
    features = normalize(features)
    if not dense:
        return (features @ features.T).toarray()
    features = features.toarray()
    return features @ features.T


def spectrum() -> None:
    def by_hand(X: list[str], k: int, dense: bool) -> Any:
        return product(count_kmers(X, k), dense)

    for name, k in ("ctcf", 5), ("ctcf", 8), ("scop1.1", 3):
        X = everything(name)
        ours, K = harness.timed(partial(Spectrum(k=k), X, n_jobs=1))
        times = {}
        # 4^8 dense columns would take many times longer than the sparse product.
        for route in ["sparse"] if k == 8 else ["sparse", "dense"]:
            times[route], theirs = harness.timed(partial(by_hand, X, k, route == "dense"), budget=2)
            np.testing.assert_allclose(K, theirs, atol=1e-4)
        route = min(times, key=times.__getitem__)
        harness.report(
            f"spectrum Gram, {name}, k={k}", ours, f"by hand, {route}", times[route], 2.5
        )


if __name__ == "__main__":
    harness.main(spectrum)
