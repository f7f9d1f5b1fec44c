"""The measures of rankings, against their definitions."""

import math
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, ndcg_score

from structk import DataError, rankings
from structk.rankings import MEASURES, list_pairs, ndcg, number_groups

ROWS = st.lists(
    st.tuples(st.integers(-1, 9), st.integers(0, 4), st.sampled_from("abc")), max_size=25
)


def slow_pairs(y, groups):
    pairs = permutations(range(len(y)), 2)
    return [(i, j) for i, j in pairs if groups[i] == groups[j] and y[i] > y[j]]


def slow_measures(rows):
    def gain(grades):
        return sum((2 ** max(g, 0) - 1) / math.log2(2 + r) for r, g in enumerate(grades[:10]))

    y, scores, groups = ([row[k] for row in rows] for k in range(3))
    found = {name: [] for name in MEASURES}
    found["pairwise_accuracy"] = [scores[i] > scores[j] for i, j in slow_pairs(y, groups)]
    for group in set(groups):
        grades = [g for g, _, own in sorted(rows, key=lambda r: (-r[1], r[0])) if own == group]
        if ranks := [rank for rank, grade in enumerate(grades, 1) if grade > 0]:
            found["ndcg"].append(gain(grades) / gain(sorted(grades, reverse=True)))
            found["map"].append(np.mean([hits / rank for hits, rank in enumerate(ranks, 1)]))
            found["mrr"].append(1 / ranks[0])
    return {name: np.mean(values) if values else math.nan for name, values in found.items()}


@given(ROWS)
def test_measures_and_pairs_follow_their_definitions(rows):
    y, scores, groups = ([row[k] for row in rows] for k in range(3))
    found = {name: measure(y, scores, groups) for name, measure in MEASURES.items()}
    assert found == pytest.approx(slow_measures(rows), nan_ok=True)
    better, worse = list_pairs(np.array(y, dtype=float), number_groups(groups, len(y)))
    assert sorted(zip(better, worse, strict=True)) == slow_pairs(y, groups)


@pytest.mark.parametrize("k", [1, 10, None])
def test_measures_agree_with_scikit_learn(k):
    random = np.random.default_rng(0)
    y, scores = random.integers(0, 4, (6, 30)), random.normal(size=(6, 30))
    flat = y.ravel(), scores.ravel(), np.repeat(np.arange(6), 30)
    assert ndcg(*flat, k=k) == pytest.approx(ndcg_score(2**y - 1, scores, k=k))
    precisions = list(map(average_precision_score, y > 0, scores))
    assert MEASURES["map"](*flat) == pytest.approx(np.mean(precisions))


def test_huge_grades_and_groups():
    assert ndcg([5000, 0], [0, 1], [0, 0]) == pytest.approx(1 / math.log2(3))
    y = np.arange(50_000)  # over a billion pairs, of which 49,999 are out of order
    share = MEASURES["pairwise_accuracy"](y, np.where(y == 0, 10**6, y), np.zeros(len(y)))
    assert share == pytest.approx(1 - 2 / len(y), abs=1e-12)


def test_too_many_pairs_are_refused_at_once(monkeypatch):
    monkeypatch.setattr(rankings, "memory_limit", lambda: 10**9)
    with pytest.raises(MemoryError, match="49,995,000 pairs"):
        list_pairs(np.arange(10_000.0), np.zeros(10_000, dtype=int))


@pytest.mark.parametrize(
    ("y", "scores", "groups", "message"),
    [
        ([1, 0], [1], [0, 0], "2 grades, but 1 scores"),
        ([1, 0], [1, math.nan], [0, 0], "item 1: its score is nan"),
        (["good", "bad"], [1, 0], [0, 0], "grades must be numbers"),
        ([1, 0], [1, 0], [2], "not the groups' sizes"),
        ([1, 0], [1, 0], "ab", "must name each item's group"),
        ([1, 0], [1, 0], None, "must name each item's group"),
        ([1, 0], [1, 0], [[0], [0]], "one name or number for each item"),
        ([1, 0], [1, 0], np.array([0, math.nan]), "item 1: its group is nan"),
        ([1, 0], [1, 0], [0, np.float64("nan")], "item 1: its group is nan"),
        ([1, 0], [1, 0], pd.array(["a", None]), "item 1: its group is"),
    ],
)
def test_bad_input(y, scores, groups, message):
    with pytest.raises(DataError, match=message):
        ndcg(y, scores, groups)
