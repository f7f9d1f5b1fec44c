"""`structk predict`."""

from __future__ import annotations

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Option

from structk.arrays import Array
from structk.cli.inputs import locating
from structk.cli.models import Model
from structk.cli.options import Data, Json, ModelFile, Reading, Running, TableFile, misuse
from structk.cli.outputs import check_writable
from structk.cli.plots import check_plot, plot_report
from structk.cli.reporting import describe_task, format_report, warn_of_classes
from structk.cli.sheets import open_sheet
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
    check_plot(plot)
    check_writable(output, plot, inputs=[model_file, *data, reading.labels])
    model = Model.load(model_file, running)
    if (task := model.task) is None:
        raise DataError(
            f"{model_file} holds a {type(model.estimator).__name__}, which only Python can apply"
        )
    if reject_below is not None and not hasattr(model.estimator, "predict_proba"):
        raise DataError(f"{model_file} has no probabilities to reject by; train with --probability")
    if plot is not None and not isinstance(task, Classification):
        misuse("--plot", "ROC and precision-recall curves are for classes")
    labels: list[Array] = []
    groups: list[Array] = []
    outcomes: list[Outcome] = []
    with nullcontext() if as_json and output is None else open_sheet(output) as sheet:
        for examples in running.counting("Predicting", model.read(data, reading)):
            with locating(examples):
                outcome = task.predict(model.estimator, examples.X)
            if reject_below is not None and isinstance(task, Classification):
                task.reject(outcome, reject_below)
            columns: dict[str, Any] = {"id": examples.ids, **task.columns(outcome)}
            if isinstance(task, Ranking) and (as_json or examples.groups is not None):
                groups.append(examples.queries())
                columns["group"] = groups[-1]
            if sheet is not None:
                sheet.write(columns)
            if as_json or plot or examples.y is not None:
                labels.append(task.truth(examples.labels()))
                outcomes.append(Outcome(outcome.predicted, outcome.scores))
        if not labels or (isinstance(task, Ranking) and not groups):
            return
        truth, outcome = np.concatenate(labels), Outcome.join(outcomes)
        if plot is not None:
            plot_report(plot, task, truth, outcome)
    report = task.report(truth, outcome, np.concatenate(groups) if groups else None)
    warn_of_classes(task, report)
    if as_json:
        print(json.dumps(report, indent=2))
    elif not running.quiet:
        sys.stdout.flush()
        beside_table = output in (None, Path("-"))
        print(format_report(report, describe_task(task)), file=sys.stderr if beside_table else None)
