"""The sequence kernels against their peers."""

import gzip
import shutil
import subprocess
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import harness
import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

from structk import SVC, read
from structk.kernels import GappedKmer, Mismatch, Spectrum, Subsequence, WeightedDegree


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


def mismatch_by_hand(X: list[str], letters: str, dense: bool) -> Any:
    """Counts of 5-mers, times a matrix from each to its neighbours."""
    counter = CountVectorizer(
        analyzer="char", ngram_range=(5, 5), lowercase=False, dtype=np.float32
    )
    counts = counter.fit_transform(X)
    words = np.array([[letters.find(c) for c in word] for word in counter.get_feature_names_out()])
    whole, n = words.min(axis=1) >= 0, len(letters)
    counts, words, places = counts[:, whole], words[whole], n ** np.arange(5)
    codes = (words @ places)[:, None]
    changed = [codes + ((words + step) % n - words) * places for step in range(1, n)]
    near = np.hstack([codes, *changed])
    arrays = (
        np.ones(near.size, np.float32),
        near.ravel(),
        np.arange(0, near.size + 1, near.shape[1]),
    )
    return product(counts @ sparse.csr_array(arrays, shape=(len(words), n**5)), dense)


def mismatch() -> None:
    for name, alphabet, letters, route, target in [
        ("ctcf", "dna", "ACGT", "dense", 2),
        ("scop1.1", "protein", "ACDEFGHIKLMNPQRSTVWY", "sparse", 25),
    ]:
        X = everything(name)
        ours, K = harness.timed(partial(Mismatch(k=5, m=1, alphabet=alphabet), X, n_jobs=1))
        theirs, expected = harness.timed(partial(mismatch_by_hand, X, letters, route == "dense"))
        np.testing.assert_allclose(K, expected, atol=1e-3)
        harness.report(f"mismatch (5,1) Gram, {name}", ours, f"by hand, {route}", theirs, target)


def pairwise() -> None:
    import strkernels

    for title, n, kernel, peer, target in [
        (
            "weighted degree 8",
            1000,
            WeightedDegree(8),
            strkernels.WeightedDegreeStringKernel(degree=8),
            40,
        ),
        (
            "subsequence up to 5",
            120,
            Subsequence(5, k_min=1),
            strkernels.SubsequenceStringKernel(maxlen=5, ssk_lambda=0.5),
            6,
        ),
    ]:
        X = everything("ctcf")[:n]
        ours, K = harness.timed(partial(kernel, X, n_jobs=1))
        array = np.array(X)
        theirs, expected = harness.timed(partial(peer, array, array), budget=2)
        np.testing.assert_allclose(K, expected, rtol=1e-9)
        harness.report(f"{title} Gram, {n:,} of ctcf", ours, "strkernels", theirs, target)


def random_dna(n: int, length: int) -> list[str]:
    bases = np.random.default_rng(0).integers(0, 4, (n, length))
    return list(np.array(list("ACGT"))[bases].view(f"U{length}").ravel().tolist())


def run_ls_gkm() -> tuple[float, float, Any]:
    """Its times to train and to predict on ctcf, with a cache for all rows, and its scores."""
    with TemporaryDirectory() as folder:
        for split in "train", "test":
            texts = [gzip.decompress(path.read_bytes()) for path in files("ctcf", split).values()]
            for name, text in zip(["pos", "neg", "all"], [*texts, b"".join(texts)], strict=True):
                Path(folder, f"{split}.{name}").write_bytes(text)
        train, predict = (
            harness.timed(partial(subprocess.run, line.split(), cwd=folder, check=True), 1)[0]
            for line in (
                "gkmtrain -v 0 -m 200 train.pos train.neg ctcf",
                "gkmpredict -v 0 test.all ctcf.model.txt scores",
            )
        )
        return train, predict, np.loadtxt(Path(folder, "scores"), usecols=-1, delimiter="\t")


def gapped_kmer() -> None:
    def fit() -> Any:
        train = read(files("ctcf", "train"))
        return SVC(kernel=GappedKmer(), n_jobs=1).fit(train.X, train.y)

    # Each scoring is done once, by a model that has yet to make its index and its table.
    training, model = harness.timed(fit)
    predicting, scores = harness.timed(
        lambda: model.decision_function(read(files("ctcf", "test")).X), 1
    )
    scoring, _ = harness.timed(partial(fit().decision_function, random_dna(200_000, 100)), 1)
    train = predict = rate = None
    if shutil.which("gkmtrain") and shutil.which("gkmpredict"):
        train, predict, expected = run_ls_gkm()
        np.testing.assert_allclose(scores, expected, atol=5e-3)
        rate = predict * 200_000 / len(scores)
    harness.report("gapped k-mer SVM, ctcf: train", training, "LS-GKM", train, 30)
    harness.report("gapped k-mer SVM, ctcf: predict", predicting, "LS-GKM", predict, 30)
    harness.report("score 200,000 sequences", scoring, "LS-GKM, at its rate above", rate, 500)


def measure_fit(name: str) -> str:
    def megabytes(field: str) -> float:
        return int(Path("/proc/self/status").read_text().split(field)[1].split()[0]) / 1024

    if name == "generated":
        X, y = random_dna(20_000, 300), np.arange(20_000) % 2
        X[1::2] = [x[:140] + "TGGCCACCAGGGGGCGCTAG" + x[160:] for x in X[1::2]]
    else:
        train = read(files(name, "train"))
        X, y = train.X, train.y
    model = SVC(kernel=GappedKmer(), cache_size=200, n_jobs=1)
    seconds, _ = harness.timed(partial(model.fit, X, y), 1)
    text = (
        f"gapped k-mer SVM, {len(X):,} of {name}: trained in {seconds:.3g} s, within "
        f"{megabytes('VmHWM:'):.0f} MB for the whole process with a cache of 200"
    )
    if name == "generated":
        return text
    test = read(files(name, "test"))
    return f"{text}; AUROC {roc_auc_score(test.y == 'pos', model.decision_function(test.X)):.4f}"


def large() -> None:
    for name in "ep300_47848", "generated":
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            harness.remark(fresh.submit(measure_fit, name).result())


if __name__ == "__main__":
    harness.main(spectrum, mismatch, pairwise, gapped_kmer, large)
