import os
import signal
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from structk import DataError
from structk._ext.rows import Computed
from structk.kernels import Linear, Normalized, Sigmoid
from structk.kernels.gram import fill_matrix

X = np.random.default_rng(0).normal(size=(1100, 3))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_fills_new_arrays_given_arrays_and_memory_maps(dtype, tmp_path):
    expected = Linear()(X).astype(dtype)
    assert_allclose(expected, X @ X.T, atol=1e-5)
    assert_array_equal(Linear()(X, dtype=dtype), expected, strict=True)
    on_disk = np.lib.format.open_memmap(tmp_path / "K.npy", "w+", dtype, expected.shape)
    for out in (on_disk, np.empty(expected.shape, dtype, order="F")):
        assert Linear()(X, out=out, n_jobs=2) is out
        assert_array_equal(out, expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"out": np.empty((3, 2))}, r"shape \(3, 2\), but the matrix has shape \(2, 2\)"),
        ({"out": np.broadcast_to(0.0, (2, 2))}, "writable"),
        ({"dtype": int}, "float32 or float64"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        Linear()(X[:2], **options)


def test_a_matrix_that_cannot_fit_is_refused_with_its_size():
    with pytest.raises(MemoryError, match=r"32,000\.0 GB.*SVC.*disk"):
        Linear()(sparse.csr_array((2_000_000, 1)))


def test_values_that_overflow_float32_are_an_error():
    with pytest.raises(DataError, match=r"item 1: .* overflows float32"):
        Linear()([[1], [1e30]], dtype=np.float32)


def test_no_items_give_an_empty_matrix():
    assert Linear()([], X).shape == (0, 1100)
    assert Linear().diag([]).shape == (0,)


def test_items_without_features_score_zero_with_one_warning():
    with pytest.warns(
        UserWarning, match=r"2 items have no features.*item 1, item 0 of Y"
    ) as caught:
        K = (Normalized(Linear()) + Normalized(Linear()))([[2], [0]], [[0], [4]])
    assert_array_equal(K, [[0, 2], [0, 0]])
    assert [warning.filename for warning in caught] == [__file__]


def test_a_negative_self_similarity_cannot_be_normalised():
    with pytest.raises(DataError, match=r"item 1: .* negative"):
        Normalized(Sigmoid(coef0=-2))([[3], [1]])


def test_only_one_triangle_is_computed():
    asked = []

    def row(i, start, stop):
        asked.append(stop - start)
        return np.ones(stop - start)

    fill_matrix(Computed(row, np.ones(100), 100), symmetric=True)
    assert sum(asked) == 100 * 101 // 2


def test_progress_goes_to_standard_error(capsys):
    Linear()(X, progress=True)
    assert capsys.readouterr() == ("", "Gram matrix: 100%\n")


@pytest.mark.parametrize("n_threads", [1, 2])
def test_ctrl_c_stops_every_thread(n_threads):
    asked, before = [], threading.active_count()

    def row(i, start, stop):
        asked.append(i)
        if i == 5:
            os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.01)
        return np.ones(stop - start)

    with pytest.raises(KeyboardInterrupt):
        fill_matrix(Computed(row, np.ones(2000), 10), n_threads=n_threads)
    assert len(asked) < 1000
    assert threading.active_count() == before
