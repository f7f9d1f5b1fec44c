import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

from structk import DataError
from structk.kernels import (
    RBF,
    Delta,
    Field,
    Linear,
    Pairwise,
    Spectrum,
    SubsetTree,
    check_gram,
    kernel_distances,
    nearest_psd,
    normalize_gram,
)
from tests.kernels.composite.samples import TREES, VECTORS
from tests.kernels.contract import assert_close


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
def test_check_gram_tells_rounding_from_faults_at_any_scale(dtype, scale):
    K = VECTORS @ VECTORS.T
    assert check_gram((scale * K).astype(dtype)).is_psd
    report = check_gram((scale * (K - 0.01 * np.eye(60))).astype(dtype))
    assert (report.symmetric, report.is_psd) == (True, False)
    assert report.min_eigenvalue / scale == pytest.approx(-0.01, rel=1e-3)
    report = check_gram((scale * np.array([[1, 0.5], [0.4, 1]])).astype(dtype))
    assert (report.symmetric, report.is_psd) == (False, False)


def test_nearest_psd_meets_the_conditions_of_a_projection():
    K = np.random.default_rng(0).normal(size=(30, 30))
    nearest = nearest_psd(K)
    rest = nearest - (K + K.T) / 2
    assert_array_equal(nearest, nearest.T)
    assert min(np.linalg.eigvalsh(nearest)[0], np.linalg.eigvalsh(rest)[0]) > -1e-12
    assert np.vdot(nearest, rest) == pytest.approx(0, abs=1e-10)
    assert_array_equal(nearest_psd([[2, 1], [1, 2]]), [[2, 1], [1, 2]])
    assert_array_equal(nearest_psd(-np.eye(2)), np.zeros((2, 2)))


def test_normalize_gram_agrees_with_a_normalised_kernel():
    raw, X, Y = SubsetTree(normalize=False), TREES[:20], TREES[20:]
    assert_close(normalize_gram(raw(X)), SubsetTree()(X))
    assert_close(normalize_gram(raw(X, Y), raw.diag(X), raw.diag(Y)), SubsetTree()(X, Y))
    assert_array_equal(normalize_gram([[0, 0], [0, 3e300]]), [[0, 0], [0, 1]])


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        (check_gram, [np.ones((2, 3))], r"square matrix.*\(2, 3\)"),
        (check_gram, [[[1, np.nan], [0, 1]]], r"K\[0, 1\] is nan"),
        (nearest_psd, [[["a"]]], "real numbers"),
        (nearest_psd, [np.empty((0, 0))], "at least one value"),
        (normalize_gram, [np.ones((2, 3))], "both row_diag and column_diag"),
        (normalize_gram, [np.ones((2, 2)), [1, 1]], "both row_diag and column_diag"),
        (normalize_gram, [np.ones((2, 3)), [1, 1], [1, 1]], "column_diag has shape"),
        (normalize_gram, [-np.eye(2)], "entry 0 of the diagonal is negative"),
        (kernel_distances, [Pairwise(lambda a, b: abs(a - b)), [1, 2]], "items 0 and 1 is -2"),
    ],
)
def test_bad_matrices_are_refused(tool, arguments, message):
    with pytest.raises(DataError, match=message):
        tool(*arguments)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
@pytest.mark.parametrize("density", [0.1, 1])
def test_linear_distances_are_euclidean_far_from_the_origin(container, density):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 30)) * (rng.random((40, 30)) < density)
    X[:, 0] += 1e8
    assert_allclose(kernel_distances(Linear(), container(X)), cdist(X, X), atol=1e-9)
    assert_allclose(kernel_distances(Linear(), container(X[:9]), X), cdist(X[:9], X), atol=1e-9)


def test_distances_between_structures():
    kernel = Spectrum(k=1, normalize=False)
    assert_close(kernel_distances(kernel, ["aab"], ["b", "aba", "c"]), [[2, 0, np.sqrt(6)]])
    distances = kernel_distances(SubsetTree(), TREES, list(TREES))
    assert not distances.diagonal().any()
    assert_close(distances**2, 2 - 2 * SubsetTree()(TREES))
    assert kernel_distances(kernel, [], ["a"]).shape == (0, 1)


TIME, NAME = Field("time", Linear()), Field("name", Delta())


@pytest.mark.parametrize(
    ("kernel", "per_second", "per_name"),
    [(TIME, 1, 0), (0.25 * TIME, 0.25, 0), (TIME + NAME, 1, 2), (3 * NAME + (TIME + TIME), 2, 6)],
)
def test_sums_and_multiples_keep_their_distances_far_from_the_origin(kernel, per_second, per_name):
    seconds, names = np.array([0, 10, 20, 30]), np.array(list("aaba"))
    X = [{"time": 1.7e9 + time, "name": name} for time, name in zip(seconds, names, strict=True)]
    squares = per_second * np.subtract.outer(seconds, seconds) ** 2
    squares = squares + per_name * (names[:, None] != names)
    assert_allclose(kernel_distances(kernel, X), np.sqrt(squares))
    assert_allclose(kernel_distances(kernel, X[:2], X), np.sqrt(squares[:2]))
    assert_allclose(RBF(1e-3, base=kernel)(X), np.exp(-1e-3 * squares))
    assert_allclose(RBF(1e-3, base=kernel)(X[2:], X), np.exp(-1e-3 * squares[2:]))
