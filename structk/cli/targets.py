"""Which of a model's machines `explain` and `variants` look into."""

from __future__ import annotations

from itertools import combinations
from typing import Any

from structk.cli.console import listed
from structk.cli.models import Model
from structk.cli.options import misuse
from structk.errors import DataError
from structk.labels import find_class
from structk.workflow.tasks import Classification


def targets_of(model: Model, asked: list[str] | None) -> dict[str, Any]:
    """Targets as `structk.explain` takes them, by name: those asked for, or else all."""
    task = model.task
    if type(task) is not Classification:
        if asked:
            misuse("--target", "this model has a single score")
        return {"": None}
    labels = dict(zip(task.classes, model.estimator.classes_.tolist(), strict=True))
    names = [_class_named(name, task.classes) for name in dict.fromkeys(asked or [])]
    if task.positive is not None:
        return {name: labels[name] for name in names[:1] or [task.positive]}
    if getattr(model.estimator, "multiclass", "ova") == "ova":
        return {name: labels[name] for name in names or task.classes}
    pairs = list(combinations(names or task.classes, 2))
    if len(names) == 1:
        pairs = [(names[0], other) for other in task.classes if other != names[0]]
    return {f"{a} vs {b}": (labels[a], labels[b]) for a, b in pairs}


def _class_named(name: str, classes: list[str]) -> str:
    if (found := find_class(name, classes)) is None:
        raise DataError(f"the model has no class {name!r}; it has {listed(classes)}")
    return found
