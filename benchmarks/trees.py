"""Tree kernels against SVM-light-TK.

Three programs are looked for on PATH: its svm_learn and svm_classify, as `svm_tk_learn` and
`svm_tk_classify`, and `svm_tk_gram`. SVM-light-TK has no Gram command, so that last one stands
for any program that takes svm_learn's options and a data file, calls its kernel on each pair of
the lower triangle, and ends by printing the seconds that took, loading excluded, and the sum.
"""

import harness  # isort: skip

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import structk
from structk.kernels import Kernel, SubsetTree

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


def threads() -> None:
    trees = load("qc_train")[0]
    one, two = (our_gram(SubsetTree(), trees, n_jobs) for n_jobs in (1, 2))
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
    harness.main(subset, threads, questions)
