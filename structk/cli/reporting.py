"""Reports and descriptions as a person reads them."""

from __future__ import annotations

import sys
from collections import Counter
from typing import Any

import numpy as np

from structk.arrays import Array
from structk.cli.console import counted, facts, listed, table
from structk.cli.inputs import Examples
from structk.errors import warn
from structk.io.tables.headings import Headings
from structk.labels import label_text, label_texts
from structk.workflow.tallies import Report
from structk.workflow.tasks import Classification, Novelty, Task

Facts = list[tuple[str, object]]

_WIDEST_CONFUSION = 12
MEASURES = {
    "accuracy": ("Accuracy", ".2%"),
    "rejected": ("Rejected", ".2%"),
    "accepted_accuracy": ("Accuracy of the rest", ".2%"),
    "balanced_accuracy": ("Balanced accuracy", ".2%"),
    "f1": ("F1", ".4f"),
    "auroc": ("AUROC", ".4f"),
    "average_precision": ("Average precision", ".4f"),
    "mse": ("Mean squared error", ".5g"),
    "mae": ("Mean absolute error", ".5g"),
    "r2": ("R squared", ".4f"),
    "pairwise_accuracy": ("Pairwise accuracy", ".2%"),
    "ndcg": ("NDCG@10", ".4f"),
    "map": ("MAP", ".4f"),
    "mrr": ("MRR", ".4f"),
}


def describe_items(examples: Examples) -> str:
    return counted(len(examples), "row" if examples.kind == "matrix" else examples.kind)


def describe_classes(y: Array) -> str:
    return listed((f"{name} ({n:,})" for name, n in sorted(Counter(label_texts(y)).items())), 12)


def describe_data(examples: Examples, task: Task) -> Facts:
    groups = examples.groups
    among = "" if groups is None else f" in {counted(len(np.unique(groups)), 'group')}"
    lines: Facts = [("Data", describe_items(examples) + among)]
    if "like" in examples.settled:
        headings = Headings.of(examples.settled["like"])
        if "label" in headings.roles:
            lines.append(("Label column", headings.names[headings.roles["label"]]))
    if examples.y is not None and isinstance(task, Classification):
        lines.append(("Classes", describe_classes(examples.y)))
    elif examples.y is not None:
        lines.append(("Targets", f"from {examples.y.min():g} to {examples.y.max():g}"))
    return lines


def describe_task(task: Task | None) -> Facts:
    if isinstance(task, Novelty):
        return [("Normal class", listed(task.normal))] if task != Novelty() else []
    if isinstance(task, Classification) and task.positive is not None:
        return [("Positive class", task.positive)]
    return []


def describe_kernel(kernel: Any, weights: Array | None = None) -> Facts:
    """One kernel, or several with their learned weights."""
    if not isinstance(kernel, list | tuple):
        return [] if kernel is None else [("Kernel", kernel)]
    if weights is None:
        return [("" if i else "Kernels", part) for i, part in enumerate(kernel)]
    lines = [f"{weight:.4f}  {part}" for weight, part in zip(weights, kernel, strict=True)]
    return [("" if i else "Kernel weights", line) for i, line in enumerate(lines)]


def describe_estimator(estimator: Any, kernel: Any) -> Facts:
    lines: Facts = [("Learner", type(estimator).__name__)]
    lines += describe_kernel(kernel, getattr(estimator, "weights_", None))
    params = estimator.get_params(deep=False) | {
        "C": getattr(estimator, "C_", None) or getattr(estimator, "C", None)
    }
    for name, title in {"C": "C", "nu": "Nu", "epsilon": "Epsilon"}.items():
        if params.get(name) is not None:
            lines.append((title, f"{params[name]:g}"))
    if len(getattr(estimator, "classes_", ())) > 2 and "multiclass" in params:
        lines.append(("Multiclass", params["multiclass"]))
    if (weights := params.get("class_weight")) is not None:
        shown = (
            weights
            if isinstance(weights, str)
            else listed(f"{label_text(k)}={v:g}" for k, v in weights.items())
        )
        lines.append(("Class weights", shown))
    if params.get("probability"):
        lines.append(("Probabilities", "yes"))
    if hasattr(estimator, "support_"):
        lines.append(("Support vectors", f"{len(estimator.support_):,}"))
    return lines


def print_beside(text: str, table_is_shown: bool) -> None:
    """A report is the result, unless standard output has a table, which it would spoil."""
    sys.stdout.flush()
    print(text, file=sys.stderr if table_is_shown else sys.stdout)


def format_report(report: Report, before: Facts) -> str:
    lines = list(before)
    for key, (name, style) in MEASURES.items():
        if key in report:
            lines.append((name, format(report[key], style) + _remark(report, key)))
    return facts(lines) + (f"\n\n{_format_confusion(report)}" if "confusion" in report else "")


def _remark(report: Report, key: str) -> str:
    if key in ("accuracy", "rejected"):
        return f" ({round(report[key] * report['n']):,} of {report['n']:,})"
    by_class = key in ("f1", "auroc", "average_precision") and "positive" not in report
    return " (mean over classes)" if by_class else ""


def _format_confusion(report: Report) -> str:
    confusion = report["confusion"]
    shown = list(next(iter(confusion.values())))
    if len(shown) > _WIDEST_CONFUSION:
        shown = []
    rows = [["true \\ predicted" if shown else "class", *shown, "items", "recall"]]
    for name, row in confusion.items():
        counts = [f"{n:,}" for n in (*(row[other] for other in shown), sum(row.values()))]
        rows.append([name, *counts, f"{report['recall'][name]:.1%}"])
    return table(rows)


def warn_of_classes(task: Task, report: Report) -> None:
    """Warns of classes in the data that the model doesn't know, or never predicts."""
    if not isinstance(task, Classification):
        return
    confusion, known = report["confusion"], task.classes
    if unknown := [name for name in confusion if name not in known]:
        warn(
            f"some labels can't be predicted, and count as errors: {listed(unknown)}. "
            f"The model's classes are {listed(known)}; --label names a table's column of labels"
        )
    missed = [c for c in confusion if c in known and not any(row[c] for row in confusion.values())]
    if missed:
        advice = (
            "another --nu" if isinstance(task, Novelty) else "--class-weight balanced or a larger C"
        )
        warn(f"never predicted: {listed(missed)}; training with {advice} may help")
