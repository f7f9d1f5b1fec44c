"""`structk cv`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from structk.cli.learning import Choosing, Learning
from structk.cli.options import Data, Json, Reading, Running
from structk.cli.outputs import check_writable
from structk.cli.plots import check_plot, plot_report
from structk.cli.reporting import (
    describe_data,
    describe_kernel,
    describe_task,
    format_report,
    warn_of_classes,
)
from structk.cli.searches import by_kernel, cautions, describe_folds, format_search, trial_entry
from structk.cli.sheets import open_sheet
from structk.cli.training import Training
from structk.workflow.folds import count_repeats


def command(
    data: Data,
    *,
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Write each item's held-out prediction.")
    ] = None,
    plot: Annotated[
        Path | None,
        Option(metavar="FILE", help="Draw the validation, ROC and precision-recall curves."),
    ] = None,
    as_json: Json = False,
    learning: Learning,
    choosing: Choosing,
    reading: Reading,
    running: Running,
) -> None:
    """Cross-validate, and choose a kernel and C.

    \b
    structk cv corpus:mutag --kernel 'WeisfeilerLehman()' --kernel 'ShortestPath()' -C 1,10
    """
    check_plot(plot)
    check_writable(predictions, plot, inputs=[*data, reading.labels, choosing.groups])
    training = Training(data, learning, choosing, reading, running)
    search = training.search()
    trial, folds = training.evaluate(search)
    examples, problem, task = training.examples, training.problem, training.problem.task
    truth, n_repeats = task.truth(problem.y), count_repeats(problem.X, folds)
    report = task.report(truth, trial.outcome, problem.groups)
    warn_of_classes(task, report)
    if plot is not None:
        plot_report(plot, task, truth, trial.outcome, by_kernel(search), search.scoring)
    if predictions is not None:
        fold = np.empty(len(problem), dtype=int)
        for number, (_, held) in enumerate(folds, 1):
            fold[held] = number
        with open_sheet(predictions) as sheet:
            own = task.columns(trial.outcome)
            sheet.write({"id": examples.ids, **own, "label": truth, "fold": fold})
    if as_json:
        entries = {"scoring": search.scoring, "folds": len(folds), "repeats": n_repeats}
        tried = {"settings": [trial_entry(each) for each in search.trials]}
        print(json.dumps(report | trial_entry(trial) | entries | tried, indent=2))
        return
    if len(search.trials) > 1:
        print(format_search(search, len(problem)), end="\n\n")
    setting = describe_data(examples, task) + describe_task(task) + describe_kernel(trial.kernel)
    setting += [] if trial.C is None else [("C", f"{trial.C:g}")]
    setting += [("Standardised", name) for name in training.scaling]
    print(format_report(report, setting + describe_folds(problem, folds)))
    print("", *cautions(search, n_repeats), sep="\n")
