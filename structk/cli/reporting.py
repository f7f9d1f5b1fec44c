"""Reports and descriptions as a person reads them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from structk.cli.console import facts, listed, table
from structk.cli.sheets import numbers
from structk.errors import warn
from structk.reports import Outcome, Report

Facts = list[tuple[str, object]]

_WIDEST_CONFUSION = 12
_MEASURES = {
    "accuracy": ("Accuracy", ".2%"),
    "auroc": ("AUROC", ".4f"),
    "average_precision": ("Average precision", ".4f"),
}


def describe_classes(labels: Sequence[str]) -> str:
    return listed((f"{name} ({n:,})" for name, n in sorted(Counter(labels).items())), 12)


def outcome_columns(outcome: Outcome) -> dict[str, Sequence[str]]:
    columns: dict[str, Sequence[str]] = {"prediction": outcome.predicted}
    for name, scores in zip(outcome.scored, outcome.scores.T.tolist(), strict=True):
        columns[f"score:{name}"] = numbers(scores)
    return columns


def format_report(report: Report, before: Facts) -> str:
    lines = list(before)
    if "positive" in report:
        lines.append(("Positive class", report["positive"]))
    for key, (name, style) in _MEASURES.items():
        if key in report:
            lines.append((name, format(report[key], style) + _remark(report, key)))
    return f"{facts(lines)}\n\n{_format_confusion(report)}"


def _remark(report: Report, key: str) -> str:
    if key == "accuracy":
        return f" ({round(report[key] * report['n']):,} of {report['n']:,})"
    return "" if "positive" in report else " (mean over classes)"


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


def warn_of_classes(report: Report) -> None:
    """Warns of classes in the data that the model doesn't know, or never predicts."""
    confusion = report["confusion"]
    known = next(iter(confusion.values()))
    if unknown := [name for name in confusion if name not in known]:
        warn(
            f"some labels can't be predicted, and count as errors: {listed(unknown)}. "
            f"The model's classes are {listed(known)}"
        )
    missed = [c for c in confusion if c in known and not any(row[c] for row in confusion.values())]
    if missed:
        warn(f"never predicted: {listed(missed)}; a larger C may help")
