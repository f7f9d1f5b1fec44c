"""What `train` and `cv` share: labelled data, a kernel for it, and the estimator."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

import structk
from structk.arrays import Array
from structk.cli.console import counted
from structk.cli.inputs import Examples, read_examples
from structk.cli.matrices import read_precomputed, require_square
from structk.cli.options import PRECOMPUTED, Learning, Reading, Running
from structk.cli.reporting import Facts, describe_classes
from structk.defaults import default_kernel
from structk.errors import DataError
from structk.kernels import Kernel
from structk.labels import label_texts, positive_class


@dataclass
class Training:
    examples: Examples
    y: Array
    classes: list[str]
    positive: str | None
    kernel: Kernel | str
    learning: Learning
    running: Running

    @classmethod
    def prepare(
        cls, data: list[str], learning: Learning, reading: Reading, running: Running
    ) -> Self:
        kernel: Kernel | str
        if learning.precomputed:
            examples, kernel = read_precomputed(data, reading), PRECOMPUTED
            require_square(examples)
        else:
            examples = read_examples(data, reading)
            kernel = kernel_for(examples, learning.parsed)
        y = examples.labels()
        classes = label_texts(np.unique(y))
        if len(classes) < 2:
            raise DataError(
                f"{examples.name}: every item has the class {classes[0]!r}, "
                "but a classifier needs two or more"
            )
        positive = positive_class(
            classes, asked=learning.positive, first_named=examples.first_class
        )
        return cls(examples, y, classes, positive, kernel, learning, running)

    def estimator(self) -> Any:
        return structk.SVC(
            kernel=self.kernel,
            C=self.learning.C,
            multiclass=self.learning.multiclass,
            tol=self.learning.tol,
            cache_size=self.learning.cache_size,
            break_ties=True,
            n_jobs=self.running.jobs,
            verbose=self.running.progress,
        )

    def facts(self) -> Facts:
        return [
            ("Data", describe_items(self.examples)),
            ("Classes", describe_classes(label_texts(self.y))),
            ("Kernel", self.kernel),
            ("C", f"{self.learning.C:g}"),
        ]


def kernel_for(examples: Examples, given: Kernel | None) -> Kernel:
    """The kernel given, if it fits the data, or else a default."""
    if given is None:
        return default_kernel(examples.X, examples.kind, examples.fields)
    # A tree in brackets is a string too.
    fitting = {"any", examples.kind, *["sequence"] * (examples.kind == "tree")}
    if given._structure not in fitting:
        raise DataError(
            f"{given} compares {given._structure}s, but {examples.name} holds {examples.kind}s; "
            "`structk info` shows how it was read"
        )
    return given


def describe_items(examples: Examples) -> str:
    return counted(len(examples), "row" if examples.kind == "matrix" else examples.kind)
