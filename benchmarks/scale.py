"""Past the Gram matrix: bounded memory, the primal learner, and a Dask cluster.

Each job runs once, in a process of its own, whose peak memory counts its data and Python too.
`cluster` compares two processes with two threads, so it needs two idle cores and no --cpu; it also
needs 6 GB of memory, and as much room in the temporary folder.
"""

import harness  # isort: skip

import math
import multiprocessing
import random
import resource
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC

import structk
from structk import SVC, PrimalSVC, distributed
from structk.gramstore import Store
from structk.kernels import Kernel, PartialTree, Spectrum, SubsetTree

Labelled = tuple[list[str], np.ndarray]
SIDE = 4096  # of the largest tile
MOTIF = b"TGACGTCATGCA"
GRAMMAR = {
    "S": ["NP VP", "NP VP", "NP VP PP"],
    "NP": ["D N", "D A N", "N", "D N", "NP PP"],
    "VP": ["V NP", "V NP", "V NP PP", "V", "V S"],
    "PP": ["P NP"],
}
VOCABULARY = {"D": 8, "P": 20, "A": 500, "V": 1000, "N": 5000}


def sequences(n: int, seed: int = 0) -> Labelled:
    """Random DNA of 100 bases. Every second sequence has the motif somewhere."""
    generator, y = np.random.default_rng(seed), np.arange(n) % 2
    letters = np.frombuffer(b"ACGT", np.uint8)[generator.integers(4, size=(n, 100), dtype=np.uint8)]
    starts = generator.integers(101 - len(MOTIF), size=(n // 2, 1))
    np.put_along_axis(letters[1::2], starts + np.arange(len(MOTIF)), list(MOTIF), axis=1)
    text = letters.tobytes().decode()
    return [text[i : i + 100] for i in range(0, len(text), 100)], y


def trees(n: int, seed: int = 0) -> Labelled:
    """Parses of about 10 words with Zipf's law. The class: a verb has a clause, wrong 1 in 20."""
    generator = random.Random(seed)

    def grow(symbol: str) -> str:
        if symbol in VOCABULARY:
            return f"({symbol} {symbol.lower()}{int(VOCABULARY[symbol] ** generator.random())})"
        return f"({symbol} {' '.join(map(grow, generator.choice(GRAMMAR[symbol]).split()))})"

    X = [grow("S") for _ in range(n)]
    return X, np.array([(x.count("(S ") > 1) != (generator.random() < 0.05) for x in X])


class Run(NamedTuple):
    result: Any
    gigabytes: float


def alone(job: Callable[..., Any], *arguments: Any) -> Run:
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(_measured, job, *arguments).result()


def _measured(job: Callable[..., Any], *arguments: Any) -> Run:
    result, unit = job(*arguments), 1 if sys.platform == "darwin" else 1024
    return Run(result, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9)


def once(job: Callable[[], Any]) -> tuple[float, Any]:
    return harness.timed(job, repeats=1)


def aim(text: str, met: bool) -> str:
    return f"(target {text}{'' if met else ', missed'})"


def train(model: Any, make: Callable[..., Labelled], n: int) -> tuple[float, np.ndarray, float]:
    """Seconds from items to a model, and its predictions and accuracy on 10,000 new items."""
    (X, y), (test, truth) = make(n), make(10_000, seed=1)
    seconds = once(lambda: model.fit(X, y))[0]
    predicted = model.predict(test)
    return seconds, predicted, np.mean(predicted == truth)


def _exact(kernel: Kernel, make: Callable[..., Labelled], n: int) -> None:
    (seconds, _, accuracy), peak = alone(train, SVC(kernel, verbose=True), make, n)
    harness.remark(
        f"SVC({kernel}) on {n:,} {make.__name__}: {seconds:.0f} s, accuracy {accuracy:.1%}, "
        f"{peak:.2f} GB {aim('1.5', peak < 1.5)}"
    )


def exact_sequences() -> None:
    _exact(Spectrum(k=8), sequences, 100_000)


def exact_trees() -> None:
    _exact(SubsetTree(), trees, 50_000)


def primal() -> None:
    by_hand = make_pipeline(
        CountVectorizer(analyzer="char", ngram_range=(8, 8), lowercase=False, dtype=np.float64),
        Normalizer(copy=False),
        LinearSVC(tol=1e-3, dual=True),  # the faster of its two solvers here
    )
    (tenth, _, _), _ = alone(train, PrimalSVC(Spectrum(k=8)), sequences, 100_000)
    (ours, predicted, accuracy), peak = alone(train, PrimalSVC(Spectrum(k=8)), sequences, 10**6)
    (theirs, expected, _), their_peak = alone(train, by_hand, sequences, 10**6)
    assert np.mean(predicted == expected) > 0.998
    harness.report("PrimalSVC, a million sequences", ours, "CountVectorizer, LinearSVC", theirs, 3)
    harness.remark(
        f"The same: accuracy {accuracy:.1%}, {peak:.2f} GB {aim('4', peak < 4)} against the "
        f"peer's {their_peak:.2f}; {ours / tenth:.1f} times the time of a tenth as many "
        + aim("15", ours / tenth <= 15)
    )


def _questions(model: Any) -> tuple[float, float]:
    folder = harness.data_folder() / "trees"
    known, test = (structk.read(folder / f"qc_{part}.tsv.gz") for part in ("train", "test"))
    return once(lambda: model.fit(known.X, known.y))[0], 100 * model.score(test.X, test.y)


def nystroem() -> None:
    exact = alone(_questions, SVC(SubsetTree(), C=10, multiclass="ova")).result[1]
    model = PrimalSVC(SubsetTree(), C=10, n_components=2000, random_state=0)
    seconds, accuracy = alone(_questions, model).result
    harness.remark(
        f"Questions, 2,000 Nystroem components: {seconds:.1f} s, accuracy {accuracy:.1f}% against "
        f"the exact {exact:.1f}% {aim('within 4', exact - accuracy <= 4)}"
    )


def _on_two_cores(kernel: Kernel, n: int) -> tuple[float, float]:
    from dask.distributed import Client, LocalCluster

    X = trees(n)[0]
    local, sample = once(lambda: kernel(X, n_jobs=2, dtype=np.float32)[::101].copy())
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(n_workers=2, **options) as workers,
        Client(workers) as client,
    ):
        out = Path(folder, "K.zarr")
        spread, K = once(lambda: distributed.gram(kernel, X, client=client, out=out, dtype="f4"))
        np.testing.assert_allclose(K[::101], sample, rtol=1e-6)
    return spread, local


def cluster() -> None:
    spread, local = alone(_on_two_cores, PartialTree(), n := 38_000).result
    harness.report(f"PartialTree, {n:,} trees, two workers", spread, "two threads", local, 0.7)


def _tiles(kernel: Kernel, make: Callable[..., Labelled]) -> tuple[float, float]:
    """One thread's seconds for a tile of the largest size, and for writing it and its mirror."""
    X, Y = make(SIDE)[0], make(SIDE, seed=1)[0]
    computing, tile = once(lambda: kernel(X, Y, n_jobs=1, dtype=np.float32))
    digests = dict.fromkeys(["kernel", "rows", "columns"], "")
    with tempfile.TemporaryDirectory() as folder:
        shape = 2 * SIDE, 2 * SIDE
        store = Store.create(Path(folder), digests, "", shape, np.float32, tile.shape, True)
        return computing, harness.timed(lambda: store.write((1, 0), tile))[0]


def tiles() -> None:
    """What a million items would take on 100 machines of 16 cores: an estimate, not a timing."""
    n_blocks = math.ceil(10**6 / SIDE)
    n_tiles = n_blocks * (n_blocks + 1) // 2
    for kernel, make in (Spectrum(k=8), sequences), (SubsetTree(), trees), (PartialTree(), trees):
        computing, writing = alone(_tiles, kernel, make).result
        harness.remark(
            f"{kernel}, a float32 tile of {SIDE:,} by {SIDE:,}: {computing:.2f} s, and "
            f"{writing:.2f} s to write it twice; {n_tiles:,} tiles on 1,600 cores would take an "
            f"estimated {n_tiles * (computing + writing) / 1600:.0f} s, if storage kept up"
        )


if __name__ == "__main__":
    harness.main(exact_sequences, exact_trees, primal, nystroem, cluster, tiles)
