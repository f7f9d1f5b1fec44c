"""Tree kernels against SVM-light-TK, and reading trees against nltk.

Three programs are looked for on PATH: its svm_learn and svm_classify, as `svm_tk_learn` and
`svm_tk_classify`, and `svm_tk_gram`. SVM-light-TK has no Gram command, so that last one stands
for any program that takes svm_learn's options and a data file, calls its kernel on each pair of
the lower triangle, and ends by printing the seconds that took, loading excluded, and the sum.
"""

import harness  # isort: skip

import re
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import nltk
import numpy as np

import structk
from structk.brackets import flatten
from structk.kernels import Kernel, PartialTree, SmoothedPartialTree, SubsetTree, Subtree

PEER = "SVM-light-TK"
# The peer's time for a pair doesn't depend on the size of the set, so it's given a part.
SAMPLES = {"qc_train": 2000, "gum_long1000": 1000}


def load(name: str) -> tuple[list[str], np.ndarray]:
    data = structk.read(harness.data_folder() / "trees" / f"{name}.tsv.gz")
    return list(data.X), np.asarray(data.y)


def write_for_peer(path: Path, trees: list[str], positive: np.ndarray) -> Path:
    lines = (
        f"{1 if sign else -1} |BT| {tree.replace(') (', ')(')} |ET|\n"
        for sign, tree in zip(positive, trees, strict=True)
    )
    path.write_text("".join(lines), encoding="utf-8")
    return path


def run(*command: object) -> str:
    return subprocess.run(
        list(map(str, command)), check=True, capture_output=True, text=True
    ).stdout


@cache
def peer_gram(name: str, option: int, same: Kernel) -> float | None:
    """The peer's seconds for the whole set, once its sum agrees with that of the kernel `same`."""
    if not shutil.which("svm_tk_gram"):
        return None
    trees = load(name)[0]
    sample = trees[: SAMPLES[name]]
    with tempfile.TemporaryDirectory() as folder:
        path = write_for_peer(Path(folder, "trees"), sample, np.ones(len(sample)))
        seconds, total = map(float, run("svm_tk_gram", "-t", 5, "-F", option, path).split()[-2:])
    np.testing.assert_allclose(np.tril(same(sample)).sum(), total, rtol=1e-6)
    return seconds * len(trees) * (len(trees) + 1) / (len(sample) * (len(sample) + 1))


def our_gram(kernel: Kernel, trees: list[str], n_jobs: int = 1) -> float:
    return harness.timed(lambda: kernel(trees, n_jobs=n_jobs))[0]


def subset() -> None:
    for name, target in [("qc_train", 30), ("gum_long1000", 20)]:
        ours = our_gram(SubsetTree(), load(name)[0])
        theirs = peer_gram(name, 1, SubsetTree())
        harness.report(f"subset-tree Gram, {name}", ours, PEER, theirs, target)


def subtree() -> None:
    peer_gram("qc_train", 0, Subtree())  # for the agreement; the rate to beat is the subset tree's
    ours, theirs = our_gram(Subtree(), load("qc_train")[0]), peer_gram("qc_train", 1, SubsetTree())
    harness.report("subtree Gram, qc_train", ours, f"{PEER}, subset tree", theirs, 50)


def partial() -> None:
    for name, target in [("qc_train", 35), ("gum_long1000", 20)]:
        theirs = peer_gram(name, 3, PartialTree(max_subsequence=5))
        for cap, words in [(5, "cap of 5"), (None, "no cap")]:
            ours = our_gram(PartialTree(max_subsequence=cap), load(name)[0])
            job = f"partial-tree Gram, {name}, {words}"
            harness.report(job, ours, f"{PEER}, cap of 5", theirs, target)


def smoothed() -> None:
    """Every word gets a random vector, so the share of similar pairs follows from the threshold."""
    records = structk.read(harness.data_folder() / "trees" / "kelp_qc_train.klp.gz").X
    trees = [record["lct"] for record in records]
    labels = sorted({label for tree in trees for label in flatten(tree)[0]})
    words = [label for label in labels if label.startswith("LEX##")]
    vectors = np.random.default_rng(0).normal(size=(len(words), 50))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    embeddings = dict(zip(words, vectors, strict=True))
    exact = SmoothedPartialTree(embeddings=embeddings, threshold=1)
    np.testing.assert_allclose(exact(trees[:500]), PartialTree()(trees[:500]), rtol=1e-9)
    plain = our_gram(PartialTree(), trees)
    for threshold in (0.01, 0.3):
        blocks = np.array_split(vectors, 16)
        similar = sum(np.count_nonzero(block @ vectors.T >= threshold) for block in blocks)
        share = (similar + len(labels) - len(words)) / len(labels) ** 2
        ours = our_gram(SmoothedPartialTree(embeddings=embeddings, threshold=threshold), trees)
        harness.remark(
            f"smoothed partial-tree Gram, lct, 50 dimensions, {share:.1%} of label pairs above "
            f"{threshold}: {ours:.3g} s, {ours / plain:.1f} times our partial tree's {plain:.3g} s"
        )


def reading() -> None:
    """Each copy of the corpus gets words of its own, so that no two copies share a subtree."""
    corpus = load("gum")[0]
    trees = [
        re.sub(r"(?<!\))\)", f"{i // len(corpus)})", corpus[i % len(corpus)])
        for i in range(100_000)
    ]
    ours, index = harness.timed(lambda: SubsetTree()._index(trees))
    theirs, parsed = harness.timed(lambda: [nltk.Tree.fromstring(tree) for tree in trees])
    np.testing.assert_array_equal(index.rows(parsed[-1:]).row(0), index.square.row(len(trees) - 1))
    job = "reading and indexing 100,000 trees of gum"
    harness.report(job, ours, "nltk.Tree.fromstring", theirs, 10)


def threads() -> None:
    """By turns, since the machine's speed drifts by more than the margin that is looked for."""
    trees = load("qc_train")[0]
    turns = [[our_gram(SubsetTree(), trees, n_jobs) for n_jobs in (1, 2)] for _ in range(5)]
    one, two = np.min(turns, axis=0)
    harness.report("subset-tree Gram, qc_train, two threads", two, "one thread", one, 1.7)


def questions() -> None:
    (X, y), (X_test, y_test) = load("qc_train"), load("qc_test")
    model = structk.SVC(kernel=SubsetTree(), C=10, multiclass="ova", n_jobs=1)
    ours, predicted = harness.timed(lambda: model.fit(X, y).predict(X_test))
    theirs = None
    if shutil.which("svm_tk_learn") and shutil.which("svm_tk_classify"):
        with tempfile.TemporaryDirectory() as name:
            folder, classes = Path(name), np.unique(y)
            for label in classes:
                write_for_peer(folder / label, X, y == label)
            test = write_for_peer(folder / "test", X_test, np.ones(len(X_test)))

            def score(label: str) -> np.ndarray:
                # The cache holds the whole matrix, as ours does.
                run("svm_tk_learn", "-t", 5, "-c", 10, "-m", 200, folder / label, folder / "model")
                run("svm_tk_classify", test, folder / "model", folder / "scores")
                return np.loadtxt(folder / "scores")

            theirs, scores = harness.timed(lambda: [score(label) for label in classes])
        assert (classes[np.argmax(scores, axis=0)] != predicted).sum() <= 2
    job = f"questions, fit and predict ({(predicted == y_test).sum()} of 500 right)"
    harness.report(job, ours, PEER, theirs, 50)


if __name__ == "__main__":
    harness.main(subset, subtree, partial, smoothed, reading, threads, questions)
