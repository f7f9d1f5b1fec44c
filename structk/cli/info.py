"""`structk info`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument

from structk.cli.console import counted, facts, listed
from structk.cli.inputs import Examples, read_examples
from structk.cli.matrices import beside, read_precomputed
from structk.cli.models import Model
from structk.cli.options import Reading
from structk.cli.reporting import Facts, describe_classes
from structk.cli.training import describe_items, kernel_for
from structk.gramfile import is_npy
from structk.labels import label_texts, positive_class
from structk.modelfile import is_model_file

_PREVIEW = 70


def command(
    files: Annotated[list[str], Argument(metavar="MODEL|DATA...", hidden=True)],
    reading: Reading,
) -> None:
    """Describe a model, or show how data is read."""
    path = Path(files[0])
    alone = len(files) == 1 and path.is_file()
    if alone and is_model_file(path):
        print(facts(_describe_model(Model.load(path))))
    elif alone and (is_npy(path) or _is_text_matrix(path)):
        print(facts(_describe_data(read_precomputed(files, reading))))
    else:
        print(facts(_describe_data(read_examples(files, reading))))


def _is_text_matrix(path: Path) -> bool:
    return path.suffix in (".csv", ".libsvm") and beside(path, "columns").is_file()


def _describe_model(model: Model) -> Facts:
    estimator = model.estimator
    lines: Facts = [("Model", type(estimator).__name__)]
    if model.kernel is not None:
        lines.append(("Kernel", model.kernel))
    params = estimator.get_params(deep=False)
    if params.get("C") is not None:
        lines.append(("C", f"{params['C']:g}"))
    if model.classes:
        lines.append(("Classes", listed(model.classes, 30)))
    if model.positive is not None:
        lines.append(("Positive class", model.positive))
    elif model.classes and "multiclass" in params:
        lines.append(("Multiclass", params["multiclass"]))
    if model.n_items is not None:
        lines.append(("Trained on", counted(model.n_items, "item")))
    if hasattr(estimator, "support_"):
        lines.append(("Support vectors", f"{len(estimator.support_):,}"))
    if model.reading:
        lines.append(("Reads with", listed(f"{k}={v}" for k, v in model.reading.items())))
    return lines


def _describe_data(examples: Examples) -> Facts:
    lines: Facts = [("" if i else "Read", note) for i, note in enumerate(examples.notes)]
    lines.append(("Items", f"{describe_items(examples)}{_sizes(examples)}"))
    if examples.fields:
        lines.append(("Fields", listed((f"{k} ({v})" for k, v in examples.fields.items()), 20)))
    if examples.y is None:
        lines.append(("Labels", "none"))
    else:
        lines.append(("Classes", describe_classes(label_texts(examples.y))))
        classes = label_texts(np.unique(examples.y))
        if positive := positive_class(classes, first_named=examples.first_class):
            lines.append(("Positive class", positive))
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
