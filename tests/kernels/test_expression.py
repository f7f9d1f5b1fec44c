from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

from structk.kernels import RBF, Linear, Normalized, Polynomial, Product, Scaled, Sum, parse

numbers = st.floats(0, 1e30) | st.integers(0, 9) | st.floats(0, 9).map(np.float64)
kernels = st.recursive(
    st.builds(Linear) | st.builds(Polynomial, st.integers(0, 5), coef0=st.floats(-3, 3)),
    lambda inner: (
        st.builds(Sum, inner, inner)
        | st.builds(Product, inner, inner)
        | st.builds(Scaled, inner, numbers)
        | st.builds(Normalized, inner)
        | st.builds(RBF, numbers, base=inner)
    ),
)


@given(kernels)
def test_any_kernel_is_read_back_from_its_repr(kernel):
    assert parse(repr(kernel)) == kernel


def test_operators_bind_as_in_python():
    a, b = Linear(), RBF(2)
    assert parse(" Linear() + 0.5 * RBF(2) * Linear()\n") == Sum(a, Product(Scaled(b, 0.5), a))
    assert np.float64(2) * a == a * 2 == Scaled(a, 2)
    assert sum([a, b]) == Sum(a, b) != Sum(b, a)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "syntax"),
        ("RBF(", "never closed"),
        ("RBF", r"write RBF\(\)"),
        ("rbf()", "did you mean RBF"),
        ("RBF(sigma=1)", "sigma"),
        ("RBF(gamma=1, gamma=2)", "twice"),
        ("RBF(-1)", "gamma must be"),
        ("RBF(1e999)", "too large"),
        ("Field(..., Linear())", "only kernels"),
        ("-1 * RBF()", "factor must be"),
        ("RBF() + 1", "unsupported"),
        ("RBF() - RBF()", "only kernels"),
        ("3", "isn't a kernel"),
        ("Kernel()", "isn't known"),
        ("'a' * 99999999999", "need a kernel"),
        ("print('x')", "isn't known"),
        ("RBF().get_params()", "only kernels"),
        ("RBF(**{'gamma': 1})", "only kernels"),
        ("Linear()" + " + Linear()" * 500, "nested"),
    ],
)
def test_anything_else_is_a_value_error(text, message):
    with pytest.raises(ValueError, match=message):
        parse(text)


def test_nested_parameters_are_set_on_the_clone_alone():
    kernel = 2 * RBF(1) + Linear()
    other = clone(kernel).set_params(k1__base__gamma=3)
    assert (kernel.get_params()["k1__base__gamma"], other.k1.base.gamma) == (1, 3)
    with pytest.raises(ValueError, match="no parameter 'k3'"):
        kernel.set_params(k3=1)
    with pytest.raises(ValueError, match="gamma must be"):
        other.set_params(k1__base__gamma=-1)([[1]])


def test_a_kernel_may_be_100_deep_however_it_is_made():
    deepest = sum([Polynomial(2, coef0=-1)] * 100)
    assert parse(repr(deepest)) == clone(deepest) == deepest
    assert deepest([[2]]) == 900
    with pytest.raises(ValueError, match="nested 100 deep"):
        deepest + Linear()
    with pytest.raises(ValueError, match="100,000 parts"):
        reduce(lambda kernel, _: kernel + kernel, range(50), Linear())
