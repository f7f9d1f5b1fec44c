"""`structk cv`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from structk.cli.inputs import locating
from structk.cli.learning import Choosing, Learning
from structk.cli.options import Data, Json, Reading, Running, misuse
from structk.cli.outputs import Outputs, check_files, is_standard
from structk.cli.plots import check_plot, plot_report
from structk.cli.reporting import (
    describe_data,
    describe_kernel,
    describe_task,
    format_report,
    print_beside,
    warn_of_classes,
)
from structk.cli.searches import by_kernel, cautions, describe_folds, format_search, trial_entry
from structk.cli.training import prepare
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
    if as_json and is_standard(predictions):
        misuse("--predictions", "with --json, the table must go to a file")
    check_plot(plot)
    check_files(predictions, plot, inputs=[*data, reading.labels, choosing.groups])
    examples, scaling, selection = prepare(data, learning, choosing, reading, running)
    with locating(examples):
        search = selection.search()
        trial, folds = selection.evaluate(search)
    problem, task = selection.problem, selection.problem.task
    truth, n_repeats = task.truth(problem.y), count_repeats(problem.X, folds)
    report = task.report(truth, trial.outcome, problem.groups)
    warn_of_classes(task, report)
    with Outputs() as outputs:
        if predictions is not None:
            fold = np.empty(len(problem), dtype=int)
            for number, (_, held) in enumerate(folds, 1):
                fold[held] = number
            own = task.columns(trial.outcome)
            with outputs.sheet(predictions) as sheet:
                sheet.write({"id": examples.ids, **own, "label": truth, "fold": fold})
        if plot is not None:
            plot_report(plot, task, truth, trial.outcome, by_kernel(search), search.scoring)
    if as_json:
        entries = {"scoring": search.scoring, "folds": len(folds), "repeats": n_repeats}
        tried = {"settings": [trial_entry(each) for each in search.trials]}
        print(json.dumps(report | trial_entry(trial) | entries | tried, indent=2))
        return
    parts = [format_search(search, len(problem))] if len(search.trials) > 1 else []
    setting = describe_data(examples, task) + describe_task(task) + describe_kernel(trial.kernel)
    setting += [] if trial.C is None else [("C", f"{trial.C:g}")]
    setting += [("Standardised", name) for name in scaling]
    parts.append(format_report(report, setting + describe_folds(problem, folds)))
    parts.append("\n".join(cautions(search, n_repeats)))
    print_beside("\n\n".join(parts), is_standard(predictions))
