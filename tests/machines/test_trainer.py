import tracemalloc
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.model_selection import StratifiedKFold

from structk import DataError
from structk._ext.cache import RowCache
from structk._ext.rows import Computed
from structk.kernels import RBF, Polynomial
from structk.machines.multiclass import Scheme, SoftMargin
from structk.machines.selection import held_out_scores
from structk.machines.trainer import Trainer, coefficient_matrix
from structk.solver.workspace import Settings
from tests.learners.oracles import blobs

X, Y = blobs(150, 4)
K = RBF(0.2)(X)


def counting_source(calls):
    def row(i, start, stop):
        calls[i] += 1
        return K[i, start:stop]

    return Computed(row, K.diagonal(), len(K))


def fit(source, settings, scheme, labels=Y):
    trainer = Trainer(source, settings, 10, several=scheme.n_machines > 1)
    results = trainer.run(scheme.jobs(labels, np.ones(len(labels)), SoftMargin([10])))
    return coefficient_matrix([machine for (machine,) in results], len(labels)).toarray()


@pytest.mark.parametrize("multiclass", ["ovo", "ova"])
def test_no_row_is_computed_twice_while_the_cache_has_room(multiclass):
    roomy, tight, scheme = Counter(), Counter(), Scheme(4, multiclass)
    expected = fit(counting_source(roomy), Settings(), scheme)
    assert max(roomy.values()) == 1
    actual = fit(counting_source(tight), Settings(cache_size=0.01, n_threads=2), scheme)
    assert max(tight.values()) > 1
    assert_array_equal(actual, expected)


def test_folds_and_values_of_c_share_rows_and_match_separate_fits():
    calls, Cs, scheme = Counter(), [10, 0.1, 1], Scheme(4)
    folds = list(StratifiedKFold(3).split(X, Y))
    scores = held_out_scores(
        counting_source(calls), Settings(tol=1e-5), scheme, Y, folds, Cs, class_weight="balanced"
    )
    for (train, test), by_C in zip(folds, scores, strict=True):
        for C, ours in zip(Cs, by_C, strict=True):
            theirs = svm.SVC(
                C=C, gamma=0.2, tol=1e-5, class_weight="balanced", decision_function_shape="ovo"
            )
            assert_allclose(
                ours, theirs.fit(X[train], Y[train]).decision_function(X[test]), atol=1e-3
            )
    assert max(calls.values()) == 1


@pytest.mark.parametrize("n_threads", [1, 2, 3])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_a_failing_row_ends_the_fit_with_its_error(n_threads, n_classes):
    def row(i, start, stop):
        if i % 2:
            raise KeyError("from the kernel")
        return K[i, start:stop]

    source = Computed(row, K.diagonal(), len(K))
    with pytest.raises(KeyError, match="from the kernel"):
        fit(source, Settings(n_threads=n_threads), Scheme(n_classes), Y % n_classes)


@pytest.mark.parametrize("width", [6, 60])
def test_threads_that_share_long_rows_change_no_bit(width):
    points, labels = blobs(2500)
    source = RBF(0.02)._index(np.tile(points, width // 6)).square
    one, three = (
        fit(source, Settings(n_threads=n, cache_size=2), Scheme(2), labels) for n in (1, 3)
    )
    assert_array_equal(one, three)


def test_a_row_that_overflows_on_one_thread_while_another_works_is_an_error():
    points = np.random.default_rng(0).normal(size=(20_000, 40))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    source = Polynomial(120, coef0=-2)._index(points).square
    for _ in range(100):
        with pytest.raises(DataError, match="overflows"):
            fit(source, Settings(n_threads=3, tol=1), Scheme(2), np.arange(20_000) % 2)


def test_shrinking_stays_within_the_cache():
    source = RBF(0.2)._index(blobs(3001)[0]).square
    cache = RowCache(source, 2**24, wide=False)
    tracemalloc.start()
    try:
        for size in range(3000, 2990, -1):
            cache.restrict(np.arange(size))
        assert tracemalloc.get_traced_memory()[1] < 2**22
    finally:
        tracemalloc.stop()
