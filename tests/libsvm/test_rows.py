import numpy as np
import pytest
from scipy import sparse

from structk.libsvm.rows import format_rows


@pytest.mark.parametrize("digits", [1, 6, 8, 10])
def test_values_are_written_as_printf_writes_them(digits):
    random, n = np.random.RandomState(0), 20_000
    ties = (random.randint(10**digits, size=n) + 0.5) / 10.0 ** random.randint(15, size=n)
    edges = np.outer(10.0 ** np.arange(-7, 12), [1, 1 - 0.5 / 10**digits, 1 - 0.4 / 10**digits])
    exact = np.r_[ties, edges.ravel(), 0, 5e-324, 1.234567891e308, random.randint(2**31, size=99)]
    spread = random.normal(size=n) * 10.0 ** random.randint(-7, 12, size=n)
    values = np.r_[exact, -np.nextafter(exact, 0), np.nextafter(exact, np.inf), spread]
    indices = np.arange(len(values)) * 20_011
    X = sparse.csr_array((values, indices, [0, 0, len(values)]))
    empty, full = format_rows(["a", "b"], X, digits)
    assert empty == "a \n"
    pairs = [f"{i}:{value:.{digits}g}" for i, value in zip(indices, values, strict=True)]
    assert full.split(" ") == ["b", *pairs, "\n"]
