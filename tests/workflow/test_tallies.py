import tracemalloc

import numpy as np
import pytest
from sklearn import metrics

from structk import rankings
from structk.workflow.tasks import Classification, Ranking, Regression


def in_blocks(task, truth, predicted, scores=None, groups=None):
    tally = task.tally()
    for part in np.array_split(np.arange(len(truth)), 7):
        tally.add(*(None if x is None else x[part] for x in (truth, predicted, scores, groups)))
    return tally.report(task.measures)


def test_classes_with_tied_scores():
    rng, task = np.random.default_rng(0), Classification(["a", "b", "c"], None)
    members = np.eye(3)[rng.integers(3, size=60_000)]
    scores = (members + rng.normal(size=members.shape)).round(1)
    truth, predicted = task.decide(members).predicted, task.decide(scores).predicted
    report = in_blocks(task, truth, predicted, scores)
    truth, predicted = members.argmax(axis=1), scores.argmax(axis=1)
    expected = {
        "accuracy": metrics.accuracy_score(truth, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
        "f1": metrics.f1_score(truth, predicted, average="macro"),
        "auroc": metrics.roc_auc_score(members, scores),
        "average_precision": metrics.average_precision_score(members, scores),
    }
    assert {name: report[name] for name in expected} == pytest.approx(expected, abs=1e-12)


def test_targets_far_from_zero():
    truth, noise = np.random.default_rng(0).normal(size=(2, 1000))
    truth += 1e9
    report = in_blocks(Regression(), truth, predicted := truth + noise / 2)
    assert report["r2"] == pytest.approx(metrics.r2_score(truth, predicted))
    assert report["mae"] == pytest.approx(metrics.mean_absolute_error(truth, predicted))
    assert "r2" not in in_blocks(Regression(), np.full(1000, 0.1), noise)


def test_groups_that_span_blocks():
    rng = np.random.default_rng(0)
    grades, scores, groups = rng.integers(3, size=99), rng.random(99), rng.choice(list("xyz"), 99)
    report = in_blocks(Ranking(), grades, scores, groups=groups)
    assert report["ndcg"] == pytest.approx(rankings.ndcg(grades, scores, groups))


def test_an_item_of_two_classes_costs_only_its_score():
    task = Classification(["a", "b"], "b")
    outcome = task.decide(np.random.default_rng(0).normal(size=10_000))
    truth, tally = outcome.predicted[::-1], task.tally()
    tracemalloc.start()
    try:
        for _ in range(30):
            tally.add(truth, outcome.predicted, outcome.scores, None)
        tally.report(task.measures)
        assert tracemalloc.get_traced_memory()[1] < 9 * tally.n + 2**20
    finally:
        tracemalloc.stop()
