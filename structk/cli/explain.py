"""`structk explain`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np
from typer import Argument, Option

from structk import explain
from structk.cli.console import listed
from structk.cli.inputs import Examples, locating
from structk.cli.models import Model
from structk.cli.options import ModelFile, Reading, Running, TableFile, Target, misuse
from structk.cli.outputs import Outputs, check_files, is_standard
from structk.cli.plots import check_plot, drawing
from structk.cli.targets import targets_of
from structk.errors import DataError, warn
from structk.explain.variants import word_scores
from structk.workflow.tasks import Classification
from structk.workflow.validation import within

_MOST_PANELS = 6
_ONLY = "score"  # the target of a model without classes
#: An item's id, the name of a target, and the item's score towards it in parts.
Shares: TypeAlias = tuple[str, str, explain.Attribution]


def command(
    model_file: ModelFile,
    data: Annotated[list[str] | None, Argument(metavar="[DATA...]", hidden=True)] = None,
    *,
    output: TableFile = None,
    top: Annotated[
        int, Option(metavar="N", min=1, help="How many features to list: 20.", show_default=False)
    ] = 20,
    target: Target = None,
    weights: Annotated[
        Path | None, Option(metavar="FILE", help="Write every word's score, for deltaSVM.")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the features, or the first few items.")
    ] = None,
    reading: Reading,
    running: Running,
) -> None:
    """Show what a model learned, or why it scores items as it does.

    Without DATA, lists the features of greatest weight. With DATA, gives each position or node its
    share of the item's score.
    """
    has_table = bool(data or output or plot) or weights is None
    if has_table and is_standard(weights) and (output is None or is_standard(output)):
        misuse("--weights", "only one table can go to standard output")
    check_plot(plot)
    check_files(output, weights, plot, inputs=[model_file, *(data or [])])
    model = Model.load(model_file, running)
    if model.precomputed:
        raise DataError(f"{model_file} was trained on a matrix, and knows nothing of its items")
    targets = targets_of(model, target)
    if weights is not None and len(targets) > 1:
        misuse("--weights", f"choose one score with --target; there are {listed(targets)}")
    with Outputs() as outputs:
        if weights is not None:
            blocks = word_scores(model.estimator, *targets.values())
            with outputs.sheet(weights, header=False) as sheet:  # as deltaSVM reads it
                for words, scores in running.counting("Scoring words", blocks, lambda b: len(b[0])):
                    sheet.write({"word": words, "score": scores})
        if data:
            asked = targets if target else None
            found = chain.from_iterable(_shares(model, b, asked) for b in model.read(data, reading))
            _show_shares(outputs, output, running.counting("Explaining", found, lambda _: 1), plot)
        elif has_table:
            features = {
                name or _ONLY: [
                    (model.feature_name(feature), weight)
                    for feature, weight in explain.top_features(model.estimator, top, towards)
                ]
                for name, towards in targets.items()
            }
            _show_features(outputs, output, features, plot)


def _show_features(
    outputs: Outputs, table: Path | None, features: dict[str, list[Any]], plot: Path | None
) -> None:
    with outputs.sheet(table) as sheet:
        for name, found in features.items():
            sheet.write(
                {
                    "target": [name] * len(found),
                    "feature": [str(feature) for feature, _ in found],
                    "weight": np.array([weight for _, weight in found], dtype=float),
                }
            )
    if plot is not None:
        with drawing(plot) as pages:
            pages.features(plot, features)


def _show_shares(
    outputs: Outputs, table: Path | None, found: Iterator[Shares], plot: Path | None
) -> None:
    """Position 0 holds the intercept, so that an item's rows add up to its score."""
    panels, count = [], 0
    with outputs.sheet(table) as sheet:
        for count, (id, name, shares) in enumerate(found, 1):
            n_rows = len(shares.values) + 1
            sheet.write(
                {
                    "id": [id] * n_rows,
                    "target": [name] * n_rows,
                    "position": np.arange(n_rows),
                    "label": ["(intercept)", *map(str, shares.labels)],
                    "share": np.append(shares.intercept, shares.values),
                }
            )
            if count <= _MOST_PANELS:
                panels.append((f"item {id}" + f", towards {name}" * (name != _ONLY), shares))
    if plot is not None:
        with drawing(plot) as pages:
            pages.attributions(plot, panels)
        if count > _MOST_PANELS:
            warn(f"{plot} shows only the first {_MOST_PANELS} of {count:,}")


def _shares(model: Model, examples: Examples, asked: dict[str, Any] | None) -> Iterator[Shares]:
    with locating(examples):
        by_item = list(_targets_by_item(model, examples, asked))
    for i, targets in enumerate(by_item):
        for name, towards in targets.items():
            with locating(examples), within(np.array([i]), len(examples)):
                shares = explain.attribute(model.estimator, examples.X[i], target=towards)
            yield examples.ids[i], name or _ONLY, shares


def _targets_by_item(
    model: Model, examples: Examples, asked: dict[str, Any] | None
) -> Iterator[dict[str, Any]]:
    """Among many classes, the one predicted; or under one-vs-one, it against the runner-up."""
    task = model.task
    if asked is not None or type(task) is not Classification or task.positive is not None:
        yield from [asked or targets_of(model, None)] * len(examples)
        return
    scores = task.predict(model.estimator, examples.X).scores
    assert scores is not None
    n_named = 2 if getattr(model.estimator, "multiclass", "ova") == "ovo" else 1
    for order in np.argsort(-scores, axis=1, kind="stable"):
        yield targets_of(model, [task.classes[c] for c in order[:n_named]])
