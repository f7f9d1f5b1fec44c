"""`structk train`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Option

from structk.cli.console import facts
from structk.cli.inputs import locating
from structk.cli.learning import Choosing, Learning
from structk.cli.models import Model
from structk.cli.options import Data, Reading, Running, misuse
from structk.cli.outputs import check_files, is_standard, naming
from structk.cli.reporting import describe_data, describe_estimator, describe_task
from structk.cli.searches import cautions, format_search
from structk.cli.training import prepare
from structk.errors import warn
from structk.workflow.folds import count_repeats


def command(
    data: Data,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    learning: Learning,
    choosing: Choosing,
    reading: Reading,
    running: Running,
) -> None:
    """Train a model and save it.

    Among several kernels or values of C, it chooses by cross-validation and then fits all the data.

    \b
    structk train peaks=peaks.fa background=random.fa -o model --kernel 'Spectrum(k=8)'
    """
    if learning.precomputed and learning.positive and learning.task == "novelty":
        misuse("--positive", "for novelty, a precomputed matrix must hold normal items alone")
    if is_standard(output):
        misuse("--output", "a model goes to a file")
    check_files(output, inputs=[*data, reading.labels, choosing.groups])
    examples, scaling, selection = prepare(data, learning, choosing, reading, running)
    with locating(examples):
        estimator, search = selection.fit()
    task = selection.problem.task
    if learning.task == "regress" and not len(estimator.support_):
        warn("all targets lie within --epsilon of one value, which the model always predicts")
    remembered = Reading.worth_remembering({**reading.arguments(), **examples.settled})
    model = Model(
        estimator, task, examples.kind, len(examples), remembered, examples.columns, scaling
    )
    with naming(output):
        model.save(output)
    if running.quiet:
        return
    if search is not None:
        notes = cautions(search, count_repeats(search.problem.X, search.folds))
        print(format_search(search, len(examples)), *notes, "", sep="\n")
    summary = describe_data(examples, task) + describe_task(task)
    summary += describe_estimator(estimator, model.kernel)
    summary += [("Standardised", name) for name in scaling]
    print(facts([*summary, ("Model", output)]))
