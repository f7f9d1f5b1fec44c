"""`structk cv`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from structk.cli.inputs import locating
from structk.cli.options import Data, Json, Learning, Reading, Running
from structk.cli.outputs import check_writable
from structk.cli.reporting import format_report, outcome_columns, warn_of_classes
from structk.cli.sheets import header, open_sheet
from structk.cli.training import Training
from structk.labels import label_texts
from structk.reports import Outcome, classification_report
from structk.validation import held_out_decisions, stratified_folds


def command(
    data: Data,
    *,
    learning: Learning,
    n_folds: Annotated[int, Option("--folds", metavar="N", min=2, help="How many folds.")] = 5,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**32 - 1, help="Shuffles them.")] = 0,
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Write each item's held-out prediction.")
    ] = None,
    as_json: Json = False,
    reading: Reading,
    running: Running,
) -> None:
    """Cross-validate a model.

    \b
    structk cv corpus:mutag --kernel 'WeisfeilerLehman(n_iter=5)' -C 10 --folds 10
    """
    check_writable(predictions, inputs=[*data, reading.labels])
    training = Training.prepare(data, learning, reading, running)
    examples, classes, positive = training.examples, training.classes, training.positive
    folds = stratified_folds(training.y, n_folds, seed)
    with locating(examples):
        scores = held_out_decisions(training.estimator(), examples.X, training.y, folds)
    truth, outcome = label_texts(training.y), Outcome.of_scores(scores, classes, positive)
    report = classification_report(truth, outcome.predicted, outcome.scores, classes, positive)
    warn_of_classes(report)
    if predictions is not None:
        columns = {"id": examples.ids, "label": truth, **outcome_columns(outcome)}
        with open_sheet(predictions) as write:
            write(header(columns))
            write(list(columns.values()))
    if as_json:
        setting = {"kernel": str(training.kernel), "C": learning.C, "folds": len(folds)}
        print(json.dumps(setting | report, indent=2))
    else:
        print(format_report(report, [*training.facts(), ("Folds", f"{len(folds)}, stratified")]))
