"""How well a model does: by threshold, and by value of C."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from structk.arrays import Array, Floats
from structk.errors import DataError, ItemError
from structk.plot.canvas import FAINT, axes, literal, open_frame
from structk.plot.columns import read_labels, read_numbers

_SIZE = 5.2, 4.6
_LOSSES = "mse", "mae", "mean squared error", "mean absolute error"
_MAX_CURVES = 10  # as many as there are colours; the smaller classes are drawn faintly


def roc(
    y: Any,
    scores: Any,
    *,
    positive: Any = None,
    classes: Any = None,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The ROC curve of `scores`, such as `decision_function` gives, with the area under it.

    One column rises towards `positive`, by default the later of two classes. A table has a column
    for each of `classes`, by default those of y, and gives a curve for each against the rest.
    To compare models, call again with the same `ax` and another `label`.
    """
    from sklearn.metrics import auc, roc_curve

    contests = list(_contests(y, scores, positive, classes, label))
    ax = axes(ax, _SIZE)
    ax.plot([0, 1], [0, 1], ":", color=FAINT, linewidth=1)
    for name, truth, column in contests:
        false, true, _ = roc_curve(truth, column)
        ax.plot(false, true, **_style(name, f"AUROC {auc(false, true):.3f}"))
    return _finish(ax, "false positive rate", "true positive rate", "lower right")


