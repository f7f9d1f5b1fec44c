"""`structk svm-predict`: LIBSVM's svm-predict, for its models and for ours."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from structk.cli.svm_command import CommandError, number, reading, run, split_arguments, write
from structk.errors import DataError

if TYPE_CHECKING:
    from structk.io.opener import Text
    from structk.libsvm.agreement import Agreement
    from structk.libsvm.model import Model

USAGE = """\
Usage: structk svm-predict [options] test_file model_file output_file

Writes a prediction a line, from a model of svm-train: LIBSVM's or structk's.

  -b 0|1  adds probabilities, if the model was trained with -b 1; default 0
  -q      quiet
"""


def main(argv: list[str] | None = None) -> int:
    return run(_predict, USAGE, argv)


def _predict(arguments: list[str]) -> None:
    names = ["test file", "model file", "output file"]
    flags, (test, model_path, output) = split_arguments(arguments, {"-b": 1, "-q": 0}, names)
    given = dict(flags)
    probability = bool(number("-b", given.get("-b", ["0"])[0], whole=True))

    from structk.libsvm import report
    from structk.libsvm.agreement import Agreement
    from structk.libsvm.model import REGRESSORS

    model = _read_model(model_path)
    rule, notes = model.rule, []
    if probability and rule.calibration is None:
        raise CommandError("Model does not support probabiliy estimates")  # as LIBSVM spells it
    if probability and rule.svm_type in REGRESSORS:
        notes.append(report.describe_noise(rule))
    if not probability and rule.calibration is not None:
        notes.append("Model supports probability estimates, but disabled in prediction.")
    sums = Agreement()
    with reading(test, "input file") as text:
        write(output, _lines(model, text, probability, sums), "can't open output file")
    if "-q" not in given:
        notes += report.describe_test(rule, sums)
        print(*notes, sep="\n")


def _read_model(path: str) -> Model:
    from structk.libsvm.model_file import read_model

    try:
        with reading(path, "model file") as text:
            return read_model(text)
    except (CommandError, DataError) as error:
        from structk.modelfile import is_model_file

        if os.path.isfile(path) and is_model_file(path):
            problem = "it comes from `structk train`, so apply it with `structk predict`"
        elif isinstance(error, DataError):
            problem = str(error)
        else:
            raise
        raise CommandError(f"can't open model file {path}: {problem}") from None


def _lines(model: Model, text: Text, probability: bool, sums: Agreement) -> Iterator[str]:
    """The output file, a run of rows at a time. Each run is added to `sums`."""
    import numpy as np

    from structk.libsvm.model import REGRESSORS
    from structk.libsvm.rows import read_blocks
    from structk.threads import count_threads

    rule = model.rule
    probability &= rule.svm_type not in REGRESSORS
    if probability and rule.svm_type == "one_class":
        yield "label normal outlier\n"
    elif probability:
        yield f"labels {' '.join(map(str, rule.labels))}\n"
    for rows in read_blocks(text):
        for labels, scores in model.scores(rows, count_threads(None)):
            if probability:
                answers, shares = rule.predict_with_probabilities(scores)
            else:
                answers, shares = rule.predict(scores), scores[:, :0]
            sums.add(labels, answers)
            line = "%.17g" + " %g" * shares.shape[1] + "\n"
            yield line * len(answers) % tuple(np.column_stack([answers, shares]).ravel().tolist())
