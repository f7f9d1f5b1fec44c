"""A search over settings as a person reads it, with the reasons to doubt its best score."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from structk.cli.console import counted, table
from structk.cli.reporting import MEASURES, Facts
from structk.workflow.folds import Folds
from structk.workflow.search import Search
from structk.workflow.validation import Problem, Trial


def by_kernel(search: Search) -> dict[str, list[Trial]]:
    """The trials of each kernel, in the order that settles a tie."""
    kernels: dict[str, list[Trial]] = {}
    for trial in search.trials:
        name = "learned sum" if isinstance(trial.kernel, list) else str(trial.kernel)
        kernels.setdefault(name, []).append(trial)
    return kernels


def format_search(search: Search, n_items: int) -> str:
    name, style = MEASURES[search.scoring]
    rows: list[list[object]] = [["", "kernel", "C", "mean", "sd"]]
    for kernel, trials in by_kernel(search).items():
        for i, trial in enumerate(sorted(trials, key=lambda trial: trial.C or 0)):
            scores = [format(x, style) for x in (trial.score, np.nanstd(trial.fold_scores))]
            C = "" if trial.C is None else f"{trial.C:g}"
            rows.append(["*" * (trial is search.best), "" if i else kernel, C, *scores])
    part = f" of a sample of {len(search.problem):,}" * (len(search.problem) < n_items)
    return f"{name} in {len(search.folds)} folds{part}:\n{table(rows, left=2)}"


def describe_folds(problem: Problem, folds: Folds) -> Facts:
    manner = [", stratified"] * (problem.strata is not None)
    manner += [", groups kept whole"] * (problem.groups is not None)
    return [("Folds", f"{len(folds)}{''.join(manner)}")]


def cautions(search: Search, n_repeats: int) -> list[str]:
    lines = []
    if len(search.trials) > 1:
        lines.append(
            f"The best of {len(search.trials)} cross-validation scores is optimistic; "
            "test the chosen model on other data."
        )
    repeat = f"{counted(n_repeats, 'item')} repeat across folds"
    repeat = (
        f"{repeat}, which flatters the score." if n_repeats else "No item repeats across folds."
    )
    return [*lines, repeat]


def trial_entry(trial: Trial) -> dict[str, Any]:
    """As JSON, which has neither infinity nor NaN."""
    several = isinstance(trial.kernel, list)
    return {
        "kernel": [str(part) for part in trial.kernel] if several else str(trial.kernel),
        "C": "inf" if math.inf == trial.C else trial.C,
        "score": trial.score,
        "fold_scores": [None if math.isnan(x) else x for x in trial.fold_scores.tolist()],
    }
