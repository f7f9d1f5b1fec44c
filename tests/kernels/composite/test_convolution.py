import itertools
from collections import Counter
from operator import eq

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

import structk
from structk import SVC
from structk.errors import ItemError
from structk.kernels import (
    RBF,
    Convolution,
    Delta,
    Edges,
    Linear,
    Pairwise,
    Productions,
    Spectrum,
    SubsetTree,
    Windows,
    parse,
)
from structk.kernels.composite import convolution, parts
from tests.kernels.composite.samples import GRAPHS, STRINGS, TREES, convolve, overlap, splits
from tests.kernels.contract import Contract, assert_close, cases

pytestmark = pytest.mark.filterwarnings("ignore:.*no features")
LETTERS = Spectrum(k=1, normalize=False)


def shared(a, b):
    return sum(x == y for x in a for y in b)


def gaussian(a, b):
    return np.exp(-0.3 * np.sum((np.asarray(a) - b) ** 2))


class TestOnSequences(Contract):
    case = cases(
        [
            Convolution(Windows([2, 1]), Delta()),
            Convolution(Windows([5]), [Spectrum(k=2)]),
            Convolution(Windows([2, 1, 3]), [LETTERS, Delta(), Spectrum(k=2)], normalize=False),
            Convolution(splits, [Pairwise(overlap), RBF(0.3)]),
        ],
        STRINGS,
    )


class TestOnTrees(Contract):
    case = cases([Convolution(Productions(), [Delta(), Spectrum(k=1)])], TREES)


class TestOnGraphs(Contract):
    case = cases(
        [
            Convolution(Edges(), Delta()),
            Convolution(Edges(node_label="place", edge_label="label"), [RBF(), Delta(), Linear()]),
        ],
        GRAPHS,
    )


@pytest.mark.parametrize("at_a_time", [3, 256])
@pytest.mark.parametrize(
    ("decompose", "kernels", "functions", "X"),
    [
        (Windows([2, 2]), [Delta(), Delta()], [eq, eq], STRINGS),
        (Windows([4]), [LETTERS], [shared], STRINGS),
        (Windows([2, 1, 2]), [LETTERS, Delta(), LETTERS], [shared, eq, shared], STRINGS),
        (splits, [Pairwise(overlap), RBF(0.3)], [overlap, gaussian], STRINGS),
        (Productions(), [Delta(), LETTERS], [eq, shared], TREES),
        (Edges(node_label="place"), [RBF(0.3), Delta(), Linear()], [gaussian, eq, np.dot], GRAPHS),
    ],
)
def test_equals_the_definition(decompose, kernels, functions, X, at_a_time, monkeypatch):
    monkeypatch.setattr(parts, "_PARTS_AT_A_TIME", at_a_time)
    kernel, expected = Convolution(decompose, kernels), convolve(decompose, functions, X[:7], X[:7])
    norms = np.sqrt(np.outer(expected.diagonal(), expected.diagonal()))
    assert_close(kernel(X[:4], X[4:7]), (expected / np.where(norms, norms, 1))[:4, 4:])
    assert_close(kernel.set_params(normalize=False)(X[:7]), expected)


@pytest.mark.parametrize("sizes", [3, [3], [1, 2], [1, 1, 1]])
def test_equal_windows_make_the_spectrum_kernel(sizes):
    assert_close(Convolution(Windows(sizes), Delta())(STRINGS), Spectrum(k=3)(STRINGS))


def test_a_function_may_yield_bare_or_unhashable_parts():
    words = Convolution(str.split, [Delta()], normalize=False)
    assert_array_equal(words(["a b a", "a c"]), [[5, 2], [2, 2]])
    rows = Convolution(iter, [Linear()], normalize=False)
    assert_array_equal(rows([[[1, 2], [1, 2]], np.eye(2)]), [[20, 6], [6, 2]])


def test_distinct_parts_are_compared_once():
    calls = Counter()

    def counted(a, b):
        calls[a, b] += 1
        return float(a == b)

    Convolution(Windows([2]), [Pairwise(counted)])(STRINGS, n_jobs=1)
    assert len(calls) == 16 * 16
    assert all(count == 1 + (a == b) for (a, b), count in calls.items())


@pytest.mark.parametrize("part", [Delta(), LETTERS])
@pytest.mark.parametrize("sizes", [[3], [2, 1]])
def test_items_without_parts_score_zero(part, sizes):
    kernel = Convolution(Windows(sizes), part)
    with pytest.warns(UserWarning, match="item 0"):
        assert_close(kernel(["A", "ACGT"]), [[0, 0], [0, 1]])
    assert not kernel(["A", ""]).any()
    assert not kernel(["A"], ["ACGT"]).any()
    assert not kernel(["ACGT"], ["A"]).any()
    model = SVC(kernel=kernel).fit(["AAAA", "CCCC"], [0, 1])
    assert model.decision_function(["A"]) == pytest.approx(model.intercept_)


