"""`structk info`."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument, BadParameter

from structk.cli.console import counted, facts, listed
from structk.cli.inputs import Examples, read_examples
from structk.cli.kernels import kernel_for
from structk.cli.matrices import read_precomputed
from structk.cli.models import Model
from structk.cli.options import Reading
from structk.cli.reporting import (
    Facts,
    describe_classes,
    describe_estimator,
    describe_items,
    describe_task,
)
from structk.cli.sides import beside
from structk.errors import DataError
from structk.io.tables.headings import Headings
from structk.labels import label_texts, positive_class
from structk.modelfile import is_model_file
from structk.workflow.gramfile import SUFFIXES, is_binary_matrix

_PREVIEW = 70


def command(
    files: Annotated[list[str], Argument(metavar="MODEL|DATA...", hidden=True)],
    reading: Reading,
) -> None:
    """Describe a model, or show how data is read."""
    path = Path(files[0])
    if len(files) == 1 and path.is_file() and is_model_file(path):
        print(facts(_describe_model(Model.load(path))))
    else:
        print(facts(_describe_data(_read(files, reading))))


def _read(files: list[str], reading: Reading) -> Examples:
    path = Path(files[0])
    if len(files) == 1 and is_binary_matrix(files[0]):
        return read_precomputed(files, reading)
    if path.suffix.lower() in SUFFIXES and beside(path, "columns").is_file():
        with suppress(DataError, BadParameter):  # K.csv may be the data that K.npy came from
            return read_precomputed(files, reading)
    return read_examples(files, reading)


def _describe_model(model: Model) -> Facts:
    lines = describe_estimator(model.estimator, model.kernel)
    if hasattr(model.estimator, "classes_"):
        lines.append(("Classes", listed(label_texts(model.estimator.classes_), 30)))
    lines += describe_task(model.task)
    if model.n_items is not None:
        lines.append(("Trained on", counted(model.n_items, "item")))
    lines += [("Standardised", name) for name in model.scaling]
    options = dict(model.reading)
    if "like" in options:
        headings = Headings.of(options.pop("like"))
        options["column"] = listed(headings.data_names)
        options |= {role: headings.names[c] for role, c in headings.roles.items()}
    if options:
        lines.append(("Reads with", listed(f"{k}={v}" for k, v in options.items())))
    return lines


def _describe_data(examples: Examples) -> Facts:
    lines: Facts = [("" if i else "Read", note) for i, note in enumerate(examples.notes)]
    lines.append(("Items", f"{describe_items(examples)}{_sizes(examples)}"))
    if examples.fields:
        lines.append(("Fields", listed((f"{k} ({v})" for k, v in examples.fields.items()), 20)))
    if examples.y is None:
        lines.append(("Labels", "none"))
    elif len(classes := label_texts(np.unique(examples.y))) > max(len(examples) / 3, 20):
        lines.append(
            ("Labels", f"{len(classes):,} different: {listed(label_texts(examples.y), 3)}")
        )
    else:
        lines.append(("Classes", describe_classes(examples.y)))
        if positive := positive_class(classes, first_named=examples.first_class):
            lines.append(("Positive class", positive))
    if examples.groups is not None:
        lines.append(("Groups", f"{len(np.unique(examples.groups)):,}"))
    lines.append(("Ids", listed(examples.ids, 3)))
    if isinstance(examples.X, list):
        lines.append(("First item", _preview(examples.X[0])))
    if examples.kind != "matrix":
        lines.append(("Default kernel", kernel_for(examples, None)))
    return lines


def _sizes(examples: Examples) -> str:
    X = examples.X
    if examples.kind in ("vector", "matrix"):
        return f" of {counted(X.shape[1], 'feature' if examples.kind == 'vector' else 'column')}"
    if examples.kind not in ("sequence", "graph"):
        return ""
    sizes = [len(x) for x in X]
    unit = "nodes" if examples.kind == "graph" else "letters" if isinstance(X[0], str) else "tokens"
    if min(sizes) == max(sizes):
        return f" of {sizes[0]:,} {unit}"
    return f" of {min(sizes):,} to {max(sizes):,} {unit} (median {np.median(sizes):,.0f})"


def _preview(item: Any) -> str:
    text = str(item[: _PREVIEW + 1] if isinstance(item, str | list) else item)
    return text if len(text) <= _PREVIEW else f"{text[:_PREVIEW]}..."
