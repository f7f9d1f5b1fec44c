"""`structk train`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Option

from structk.cli.console import facts
from structk.cli.inputs import locating
from structk.cli.models import SHAPING, Model
from structk.cli.options import Data, Learning, Reading, Running
from structk.cli.outputs import check_writable
from structk.cli.training import Training


def command(
    data: Data,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    learning: Learning,
    reading: Reading,
    running: Running,
) -> None:
    """Train a model and save it.

    \b
    structk train peaks=peaks.fa background=random.fa -o model --kernel 'Spectrum(k=8)'
    """
    check_writable(output, inputs=data)
    training = Training.prepare(data, learning, reading, running)
    examples = training.examples
    with locating(examples):
        estimator = training.estimator().fit(examples.X, training.y)
    shaping = {k: v for k, v in reading.arguments().items() if k in SHAPING}
    shaping.update(examples.settled)
    model = Model(
        estimator, training.positive, examples.kind, examples.columns, len(examples), shaping
    )
    model.configure(verbose=False, n_jobs=None)
    model.save(output)
    summary = training.facts()
    if model.positive is not None:
        summary.append(("Positive class", model.positive))
    summary += [("Support vectors", f"{len(estimator.support_):,}"), ("Model", output)]
    running.summarize(facts(summary))
