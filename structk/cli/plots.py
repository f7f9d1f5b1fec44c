"""`--plot`: matplotlib is an extra, and slow to import, so it is reached only through here."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from structk.arrays import Array
from structk.cli.options import misuse
from structk.cli.outputs import naming
from structk.errors import DataError
from structk.workflow.tasks import Classification, Outcome, Task

if TYPE_CHECKING:
    from structk.workflow.validation import Trial


@contextmanager
def drawing(path: Path) -> Iterator[Any]:
    """Yields `structk.plot.pages`, with which to write that file."""
    from structk.plot import pages

    with naming(path):
        yield pages


def check_plot(path: Path | None) -> None:
    """Finds out before the work if the extra is missing or the name is wrong."""
    if path is not None:
        with drawing(path) as pages:
            try:
                pages.check(path)
            except ValueError as error:
                misuse("--plot", str(error))


def plot_report(
    path: Path,
    task: Task,
    truth: Array,
    outcome: Outcome,
    trials: dict[str, list[Trial]] | None = None,
    scoring: str = "accuracy",
) -> None:
    """The validation curves of a search, and a classifier's ROC and precision-recall curves."""
    curves = {
        kernel: ([trial.C for trial in tried], np.array([trial.fold_scores for trial in tried]))
        for kernel, tried in (trials or {}).items()
    }
    judged: dict[str, Any] = {}
    if isinstance(task, Classification) and "auroc" in task.report(truth, outcome):
        assert outcome.scores is not None
        scores = outcome.scores if task.positive is None else outcome.scores[:, 0]
        judged = {"y": truth, "scores": scores, "classes": task.classes, "positive": task.positive}
        if sum(len(Cs) for Cs, _ in curves.values()) == 1:
            curves = {}
    elif not curves:
        raise DataError(
            "ROC and precision-recall curves need labelled items of two or more classes"
        )
    with drawing(path) as pages:
        pages.search(path, curves, scoring=scoring, **judged)
