"""The flags of `train` and `cv` that say what to learn, and the estimator that they spell."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from typer import Option

import structk
from structk.arrays import Array
from structk.cli.console import listed
from structk.cli.options import PRECOMPUTED, STANDARDIZE_HELP, Running, misuse, number, parse_kernel
from structk.errors import DataError
from structk.labels import find_class, label_texts

#: The flags that only some estimators take, by the estimator's parameter.
_FLAGS = {
    "C": "-C",
    "multiclass": "--multiclass",
    "probability": "--probability",
    "class_weight": "--class-weight",
    "nu": "--nu",
    "epsilon": "--epsilon",
    "norm": "--mkl-norm",
    "n_components": "--n-components",
    "cache_size": "--cache-size",
    "tol": "--tol",
    "max_iter": "--max-iter",
}
_BOUNDS: dict[str, dict[str, Any]] = {
    "nu": {"above": 0, "at_most": 1},
    "epsilon": {"at_least": 0},
    "norm": {"at_least": 1, "infinite": True},
    "cache_size": {"at_least": 1},
    "tol": {"above": 0},
}


@dataclass
class Learning:
    """The model"""

    kernel: Annotated[
        list[str] | None,
        Option(
            "--kernel",
            metavar="KERNEL",
            help="As in Python, like 'Spectrum(k=5)', or precomputed. Repeat to compare. "
            "Default: one for the data.",
        ),
    ] = None
    C: Annotated[
        list[str] | None,
        Option(
            "-C",
            metavar="C",
            help="The cost of an error, or several to try: 1,10. Default: search.",
        ),
    ] = None
    task: Annotated[
        Literal["classify", "regress", "rank", "novelty"] | None,
        Option(metavar="TASK", help="classify (the default), regress, rank or novelty."),
    ] = None
    multiclass: Annotated[
        Literal["ovo", "ova"] | None,
        Option(metavar="ovo|ova", help="A machine a pair of classes (the default), or a class."),
    ] = None
    positive: Annotated[
        str | None,
        Option(metavar="CLASS", help="The class that scores higher; for novelty, the normal one."),
    ] = None
    probability: Annotated[bool, Option("--probability", help="Learn probabilities too.")] = False
    class_weight: Annotated[
        list[str] | None, Option(metavar="CLASS=W", help="A factor on a class's C, or balanced.")
    ] = None
    nu: Annotated[
        float | None, Option(metavar="X", help="Use the nu form: the share of errors allowed.")
    ] = None
    epsilon: Annotated[
        float | None, Option(metavar="X", help="The error that regression ignores: 0.1.")
    ] = None
    mkl: Annotated[bool, Option("--mkl", help="Learn a weighted sum of the kernels.")] = False
    norm: Annotated[
        float | None, Option("--mkl-norm", metavar="P", help="Its norm: 2, or 1 for few.")
    ] = None
    primal: Annotated[bool, Option("--primal", help="A linear model, for very many items.")] = False
    n_components: Annotated[
        int | None, Option(metavar="N", min=1, help="Its number of approximate features.")
    ] = None
    no_standardize: Annotated[bool, Option("--no-standardize", help=STANDARDIZE_HELP)] = False
    cache_size: Annotated[
        float | None, Option(metavar="MB", help="Memory for the solver's kernel rows: 200.")
    ] = None
    tol: Annotated[float | None, Option(metavar="X", help="The solver's tolerance.")] = None
    max_iter: Annotated[int | None, Option(metavar="N", min=1, help="A limit on its steps.")] = None

    def __post_init__(self) -> None:
        texts = self.kernel or []
        self.precomputed = PRECOMPUTED in texts
        if self.precomputed and (len(texts) > 1 or self.mkl or self.primal):
            misuse("--kernel", "precomputed goes with no other kernel, nor --mkl or --primal")
        self.kernels = [] if self.precomputed else [parse_kernel(text) for text in texts]
        costs = [text for many in self.C or [] for text in many.split(",")]
        self.Cs = list(dict.fromkeys(number("-C", c, above=0, infinite=True) for c in costs))
        self.weights = _class_weights(self.class_weight or [])
        for name, bounds in _BOUNDS.items():
            if getattr(self, name) is not None:
                number(_FLAGS[name], getattr(self, name), **bounds)
        if self.positive is not None and self.task in ("regress", "rank"):
            misuse("--positive", f"--task {self.task} has no classes")
        self.learner = getattr(structk, self._learner_name())
        self.parameters = set(self.learner._get_param_names())
        for name, flag in _FLAGS.items():
            given = getattr(self, name)
            if given is not None and given is not False and name not in self.parameters:
                misuse(flag, f"it doesn't apply to {self.learner.__name__}")

    def _learner_name(self) -> str:
        if self.mkl or self.primal:
            flag = "--mkl" if self.mkl else "--primal"
            if self.task not in (None, "classify") or (self.mkl and self.primal):
                misuse(flag, "it is for classifying, and --mkl and --primal exclude each other")
            if self.mkl and len(self.kernels) == 1:
                misuse(flag, "it needs two or more --kernel")
            return "MKLClassifier" if self.mkl else "PrimalSVC"
        nu = "" if self.nu is None else "Nu"
        others = {"regress": f"{nu}SVR", "rank": "RankSVM", "novelty": "OneClassSVM"}
        return others.get(self.task or "", f"{nu}SVC")

    def estimator(
        self, kernel: Any, C: float | None, *, y: Array, seed: int, running: Running
    ) -> Any:
        """`kernel` is a list for --mkl."""
        values = {name: getattr(self, name) for name in _FLAGS} | {
            "C": C,
            "class_weight": self.weights_for(y),
            "break_ties": True,
            "random_state": seed,
            "n_jobs": running.jobs,
            "verbose": running.progress,
        }
        given = {k: v for k, v in values.items() if v is not None and k in self.parameters}
        return self.learner(kernel, **given)

    def weights_for(self, y: Array) -> dict[Any, float] | str | None:
        """--class-weight as an estimator takes it."""
        if not isinstance(self.weights, dict):
            return self.weights
        labels = sorted(set(y.tolist()))
        by_text = dict(zip(label_texts(labels), labels, strict=True))
        weights = {}
        for name, weight in self.weights.items():
            if (found := find_class(name, list(by_text))) is None:
                raise DataError(f"--class-weight names {name!r}; the classes are {listed(by_text)}")
            weights[by_text[found]] = weight
        return weights


@dataclass
class Choosing:
    """Cross-validation"""

    folds: Annotated[int | None, Option(metavar="N", min=2, help="How many folds: 5.")] = None
    scoring: Annotated[
        str | None, Option(metavar="NAME", help="The measure to choose by, such as auroc.")
    ] = None
    groups: Annotated[
        str | None, Option(metavar="FILE", help="Each item's group. No group is split.")
    ] = None
    seed: Annotated[
        int,
        Option(
            metavar="N", min=0, max=2**32 - 1, help="Shuffles the folds: 0.", show_default=False
        ),
    ] = 0


def _class_weights(texts: list[str]) -> dict[str, float] | str | None:
    if texts in ([], ["balanced"]):
        return texts[0] if texts else None
    weights = {}
    for text in texts:
        for entry in text.split(",") if text.count("=") > 1 else [text]:
            name, _, weight = entry.rpartition("=")
            if not name:
                misuse("--class-weight", f"write CLASS=WEIGHT, or balanced alone, not {entry}")
            weights[name.strip()] = number("--class-weight", weight, at_least=0)
    return weights
