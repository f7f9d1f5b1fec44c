"""How well predictions agree with the truth. A report is plain data, and a share is from 0 to 1."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np

from structk.arrays import Floats

Report: TypeAlias = dict[str, Any]


@dataclass
class Outcome:
    """What a classifier says of some items. `scores` has a column for each of `scored`."""

    predicted: list[str]
    scores: Floats
    scored: list[str]

    @classmethod
    def of_scores(cls, scores: Floats, classes: list[str], positive: str | None) -> Self:
        """From a decision function: a column a class, or one that rises towards the last of two."""
        scores = scores.reshape(len(scores), -1)
        if positive is None:
            return cls([classes[i] for i in scores.argmax(axis=1).tolist()], scores, classes)
        predicted = [classes[above] for above in (scores[:, 0] > 0).tolist()]
        return cls(predicted, scores if positive == classes[1] else -scores, [positive])


def classification_report(
    truth: Sequence[str],
    predicted: Sequence[str],
    scores: Floats,
    classes: Sequence[str],
    positive: str | None,
) -> Report:
    """Accuracy, recall by class and the confusion table, and how well the scores order the items.

    `scores` has a column a class, or one column that rises towards `positive`. With several columns
    AUROC and average precision are means over the classes, each against the rest.

    >>> scores = np.array([[0.9], [0.2], [-0.4]])
    >>> report = classification_report(["a", "b", "b"], ["a", "a", "b"], scores, ["a", "b"], "a")
    >>> report["recall"], report["auroc"]
    ({'a': 1.0, 'b': 0.5}, 1.0)
    """
    from sklearn.metrics import average_precision_score, roc_auc_score

    sizes, pairs = Counter(truth), Counter(zip(truth, predicted, strict=True))
    present = [name for name in classes if name in sizes] + sorted(set(sizes) - set(classes))
    report: Report = {
        "n": len(truth),
        "accuracy": sum(pairs[name, name] for name in present) / len(truth),
        "recall": {name: pairs[name, name] / sizes[name] for name in present},
    }
    labels = np.array(truth, dtype=object)
    contests = [
        (labels == name, column)
        for name, column in zip(classes if positive is None else [positive], scores.T, strict=True)
        if 0 < sizes[name] < len(truth)
    ]
    if contests:
        for key, metric in ("auroc", roc_auc_score), ("average_precision", average_precision_score):
            report[key] = float(np.mean([metric(*contest) for contest in contests]))
    if positive is not None:
        report["positive"] = positive
    report["confusion"] = {a: {b: pairs[a, b] for b in classes} for a in present}
    return report
