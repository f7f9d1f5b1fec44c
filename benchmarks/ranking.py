"""RankSVM against SVMrank (svm_rank_learn) and SVM-light (svm_learn), which are found on PATH.

A peer's time is the processor time that it reports for its fit, which leaves out its loading.
"""

import harness  # isort: skip

import gzip
import multiprocessing
import re
import resource
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from structk import RankSVM, read
from structk.rankings import ndcg, pairwise_accuracy

C = 0.01


def run_peer(command: list[str], packed: Path, objective: float) -> float | None:
    """The peer's best time, if it is installed. It must reach the same objective."""
    if shutil.which(command[0]) is None:
        return None
    times: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "train").write_bytes(gzip.decompress(packed.read_bytes()))
        while len(times) < 5 and sum(times) < 4:
            said = subprocess.check_output([*command, "train", "model"], cwd=folder, text=True)
            times.append(float(re.findall(r"Runtime in cpu-seconds: ([\d.]+)", said)[-1]))
    reached = float(re.findall(r"dval=([\d.]+)", said)[-1])
    assert abs(reached / objective + 1) < 1e-3, f"{command[0]} reached {reached}, not {-objective}"
    return min(times)


def web_queries() -> None:
    path = harness.data_folder() / "vectors" / "lgbm_rank.gz"
    train, test = read(path), read(path.with_name("lgbm_rank.t.gz"))
    times, models = {}, {}
    for kernel in ("linear", "rbf"):
        fit = partial(RankSVM(kernel, C=C, n_jobs=1).fit, train.X, train.y, groups=train.groups)
        times[kernel], models[kernel] = harness.timed(fit)

    objective, n_groups = models["linear"].objective_[0], len(np.unique(np.asarray(train.groups)))
    svmrank = run_peer(["svm_rank_learn", "-c", str(C * n_groups)], path, objective)
    svm_light = run_peer(["svm_learn", "-z", "p", "-c", str(C)], path, objective)
    harness.report("lgbm_rank, linear, C=0.01", times["linear"], "SVMrank", svmrank, 1)
    harness.report("lgbm_rank, linear, C=0.01", times["linear"], "SVM-light", svm_light, None)
    harness.report("lgbm_rank, RBF, C=0.01", times["rbf"], "SVM-light, linear", svm_light, 1)
    for kernel, model in models.items():
        judged = test.y, model.predict(test.X), test.groups
        harness.remark(
            f"lgbm_rank, {kernel}: {pairwise_accuracy(*judged):.2%} of test pairs in order, "
            f"NDCG@10 {ndcg(*judged):.3f}"
        )


def fit_a_million(kernel: str) -> str:
    """25 groups of 284 generated items with distinct grades: 1,004,650 pairs."""
    random = np.random.default_rng(0)
    X = random.normal(size=(7100, 20))
    y = X[:, 0] + X[:, 1] ** 2 + random.normal(size=len(X))
    model = RankSVM(kernel, C=C, n_jobs=1)
    seconds, _ = harness.timed(partial(model.fit, X, y, groups=np.arange(len(X)) // 284), 1)
    assert model.fit_status_ == 0
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    missed = " (missed)" if peak >= 1000 else ""
    return f"a million pairs, {kernel}: {seconds:.2g} s, peak {peak:.0f} MB; target 1 GB{missed}"


def million_pairs() -> None:
    for kernel in ("linear", "rbf"):
        with multiprocessing.get_context("spawn").Pool(1) as fresh:
            harness.remark(fresh.apply(fit_a_million, [kernel]))


if __name__ == "__main__":
    harness.main(web_queries, million_pairs)
