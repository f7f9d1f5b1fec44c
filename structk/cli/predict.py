"""`structk predict`."""

from __future__ import annotations

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Option

from structk.arrays import Array
from structk.cli.inputs import locating
from structk.cli.models import Model
from structk.cli.options import Data, Json, ModelFile, Reading, Running, TableFile, misuse
from structk.cli.outputs import Outputs, check_files, is_standard
from structk.cli.plots import check_plot, plot_report
from structk.cli.reporting import describe_task, format_report, print_beside, warn_of_classes
from structk.errors import DataError
from structk.workflow.tasks import Classification, Outcome, Ranking


def command(
    model_file: ModelFile,
    data: Data,
    *,
    output: TableFile = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the ROC and precision-recall curves.")
    ] = None,
    as_json: Json = False,
    reject_below: Annotated[
        float | None,
        Option(metavar="P", min=0, max=1, help="Predict no class that is less probable than P."),
    ] = None,
    reading: Reading,
    running: Running,
) -> None:
    """Apply a saved model to data.

    Writes a table of ids, predictions and scores. Where the labels are known, it also reports how
    well the model did.
    """
    if as_json and is_standard(output):
        misuse("--output", "with --json, the table must go to a file")
    check_plot(plot)
    check_files(output, plot, inputs=[model_file, *data, reading.labels])
    model = Model.load(model_file, running)
    if (task := model.task) is None:
        raise DataError(
            f"{model_file} holds a {type(model.estimator).__name__}, which only Python can apply"
        )
    if reject_below is not None and not hasattr(model.estimator, "predict_proba"):
        raise DataError(f"{model_file} has no probabilities to reject by; train with --probability")
    if plot is not None and not isinstance(task, Classification):
        misuse("--plot", "ROC and precision-recall curves are for classes")
    tally, measured = task.tally(), as_json or not running.quiet
    plotted: list[tuple[Array, Outcome]] = []
    with Outputs() as outputs:
        with nullcontext() if as_json and output is None else outputs.sheet(output) as sheet:
            for examples in running.counting("Predicting", model.read(data, reading)):
                with locating(examples):
                    outcome = task.predict(model.estimator, examples.X)
                if reject_below is not None and isinstance(task, Classification):
                    task.reject(outcome, reject_below)
                columns: dict[str, Any] = {"id": examples.ids, **task.columns(outcome)}
                if isinstance(task, Ranking) and (as_json or examples.groups is not None):
                    columns["group"] = examples.queries()
                if sheet is not None:
                    sheet.write(columns)
                if examples.y is None and not (as_json or plot):
                    continue
                truth, scores = task.truth(examples.labels()), outcome.scores if measured else None
                if not isinstance(task, Ranking) or (measured and "group" in columns):
                    tally.add(truth, outcome.predicted, scores, examples.groups)
                if plot is not None:
                    plotted.append((truth, Outcome(outcome.predicted, outcome.scores)))
        if plot is not None:
            truths, outcomes = zip(*plotted, strict=True)
            plot_report(plot, task, np.concatenate(truths), Outcome.join(outcomes))
    if not tally.n:
        return
    warn_of_classes(task, report := tally.report(task.measures))
    if as_json:
        print(json.dumps(report, indent=2))
    elif measured:
        table_is_shown = output is None or is_standard(output)
        print_beside(format_report(report, describe_task(task)), table_is_shown)