def precision_recall(
    y: Any,
    scores: Any,
    *,
    positive: Any = None,
    classes: Any = None,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The precision-recall curve, with the average precision. Arguments are as for `roc`."""
    from sklearn.metrics import precision_recall_curve

    contests = list(_contests(y, scores, positive, classes, label))
    ax = axes(ax, _SIZE)
    if len(contests) == 1:
        ax.axhline(contests[0][1].mean(), linestyle=":", color=FAINT, linewidth=1)
    for name, truth, column in contests:
        precision, recall, _ = precision_recall_curve(truth, column)
        average = -np.diff(recall) @ precision[:-1]
        ax.plot(recall, precision, drawstyle="steps-post", **_style(name, f"AP {average:.3f}"))
    return _finish(ax, "recall", "precision", "lower left")


def _contests(
    y: Any, scores: Any, positive: Any, classes: Any, label: str | None
) -> Iterator[tuple[str | None, Array, Floats]]:
    """For each curve: its name if it is to have one, which items are positive, and their scores."""
    table = read_numbers("scores", scores)
    table = table.reshape(len(table), -1)
    _, found, places = read_labels(y, len(table))
    if not (finite := np.isfinite(table).all(axis=1)).all():
        raise ItemError(int(finite.argmin()), "its score is not a finite number")
    if len(found) < 2:
        raise DataError("y has only one class, and a curve needs items for and against")
    present = found.tolist()
    names = present if classes is None else np.asarray(classes).tolist()
    if positive is None and len(names) == 2:
        positive = names[1]
    if positive is not None and not (positive in present and positive in names):
        raise DataError(f"the positive class {positive!r} is not among {present!s:.200}")
    if table.shape[1] == 1 and positive is not None:
        columns = {positive: table[:, 0]}
    elif table.shape[1] == len(names):
        wanted = present if positive is None else [positive]
        columns = {name: c for name, c in zip(names, table.T, strict=True) if name in wanted}
    else:
        raise DataError(
            f"there are {len(names)} classes, but {table.shape[1]} columns of scores; name the "
            "columns with classes=, or the class that a single one rises towards with positive="
        )
    if not columns:
        raise DataError(f"none of the classes {names!s:.200} occurs in y")
    sizes = dict(zip(present, np.bincount(places), strict=True))
    named = sorted(columns, key=lambda name: -sizes[name])[:_MAX_CURVES]
    for name, column in columns.items():
        words = [label] if label and len(columns) == 1 else [label, name] if label else [name]
        text = ", ".join(literal(word, 40) for word in words) if name in named else None
        yield text, places == present.index(name), column


def _style(name: str | None, measure: str) -> dict[str, Any]:
    if name is None:
        return {"color": FAINT, "alpha": 0.4, "linewidth": 0.6, "zorder": 1}
    return {"label": f"{name}: {measure}"}


def _finish(ax: Axes, x: str, y: str, corner: Any) -> Axes:
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=x, ylabel=y)
    ax.legend(loc=corner, fontsize="small", edgecolor="none")
    open_frame(ax)
    return ax


def validation_curve(
    source: Any,
    /,
    scores: Any = None,
    *,
    label: str | None = None,
    scoring: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The held-out score by value of C: its mean over the folds, and one standard deviation.

    Give a fitted SVCCV (or a GridSearchCV over C), or the values of C followed by `scores` with a
    row for each and a column for each fold. `scoring` names the measure. The best C is ringed.
    To compare kernels, call again with the same `ax`.
    """
    if scores is None:
        Cs, scores = _results(source)
        label = label or str(getattr(getattr(source, "estimator", source), "kernel", "")) or None
        measure = source.scoring or ("accuracy" if hasattr(source, "classes_") else None)
        scoring = scoring or (measure if isinstance(measure, str) else None)
    else:
        Cs = source
    Cs, table = read_numbers("Cs", Cs), read_numbers("scores", scores)
    if Cs.shape != table.shape[:1]:
        raise DataError(f"scores must have a row for each of the {len(Cs)} values of C")
    if (Cs <= 0).any():
        raise DataError(f"values of C must be above 0, but one is {Cs[Cs <= 0][0]:g}")
    order = np.argsort(Cs, kind="stable")
    folds = np.ma.masked_invalid(table.reshape(len(table), -1))
    if folds.count() == 0:
        raise DataError("none of the scores is a finite number")
    mean, spread = folds.mean(axis=1).filled(np.nan), folds.std(axis=1).filled(np.nan)

    ax = axes(ax, _SIZE)
    # The hard margin is drawn a step beyond the rest, as is a learner without a C.
    x = np.where(np.isfinite(Cs), Cs, 10 * Cs[np.isfinite(Cs)].max(initial=0) or 1)
    named: dict[str, Any] = {} if label is None else {"label": literal(label, 56)}
    colour = ax.plot(x[order], mean[order], "o-", markersize=4, **named)[0].get_color()
    low, high = (mean - spread)[order], (mean + spread)[order]
    if len(x) > 1:
        ax.fill_between(x[order], low, high, color=colour, alpha=0.15, linewidth=0)
    else:
        ax.vlines(x, low, high, color=colour)
    best = np.nanargmin(mean) if str(scoring).lower() in _LOSSES else np.nanargmax(mean)
    ax.plot(x[best], mean[best], "o", markersize=11, color=colour, fillstyle="none")
    for i in np.flatnonzero(~np.isfinite(Cs)):
        text = "C = ∞" if Cs[i] > 0 else "no C"
        ax.annotate(text, (x[i], mean[i]), (0, -18), textcoords="offset points", ha="center")
    ax.set(xscale="log", xlabel="C", ylabel=f"held-out {literal(scoring or 'score')}")
    if named:
        ax.legend(fontsize="small", edgecolor="none")
    open_frame(ax)
    return ax


def _results(search: Any) -> tuple[Floats, Floats]:
    results = getattr(search, "cv_results_", None)
    if results is None:
        raise ValueError("give a fitted SVCCV, or the values of C and their scores")
    varied = [key.removeprefix("param_") for key in results if key.startswith("param_")]
    if [name.rpartition("__")[2] for name in varied] != ["C"]:
        raise ValueError(f"the search must vary C alone, but it varies {', '.join(varied)}")
    folds = [key for key in results if key.startswith("split") and key.endswith("_test_score")]
    if not folds:
        raise ValueError("the search has several scorings; give the values of C and one's scores")
    Cs = np.asarray(results[f"param_{varied[0]}"], dtype=np.float64)
    return Cs, np.column_stack([results[key] for key in folds])
