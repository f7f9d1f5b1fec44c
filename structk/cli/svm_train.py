"""`structk svm-train`: LIBSVM's svm-train, on structk's solver."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from structk.cli.svm_command import (
    CommandError,
    UsageError,
    number,
    reading,
    run,
    split_arguments,
    write,
)

if TYPE_CHECKING:
    from structk.libsvm.training import Options

USAGE = """\
Usage: structk svm-train [options] training_set_file [model_file]

Trains as LIBSVM's svm-train does, and writes a model that LIBSVM reads.

  -s TYPE     0 C-SVC (default), 1 nu-SVC, 2 one-class, 3 epsilon-SVR, 4 nu-SVR
  -t KERNEL   0 linear       u.v
              1 polynomial   (gamma u.v + coef0)^degree
              2 RBF          exp(-gamma |u - v|^2) (default)
              3 sigmoid      tanh(gamma u.v + coef0)
              4 precomputed  rows are: label 0:serial 1:K 2:K ...
  -d DEGREE   default 3
  -g GAMMA    default 1 / the largest feature index
  -r COEF0    default 0
  -c C        for types 0, 3 and 4; default 1
  -n NU       for types 1, 2 and 4; default 0.5
  -p EPSILON  the error that type 3 ignores; default 0.1
  -m MB       the kernel cache; default 100
  -e TOL      the stopping tolerance; default 0.001
  -h 0|1      shrinking; default 1
  -b 0|1      probability estimates; default 0
  -wLABEL W   multiplies C by W for that class, in type 0; may be repeated
  -v FOLDS    cross-validates, and writes no model
  -q          quiet

The model's default name is the data's plus .model, in the current folder.
OMP_NUM_THREADS caps the threads.
"""
_FLAGS = {"-[stdgrcnpmehbv]": 1, r"-w[-+]?[0-9]{1,10}": 1, "-q": 0}
_DEFAULTS = {
    **{"s": 0, "t": 2, "d": 3, "g": 0, "r": 0, "c": 1, "n": 0.5, "p": 0.1},
    **{"m": 100, "e": 0.001, "h": 1, "b": 0},
}


def main(argv: list[str] | None = None) -> int:
    return run(_train, USAGE, argv)


def _train(arguments: list[str]) -> None:
    flags, files = split_arguments(arguments, _FLAGS, ["training set file", "model file"], 1)
    given, weights = dict(_DEFAULTS), []
    for flag, words in flags:
        whole, infinite = flag[1] in "stdhbv", flag == "-c"
        value = number(flag, words[0], whole=whole, infinite=infinite) if words else 1
        if flag[1] == "w":
            weights.append((int(flag[2:]), value))
        else:
            given[flag[1]] = value
    if given.get("v", 2) < 2:
        raise UsageError("n-fold cross validation: n must >= 2")
    options = _options(given, weights)
    path = files[1] if len(files) > 1 else f"{Path(files[0]).name}.model"
    if "v" not in given and (Path(path).is_dir() or not Path(path).parent.is_dir()):
        raise CommandError(f"can't save model to file {path}: name a file in a folder that exists")

    from structk.libsvm import report
    from structk.libsvm.model_file import format_model
    from structk.libsvm.rows import read_rows
    from structk.libsvm.training import Training

    with reading(files[0], "input file") as text:
        rows = read_rows(text)
    with rows.naming_lines():
        training = Training(rows, options)
        if "v" in given:
            predicted = training.cross_validate(int(given["v"]))
            print(*report.describe_folds(training.rule, rows.labels, predicted), sep="\n")
            return
        model, machines = training.fit()
    write(path, format_model(model), "can't save model to file")
    if "q" not in given:
        print(*report.describe_fit(model, machines, training.implied_nus(machines)), sep="\n")


def _options(given: dict[str, float], weights: list[tuple[int, float]]) -> Options:
    s, t = int(given["s"]), int(given["t"])
    faults = {
        "unknown svm type": s not in range(5),
        "unknown kernel type": t not in range(5),
        "gamma < 0": t in (1, 2, 3) and given["g"] < 0,
        "degree of polynomial kernel < 0": t == 1 and given["d"] < 0,
        "cache_size <= 0": given["m"] <= 0,
        "eps <= 0": given["e"] <= 0,
        "C <= 0": s in (0, 3, 4) and given["c"] <= 0,
        "C is infinite, which nu-SVR doesn't allow": s == 4 and given["c"] == float("inf"),
        "nu <= 0 or nu > 1": s in (1, 2, 4) and not 0 < given["n"] <= 1,
        "p < 0": s == 3 and given["p"] < 0,
        "shrinking != 0 and shrinking != 1": given["h"] not in (0, 1),
        "probability != 0 and probability != 1": given["b"] not in (0, 1),
        "class weight < 0": any(weight < 0 for _, weight in weights),
    }
    for message, found in faults.items():
        if found:
            raise CommandError(f"ERROR: {message}")

    from structk.libsvm.model import KERNEL_TYPES, SVM_TYPES
    from structk.libsvm.training import Options
    from structk.solver.workspace import Settings
    from structk.threads import count_threads

    settings = Settings(
        tol=given["e"],
        cache_size=given["m"],
        shrinking=bool(given["h"]),
        n_threads=count_threads(None),
        verbose="q" not in given and sys.stderr.isatty(),
    )
    return Options(
        svm_type=SVM_TYPES[s],
        kernel_type=list(KERNEL_TYPES)[t],
        degree=int(given["d"]),
        gamma=given["g"],
        coef0=given["r"],
        C=given["c"],
        nu=given["n"],
        epsilon=given["p"],
        class_weights=weights,
        probability=bool(given["b"]),
        settings=settings,
    )
