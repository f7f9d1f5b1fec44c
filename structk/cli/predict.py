"""`structk predict`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from structk.arrays import Floats
from structk.cli.inputs import Examples, locating, stream_examples
from structk.cli.matrices import read_precomputed
from structk.cli.models import Model
from structk.cli.options import Data, Json, ModelFile, Reading, Running
from structk.cli.outputs import check_writable
from structk.cli.reporting import format_report, outcome_columns, warn_of_classes
from structk.cli.sheets import header, open_sheet
from structk.errors import DataError
from structk.labels import as_classes
from structk.reports import classification_report


def command(
    model_file: ModelFile,
    data: Data,
    *,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write the table here, not to the screen."),
    ] = None,
    as_json: Json = False,
    reading: Reading,
    running: Running,
) -> None:
    """Apply a saved model to data.

    Writes a table of ids, predictions and scores. Where the labels are known, it also reports how
    well the model did.
    """
    check_writable(output, inputs=[model_file, *data, reading.labels])
    model = Model.load(model_file)
    model.configure(n_jobs=running.jobs, verbose=running.progress, decision_function_shape="ovr")
    blocks: Iterable[Examples] = (
        [read_precomputed(data, reading)]
        if model.precomputed
        else stream_examples(data, reading, **model.reading)
    )
    truth: list[str] = []
    predicted: list[str] = []
    scores: list[Floats] = []
    n_items = 0
    with nullcontext() if as_json and output is None else open_sheet(output) as write:
        for examples in blocks:
            model.check(examples)
            if as_json:
                examples.labels()
            with locating(examples):
                outcome = model.predict(examples.X)
            if write is not None:
                columns = {"id": examples.ids, **outcome_columns(outcome)}
                if n_items == 0:
                    write(header(columns))
                write(list(columns.values()))
            n_items += len(examples)
            if examples.y is not None:
                truth += as_classes(examples.y, model.classes)
                predicted += outcome.predicted
                scores.append(outcome.scores)
        if n_items == 0:
            raise DataError(f"{', '.join(data)}: there are no items")
    if not truth:
        return
    report = classification_report(
        truth, predicted, np.concatenate(scores), model.classes, model.positive
    )
    warn_of_classes(report)
    if as_json:
        print(json.dumps(report, indent=2))
    elif not running.quiet:
        sys.stdout.flush()
        print(format_report(report, []), file=sys.stderr if output is None else sys.stdout)
