import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import GridSearchCV

from structk import SVC, SVCCV, plot
from tests.plot.drawn import legend, texts

Y, SCORES = ["no", "no", "yes", "yes"], [0.1, 0.4, 0.35, 0.8]


def test_curves_worked_by_hand(ax):
    assert plot.roc(Y, SCORES, ax=ax) is ax
    assert ax.lines[-1].get_xydata().tolist() == [[0, 0], [0, 0.5], [0.5, 0.5], [0.5, 1], [1, 1]]
    plot.roc(Y, SCORES, positive="no", label="reversed", ax=ax)
    assert legend(ax) == ["yes: AUROC 0.750", "reversed: AUROC 0.250"]
    other = plot.precision_recall(Y, SCORES)
    points = [[1, 1 / 2], [1, 2 / 3], [0.5, 1 / 2], [0.5, 1], [0, 1]]
    assert_allclose(other.lines[-1].get_xydata(), points)
    assert legend(other) == ["yes: AP 0.833"]


@pytest.mark.parametrize(
    ("draw", "name", "measure"),
    [(plot.roc, "AUROC", roc_auc_score), (plot.precision_recall, "AP", average_precision_score)],
)
def test_each_class_that_occurs_meets_the_rest(draw, name, measure, ax):
    random, classes = np.random.default_rng(0), ["c", "absent", "a", "b"]
    y, scores = random.choice(["a", "b", "c"], 90), random.normal(size=(90, 4)).round(1)
    draw(y, scores, classes=classes, ax=ax)
    areas = {c: measure(y == c, scores[:, classes.index(c)]) for c in "cab"}
    assert legend(ax) == [f"{c}: {name} {area:.3f}" for c, area in areas.items()]


def test_two_columns_give_the_positive_class_alone(ax):
    plot.roc(Y, np.column_stack([np.negative(SCORES), SCORES]), ax=ax)
    assert legend(ax) == ["yes: AUROC 0.750"]


def test_of_many_classes_all_are_drawn_and_ten_named(ax):
    plot.roc(np.arange(30), np.eye(30), ax=ax)
    assert (len(ax.lines), len(legend(ax))) == (31, 10)


@pytest.mark.parametrize(
    "search",
    [SVCCV("linear", Cs=[10, 1e-4], cv=3), GridSearchCV(SVC("linear"), {"C": [10, 1e-4]}, cv=3)],
)
def test_a_fitted_search_is_drawn_in_order_of_c(search, ax):
    search.fit([[x] for x in range(12)], [0] * 9 + [1] * 3)
    curve, ring = plot.validation_curve(search, ax=ax).lines
    best, worst = search.cv_results_["mean_test_score"]
    assert_allclose(curve.get_xydata(), [[1e-4, worst], [10, best]])
    assert_allclose(ring.get_xydata(), [[10, best]])
    assert (ax.get_ylabel(), legend(ax)) == ("held-out accuracy", ["linear"])


def test_the_hard_margin_undefined_folds_and_losses(ax):
    plot.validation_curve([np.inf, 1, 10], [[5, 7], [1, np.nan], [2, 4]], scoring="mse", ax=ax)
    assert ax.lines[0].get_xydata().tolist() == [[1, 1], [10, 3], [100, 6]]
    assert ax.lines[1].get_xydata().tolist() == [[1, 1]]
    assert "C = ∞" in texts(ax)
    assert "no C" in texts(plot.validation_curve([None], [[0.5, 0.7]]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot.roc(Y, SCORES[:3]), "each of 3 items"),
        (lambda: plot.roc(Y, Y), "must be numbers"),
        (lambda: plot.roc(Y, [0, 1, np.nan, 2]), "item 2: its score"),
        (lambda: plot.roc(["a"] * 4, SCORES), "only one class"),
        (lambda: plot.roc(list("abca"), SCORES), "positive="),
        (lambda: plot.roc(Y, SCORES, positive="Yes"), "not among"),
        (lambda: plot.validation_curve(SVCCV("linear")), "fitted SVCCV"),
        (lambda: plot.validation_curve([1, 2], [[1, 2]]), "a row for each"),
        (lambda: plot.validation_curve([0], [1]), "above 0"),
        (lambda: plot.validation_curve([1], [np.nan]), "none of the scores"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
