import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

from structk import DataError
from structk.kernels import RBF, Linear, Normalized, Polynomial, Sigmoid
from structk.kernels.gram import fill_matrix
from tests.kernels.contract import Contract, assert_close, cases

rng = np.random.default_rng(0)
DENSE = rng.normal(size=(70, 5))
SPARSE = sparse.csr_array(rng.poisson(np.geomspace(2, 0.01, 200), size=(70, 200)) * 1.0)
KERNELS = [
    Linear(),
    Polynomial(2, gamma=0.3, coef0=0.5),
    RBF(0.02),
    RBF(300),
    Sigmoid(0.01, coef0=-0.2),
    Normalized(Linear() + 0.5 * Linear()),
    RBF(0.1) * Linear() + 2 * Polynomial(base=Normalized(Linear())),
]
DEFINITIONS = [
    (Linear(), lambda X, Y: X @ Y.T),
    (Polynomial(5, gamma=0.1, coef0=-1), lambda X, Y: (0.1 * X @ Y.T - 1) ** 5),
    (RBF(0.05), lambda X, Y: np.exp(-0.05 * cdist(X, Y, "sqeuclidean"))),
    (Sigmoid(0.01, coef0=0.01), lambda X, Y: np.tanh(0.01 * X @ Y.T + 0.01)),
]


class TestDense(Contract):
    case = cases(KERNELS, DENSE)


class TestSparse(Contract):
    case = cases(KERNELS, SPARSE)


class TestMappings(Contract):
    case = cases([Linear(), RBF(0.1)], [{f"w{i % 7}": 1.0, f"v{i // 2}": i / 9} for i in range(60)])


@pytest.mark.parametrize(("kernel", "definition"), DEFINITIONS)
@given(
    shape=st.tuples(st.integers(1, 150), st.integers(1, 300), st.integers(1, 70)),
    density=st.sampled_from([0, 0.03, 0.2, 0.5, 1]),
    largest=st.sampled_from([None, 2, 255, 300, 70_000]),
    as_sparse=st.tuples(st.booleans(), st.booleans()),
)
def test_matches_the_definition(kernel, definition, shape, density, largest, as_sparse):
    rng = np.random.default_rng(shape)
    size = shape[0] + shape[1], shape[2]
    values = rng.normal(size=size) if largest is None else rng.integers(0, largest + 1, size)
    values = values * (rng.random(size) < density * 2 * rng.random(shape[2])) * 1.0
    X, Y = values[: shape[0]], values[shape[0] :]
    held = [sparse.csr_matrix(M) if s else M for M, s in zip((X, Y), as_sparse, strict=True)]
    assert_close(kernel(*held), definition(X, Y))


def test_exp_and_tanh_are_accurate_over_their_whole_range():
    x = np.concatenate([np.linspace(0, 26, 5001), np.geomspace(1e-9, 1, 1000)])[:, None]
    assert_allclose(RBF()([[0.0]], x)[0], np.exp(-(x[:, 0] ** 2)), rtol=2e-15)
    assert_allclose(Sigmoid()([[-1.0]], x)[0], np.tanh(-x[:, 0]), rtol=1e-14)
    assert RBF()([[0.0]], [[1e5]])[0, 0] == 0


@pytest.mark.parametrize("padding", [0, 40])
def test_rbf_does_not_cancel_far_from_the_origin(padding):
    X = np.hstack([DENSE + 1e9, np.zeros((70, padding))])
    assert_allclose(RBF(0.3)(X), np.exp(-0.3 * cdist(X, X, "sqeuclidean")), rtol=1e-12)


def test_sparse_queries_may_be_narrower_or_wider():
    Y = sparse.csr_array([[1.0, 2.0]])
    assert_allclose(RBF()(sparse.csr_array([[1.0, 2.0, 3.0]]), Y), np.exp(-9))
    assert_allclose(RBF()(sparse.csr_array([[1.0]]), Y), np.exp(-4))


def test_a_feature_index_of_billions_allocates_nothing_of_that_size():
    X = sparse.csr_array(([2.0, 3.0, 4.0], [5, 2**40, 2**40], [0, 2, 3]), shape=(2, 2**41))
    assert_array_equal(Linear()(X), [[13, 12], [12, 16]])
    assert_array_equal(Linear()(X[:1], X[1:]), [[12]])


def test_repeated_sparse_entries_add_up_and_the_input_is_untouched():
    X = sparse.csr_array(([1.0, 2.0, 5.0], [1, 1, 0], [0, 3]), shape=(1, 20))
    assert Linear()(X)[0, 0] == 34
    assert X.indices.tolist() == [1, 1, 0]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, 2], [3, np.nan]], "item 1: it contains NaN"),
        (sparse.csr_array([[0, 0], [0, 0], [np.inf, 0]]), "item 2: it contains infinity"),
        ([[1, 2], [3]], "item 1: it has 1 values, but item 0 has 2"),
        ([1, 2, 3], "reshape"),
        (["ACGT"], "Spectrum"),
        ([[1j]], "complex"),
        ("ACGT", r"write \[item\]"),
        ([[1e200]], "overflows"),
    ],
)
def test_bad_vectors_are_refused(X, message):
    with pytest.raises(DataError, match=message):
        Linear()(X)


def test_dense_widths_must_agree():
    with pytest.raises(DataError, match=r"3 features, but .* have 2"):
        Linear()([[1, 2, 3]], [[1, 2]])


@pytest.mark.parametrize("width", [1, 16, 48, 49, 300])
@pytest.mark.parametrize(("gamma", "offset"), [(0.01, 0), (1, 0), (0.2, 3), (1e3, 0), (1, 1e4)])
@pytest.mark.parametrize("error", [1e-4, 1e-6, 1e-9])
def test_a_coarse_source_keeps_within_its_error(width, gamma, offset, error):
    X = np.random.default_rng(width).normal(size=(90, width)) / width**0.5 + offset
    for kernel in (RBF(gamma), Linear()):
        source, picked = kernel._index(X).square.within(error), np.arange(5, 80)
        actual = fill_matrix(source.take(picked, picked))
        differences = actual - kernel(X[picked])
        assert np.sqrt(np.mean(differences**2)) < max(error, 1e-15 * actual.max())
        assert_array_equal(source.row(7, 33, 70), source.row(7)[33:70])


def test_columns_in_another_order_and_masked_values_are_refused():
    frame = pd.DataFrame({"a": [1, 2], "b": [3, 4]})
    assert_array_equal(Linear()(frame, frame.copy()), [[10, 14], [14, 20]])
    with pytest.raises(DataError, match="same order"):
        Linear()(frame, frame[["b", "a"]])
    with pytest.raises(DataError, match="item 1: it has a masked value"):
        Linear()(np.ma.masked_equal([[1, 2], [-99, 3]], -99))