@pytest.mark.parametrize("kernels", [Delta(), [Delta(), Spectrum(k=1)]])
def test_shares_of_the_tuples_add_up(kernels):
    kernel, weights = Convolution(Productions(), kernels), np.arange(-4.0, 6)
    shares = kernel._index(TREES[:10]).attribute(TREES[20], weights)
    assert shares.labels == Productions()(TREES[20])
    assert shares.values.sum() == pytest.approx(kernel(TREES[20:21], TREES[:10])[0] @ weights)


def test_decompositions_by_hand():
    assert list(Windows([1, 1])([7, "b", None])) == [((7,), ("b",)), (("b",), (None,))]
    assert list(Windows(2)(b"abc")) == [("ab",), ("bc",)]
    assert Edges()(nx.path_graph(2)) == [(None, None, None)] * 2
    assert Edges(edge_label="w")(nx.DiGraph([(0, 1, {"w": 5})])) == [(None, 5, None)]
    deep = "(A " * 50_000 + "x" + ")" * 50_000
    assert Counter(Productions()(deep)) == {("A", ("A",)): 49_999, ("A", ("x",)): 1}


@pytest.mark.parametrize(
    ("kernel", "X", "message"),
    [
        (
            Convolution(Windows([2]), [Spectrum(k=1, alphabet="dna")]),
            ["ACGT", "ACGT", "ACE"],
            r"item 2: its part 'CE', under kernels\[0\]: .*'E'",
        ),
        (Convolution(str.split, [SubsetTree()]), ["(a)", "(a) (b) (c"], r"item 1: its part '\(c'"),
        (Convolution(Windows([2]), Delta()), ["ab", None], "item 1: expected a string"),
        (Convolution(Productions(), Delta()), ["(a b)", "(a"], "item 1: "),
        (Convolution(Edges(), Delta()), [GRAPHS[1], "C"], "item 1: expected a networkx graph"),
        (Convolution(Edges(node_label="x"), Delta()), GRAPHS, "item 0: .*'label', 'place'"),
        (Convolution(iter, [Delta(), Delta()]), [[(1, 2)], [(1,)]], r"item 1: .*\(1,\).*has 2"),
        (Convolution(iter, [Delta()]), [[1], [np.nan]], "item 1: .*NaN"),
        (Convolution(iter, [RBF()]), [[1, 2, 3], [np.nan]], "item 1: .*NaN"),
        (Convolution(len, [Delta()]), ["a"], "item 0: decompose must yield tuples"),
        (Convolution(itertools.count, [Delta()]), [0], "item 0: .*more than 1,000 tuples"),
    ],
)
def test_errors_name_the_users_item(kernel, X, message, monkeypatch):
    monkeypatch.setattr(convolution, "MOST_TUPLES", 1000)
    with pytest.raises(ItemError, match=message):
        kernel(X)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Convolution(Edges(), [Delta()])", "makes 3 parts, but kernels has 1"),
        ("Convolution(Delta(), [Delta()])", "decompose must be"),
        ("Convolution(Windows(2), [])", "kernels must be a list"),
        ("Convolution(Windows(2), [2])", "must be a kernel"),
        ("Convolution(Windows([0]), Delta())", "each of sizes"),
        ("Convolution(Windows([]), Delta())", "a size for each part"),
    ],
)
def test_bad_parameters_are_refused(text, message):
    with pytest.raises(ValueError, match=message):
        parse(text)


def test_the_parts_parameters_can_be_searched():
    kernel = Convolution(Windows([3, 1]), [Spectrum(k=1), Delta()])
    assert kernel.get_params()["kernels__0__k"] == 1
    changed = clone(kernel).set_params(kernels__0__k=2, kernels__1=LETTERS, decompose__sizes=[4, 1])
    assert changed == Convolution(Windows([4, 1]), [Spectrum(k=2), LETTERS])
    assert kernel.kernels == [Spectrum(k=1), Delta()]
    with pytest.raises(ValueError, match="no parameter 'kernels__2__k'"):
        kernel.set_params(kernels__2__k=1)


@pytest.mark.parametrize(
    "kernel",
    [Convolution(Windows([1, 2]), [Delta(), LETTERS]), Convolution(splits, [LETTERS, RBF(0.1)])],
)
def test_a_model_equals_one_on_the_matrix_and_survives_saving(kernel, tmp_path):
    y = [text.count("A") % 3 for text in STRINGS]
    K = kernel(STRINGS)
    expected = SVC(kernel="precomputed", tol=1e-9).fit(K, y).decision_function(K)
    structk.save(SVC(kernel=kernel, tol=1e-9).fit(STRINGS, y), tmp_path / "model")
    model = structk.load(tmp_path / "model", functions={"splits": splits})
    assert model.decision_function(STRINGS) == pytest.approx(expected, abs=1e-4)


def test_windows_match_a_string_with_its_letters_as_tokens():
    kernel = Convolution(Windows([3]), [Delta()], normalize=False)
    assert kernel(["ACGT"], [list("ACGT"), [*"ACG", "TT"], ["ACG"] * 3]).tolist() == [[2, 1, 0]]
