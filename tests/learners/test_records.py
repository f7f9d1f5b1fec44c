"""What a fitted model keeps of records."""

from collections import OrderedDict

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from structk import SVC, DataError, GramTransformer, ParzenClassifier, PrimalSVC, load, save
from structk.kernels import Delta, Field, Linear, PairSum, Spectrum

FRAME = pd.DataFrame({"text": ["abab", "cdcd", "abba", "dcdc"], "size": [1.0, 5, 2, 4]})
Y = [0, 1, 0, 1]
KERNEL = Field("text", Spectrum(2)) + Field("size", Linear())
SERIES = [row for _, row in FRAME.iterrows()]


def answers(model, X):
    names = "transform", "decision_function", "predict_proba"
    return next(getattr(model, name) for name in names if hasattr(model, name))(X)


@pytest.mark.parametrize("learner", [SVC, PrimalSVC, ParzenClassifier, GramTransformer])
@pytest.mark.parametrize(
    ("kernel", "X"),
    [
        (KERNEL, SERIES),
        (KERNEL, FRAME.assign(when=pd.Timestamp("2020"))),
        (PairSum(KERNEL), list(zip(SERIES, SERIES[2:] + SERIES[:2], strict=True))),
        (Field("inner", KERNEL), [{"inner": {**row, "unused": object()}} for row in SERIES]),
        (Field("inner", KERNEL), [{"inner": row} for row in SERIES]),
        (Field(0, Linear()), [{0: pd.Series([size, 1])} for size in FRAME["size"]]),
    ],
    ids=["series", "unused dates", "pairs", "nested unused", "nested series", "series as vector"],
)
def test_records_of_any_kind_survive_a_file(learner, kernel, X, tmp_path):
    model = learner(kernel).fit(X, Y)
    save(model, tmp_path / "model")
    assert_array_equal(answers(load(tmp_path / "model"), X), answers(model, X))


def test_only_the_fields_that_are_read_are_kept():
    X = FRAME.assign(patient=list("wxyz"))
    assert list(SVC(KERNEL).fit(X, Y).support_vectors_[0]) == ["text", "size"]
    assert list(SVC(KERNEL + Delta()).fit(X, Y).support_vectors_[0]) == list(X.columns)


@pytest.mark.parametrize("missing", [None, pd.NA, np.nan])
def test_a_missing_number_names_its_item_and_field(missing):
    with pytest.raises(DataError, match="item 1: field 'size': it is missing"):
        Field("size", Linear())([{"size": 1}, {"size": missing}])


def test_a_field_for_each_of_many_columns(tmp_path):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 99))).add_prefix("c")
    kernel, y = sum(Field(name, Linear()) for name in X), np.arange(20) % 2
    save(SVC(kernel, tol=1e-9).fit(X, y), tmp_path / "model")
    expected = SVC("linear", tol=1e-9).fit(X, y).decision_function(X)
    assert_allclose(load(tmp_path / "model").decision_function(X), expected, atol=1e-7)


def test_later_changes_to_the_members_of_pairs_leave_the_model_alone():
    def pairs():
        return [(OrderedDict(v=np.array([i, 1.0])), OrderedDict(v=np.ones(2))) for i in range(4)]

    model = SVC(PairSum(Field("v", Linear()))).fit(X := pairs(), [0, 0, 1, 1])
    for first, _ in X:
        first["v"][:] = 0
    assert model.predict(pairs()).tolist() == [0, 0, 1, 1]
