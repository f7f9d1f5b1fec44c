import nltk
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import structk
from structk import SVC, DataError
from structk.kernels import (
    RBF,
    Delta,
    Field,
    Linear,
    Normalized,
    PairSum,
    Pairwise,
    Preference,
    Spectrum,
    SubsetTree,
    parse,
)
from tests.kernels.composite.samples import GRAPHS, PAIRS, RECORDS, STRINGS, TREES, VECTORS, overlap
from tests.kernels.contract import Contract, assert_close, cases

VIEWS = parse('Field("tree", SubsetTree()) * Field("size", RBF(0.1)) + Field("vector", Linear())')


class TestField(Contract):
    case = cases(
        [VIEWS, Field("text", Spectrum()) + Field("bag", Linear()), Field("size", Delta())], RECORDS
    )


class TestPairs(Contract):
    case = cases(
        [
            Preference(SubsetTree()),
            Normalized(Preference(Spectrum())),
            PairSum(Spectrum()),
            PairSum(SubsetTree(), crossed=True),
        ],
        PAIRS,
    )


class TestAnyItems(Contract):
    case = cases([Delta(), Pairwise(overlap)], [text[:3] for text in STRINGS])


def test_fields_are_their_kernels_on_the_columns():
    sizes = [[record["size"]] for record in RECORDS]
    expected = SubsetTree()(TREES) * RBF(0.1)(sizes) + VECTORS @ VECTORS.T
    assert_close(VIEWS(RECORDS), expected)
    assert_close(VIEWS(pd.DataFrame(RECORDS)), expected)


def test_a_field_offers_what_its_base_does():
    weights, texts = np.arange(-30.0, 30), [record["text"] for record in RECORDS]
    field, base = Field("text", Spectrum())._index(RECORDS), Spectrum()._index(texts)
    assert field.top_features(weights, 3) == [
        (f"text: {name}", weight) for name, weight in base.top_features(weights, 3)
    ]
    shares = field.attribute(RECORDS[1], weights)
    assert_array_equal(shares.values, base.attribute(texts[1], weights).values)
    far = [{"x": 1e9}, {"x": 1e9 + 1}]
    assert RBF(base=Field("x", Linear()))(far)[0, 1] == pytest.approx(np.exp(-1))


@pytest.mark.parametrize(
    ("base", "members"),
    [(SubsetTree(), TREES), (RBF(0.2), list(VECTORS)), (VIEWS, RECORDS), (Linear(), [1, 5.0] * 30)],
)
def test_pair_kernels_equal_their_definitions(base, members):
    a, b = np.random.default_rng(1).integers(60, size=(2, 200))
    pairs = [(members[i], members[j]) for i, j in zip(a, b, strict=True)]
    K = base(np.c_[members] if np.isscalar(members[0]) and members is not TREES else members)
    straight, crossed = K[np.ix_(a, a)] + K[np.ix_(b, b)], K[np.ix_(a, b)] + K[np.ix_(b, a)]
    assert_close(Preference(base)(pairs), straight - crossed)
    assert_close(PairSum(base)(pairs), straight)
    assert_close(PairSum(base, crossed=True)(pairs[:9], pairs), (straight + crossed)[:9])


def test_many_distinct_members_in_one_array():
    pairs = np.random.default_rng(2).normal(size=(400, 2, 3))
    differences = pairs[:, 0] - pairs[:, 1]
    assert_close(Preference(Linear())(pairs), differences @ differences.T)
    assert_close(Preference(Linear()).diag(pairs), (differences**2).sum(axis=1))


@pytest.mark.parametrize(
    ("same", "twin", "other"),
    [
        ([1, 2], np.array([1.0, 2.0]), [2, 1]),
        ({"a": [1], "b": 2}, {"b": 2, "a": (1,)}, {"a": [1]}),
        ({1, 2}, frozenset([2, 1]), (1, 2)),
        (nltk.Tree("A", ["b"]), nltk.Tree("A", ["b"]), nltk.Tree("B", ["b"])),
        (GRAPHS[1], GRAPHS[1].copy(), GRAPHS[1].to_directed()),
        (None, None, "None"),
    ],
)
def test_delta_compares_content(same, twin, other):
    assert_array_equal(Delta()([same], [twin, other]), [[1, 0]])


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_the_items_of_a_matrix_are_its_rows(container):
    X = container(np.array([[0, 1], [1, 0], [0, 1]]))
    assert_array_equal(Delta()(X)[0], [1, 0, 1])
    assert_array_equal(Pairwise(lambda a, b: (a @ b.T).sum())(X)[0], [1, 0, 1])


@pytest.mark.parametrize(
    ("kernel", "X", "message"),
    [
        (Field("b", Delta()), [{"b": 1}, {"a": 1}], "item 1: it has no field 'b'; it has 'a'"),
        (Field("b", Delta()), ["b"], "item 0: Field takes a mapping"),
        (Field("b", Delta()), np.eye(2), "not a matrix"),
        (Field("b", SubsetTree()), [{"b": "(a b)"}, {"b": "(a"}], "item 1: field 'b': "),
        (Field("b", RBF()), pd.DataFrame({"b": [1, None]}), "item 1: field 'b': .*NaN"),
        (Preference(SubsetTree()), [PAIRS[0], (PAIRS[0][0], "(a")], "item 1: the second member: "),
        (PairSum(SubsetTree()), [PAIRS[0], ("(a", "(a b)")], "item 1: the first member: "),
        (PairSum(Delta()), [(1, 2), "ab"], "item 1: expected a pair.*not str"),
        (PairSum(Delta()), [nltk.Tree("A", ["b", "c"])], "item 0: expected a pair.*not Tree"),
        (Preference(Delta()), [(1, 2, 3)], "item 0: .*3 members"),
        (Delta(), ["a", ("b", float("nan"))], "item 1: .*NaN"),
        (Pairwise(lambda a, b: a or None), [1, 0], "item 1: the function returned None"),
        (Pairwise(lambda a, b: np.inf if a != b else 1), [1, 2], "returned inf for 2 and 1"),
    ],
)
def test_errors_name_the_users_item(kernel, X, message):
    with pytest.raises(DataError, match=message):
        kernel(X)


def test_a_list_that_holds_itself_is_refused():
    endless = []
    endless.append(endless)
    with pytest.raises(DataError, match="nested more than"):
        Delta()([endless])


@pytest.mark.parametrize(
    ("kernel", "X"),
    [
        (VIEWS, RECORDS),
        (VIEWS, pd.DataFrame(RECORDS)),
        (Preference(SubsetTree()), PAIRS),
        (PairSum(SubsetTree()), PAIRS),
        (Pairwise(overlap) + Delta(), STRINGS),
    ],
)
def test_a_model_equals_one_on_the_matrix_and_survives_saving(kernel, X, tmp_path):
    y, K = np.arange(60) % 3, kernel(X)
    expected = SVC(kernel="precomputed", tol=1e-9).fit(K, y).decision_function(K)
    structk.save(SVC(kernel=kernel, tol=1e-9).fit(X, y), tmp_path / "model")
    model = structk.load(tmp_path / "model", functions={"overlap": overlap})
    assert model.decision_function(X) == pytest.approx(expected, abs=1e-4)
