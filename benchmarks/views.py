"""Chooses among the views of KeLP's question file by cross-validation, and tests the choice once.

Kernels on the views join a weighted sum one at a time, for as long as the best addition raises the
accuracy of five folds of the training set. The test file is read only after that.
"""

import harness  # isort: skip

import numpy as np
from sklearn.model_selection import StratifiedKFold

from structk import SVC, read
from structk.arrays import Array, Integers
from structk.kernels import Field, Kernel, Linear, Normalized, PartialTree, Spectrum, SubsetTree
from structk.machines.multiclass import Scheme
from structk.machines.precomputed import square_source
from structk.machines.selection import held_out_scores
from structk.solver.workspace import Settings

C = 10.0
WEIGHTS = [1.0, 0.25]
TREES = ["grct", "lct", "loct", "cgrct", "clct"]
CANDIDATES = [
    Field("bow", Normalized(Linear())),
    Field("quest", Spectrum(k=2, k_min=1)),
    *(Field(name, base) for name in TREES for base in [PartialTree(), SubsetTree()]),
]


def cross_validate(K: Array, labels: Integers) -> float:
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(labels, labels))
    scheme = Scheme(int(labels.max()) + 1, "ova")
    by_fold = held_out_scores(square_source(K), Settings(), scheme, labels, folds, [C])
    pairs = zip(folds, by_fold, strict=True)
    right = [scores.argmax(axis=1) == labels[test] for (_, test), (scores,) in pairs]
    return float(np.concatenate(right).mean())


def questions() -> None:
    folder = harness.data_folder() / "trees"
    train = read(folder / "kelp_qc_train.klp.gz", tokens=True)
    labels = np.unique(train.y, return_inverse=True)[1]
    left = {kernel: kernel(train.X, dtype=np.float32) for kernel in CANDIDATES}
    chosen: list[Kernel] = []
    total, best = np.float32(0), 0.0
    while left:
        trials = {
            (kernel, weight): cross_validate(total + weight * K, labels)
            for kernel, K in left.items()
            for weight in (WEIGHTS if chosen else [1.0])
        }
        (kernel, weight), share = max(trials.items(), key=lambda trial: trial[1])
        if share <= best:
            break
        best, total = share, total + weight * left.pop(kernel)
        chosen.append(kernel if weight == 1 else weight * kernel)
        harness.remark(f"adding `{chosen[-1]}`: {share:.2%} right in cross-validation")
    model = SVC(kernel=sum(chosen[1:], chosen[0]), C=C, multiclass="ova").fit(train.X, train.y)
    test = read(folder / "kelp_qc_test.klp.gz", tokens=True)
    score = model.score(test.X, test.y)
    missed = " (missed)" if score < 0.91 else ""
    harness.remark(f"their sum, C={C:g}: {score:.1%} of test questions right; target 91%{missed}")


if __name__ == "__main__":
    harness.main(questions)
