"""What every kernel must do. A family's test class inherits this and gives a `case` fixture."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone

from structk.errors import UnsupportedError
from structk.kernels import parse
from structk.kernels.gram import fill_matrix


def cases(kernels, items):
    """A `case` fixture: each kernel with the items, of which there should be 50 or more."""

    @pytest.fixture(params=kernels, ids=repr)
    def case(self, request):
        return request.param, items

    return case


def assert_close(actual, expected):
    assert_allclose(actual, expected, rtol=1e-9, atol=1e-11 * np.abs(expected).max())


@pytest.mark.filterwarnings("ignore:.*no features")
class Contract:
    def test_is_symmetric_and_finite(self, case):
        kernel, X = case
        K = kernel(X)
        assert K.dtype == np.float64
        assert np.isfinite(K).all()
        assert_array_equal(K, K.T)
        assert_close(kernel(X, X[:-1]), K[:, :-1])

    def test_is_positive_semi_definite_where_it_says_so(self, case):
        kernel, X = case
        assert isinstance(kernel.is_psd, bool)
        if kernel.is_psd:
            eigenvalues = np.linalg.eigvalsh(kernel(X))
            assert eigenvalues[0] >= -1e-9 * eigenvalues[-1]

    def test_diag_is_each_item_against_itself(self, case):
        kernel, X = case
        assert_close(kernel.diag(X), kernel(X).diagonal())
        alone = [kernel(X[i : i + 1], X[i : i + 1])[0, 0] for i in range(8)]
        assert_close(kernel.diag(X)[:8], alone)

    @pytest.mark.parametrize("cut", [1, 17, -1])
    def test_a_block_does_not_depend_on_the_batch(self, case, cut):
        kernel, X = case
        assert_close(kernel(X[:cut], X[cut:]), kernel(X)[:cut, cut:])

    def test_threads_change_no_bit(self, case):
        kernel, X = case
        assert_array_equal(kernel(X, n_jobs=1), kernel(X, n_jobs=2))
        assert_array_equal(kernel(X, X[:9], n_jobs=1), kernel(X, X[:9], n_jobs=2))

    def test_survives_pickling_cloning_and_printing(self, case):
        kernel, X = case
        unpickled = pickle.loads(pickle.dumps(kernel))
        assert unpickled == kernel == clone(kernel)
        assert_array_equal(unpickled(X), kernel(X))
        if "<" not in repr(kernel):
            assert parse(repr(kernel)) == kernel

    def test_stretches_and_views_of_rows_agree_with_the_matrix(self, case):
        kernel, X = case
        K = kernel(X)
        source = kernel._index(kernel._items(X)).square
        assert_close(fill_matrix(source), K)
        for i, start, stop in [(0, 3, 40), (20, 19, 22), (len(K) - 1, 33, len(K))]:
            assert_array_equal(source.row(i, start, stop), source.row(i)[start:stop])
        rows, columns = [5, 2, 2, 30], [40, 7, 7, 2, 11]
        assert_close(fill_matrix(source.take(rows, columns)), K[np.ix_(rows, columns)])

    def test_a_folded_scorer_gives_the_weighted_sums(self, case):
        kernel, X = case
        weights = np.random.default_rng(0).normal(size=(3, 30)) * (np.arange(30) % 4 > 0)
        scorer = kernel._index(kernel._items(X[:30])).fold(sparse.csr_array(weights))
        scores = fill_matrix(scorer(kernel._items(X[20:])))
        assert_close(scores, kernel(X)[20:, :30] @ weights.T)

    def test_explicit_features_multiply_to_the_kernel_where_it_has_them(self, case):
        kernel, X = case
        index = kernel._index(kernel._items(X[:30]))
        try:
            own = index.features().matrix
        except UnsupportedError:
            return
        queries = index.features(kernel._items(X[20:]))
        assert_close((queries.matrix @ own.T).toarray(), kernel(X)[20:, :30])
        assert_close(queries.diagonal, kernel.diag(X)[20:])
        assert len(index.feature_names(np.arange(own.shape[1]))) == own.shape[1]
