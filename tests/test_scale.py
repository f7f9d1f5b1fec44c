"""Memory past the Gram matrix. tracemalloc sees numpy's arrays; a subprocess's peak sees all."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from structk import SVC, SVCCV, SVDD, SVR, NuSVC, NuSVR, OneClassSVM, PrimalSVC, RankSVM
from structk.kernels import RBF, Pairwise, Spectrum
from structk.learners import primal

N = 2000
POINTS = np.random.RandomState(0).normal(size=(N, 2))
SIDES = 1.0 * (POINTS[:, 0] > 0)


def peak_of(job):
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.fixture(scope="module", params=[np.float32, np.float64])
def mapped(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("map") / "K.npy"
    RBF(0.5)(POINTS, out=np.lib.format.open_memmap(path, "w+", request.param, (N, N)))
    return np.load(path, mmap_mode="r")


@pytest.mark.parametrize("learner", [SVC, NuSVC, SVR, NuSVR, OneClassSVM, SVDD, SVCCV, RankSVM])
def test_a_memory_map_is_not_copied(mapped, learner):
    model = learner("precomputed", cache_size=1)
    extra = {"groups": np.arange(N) // 4} if learner is RankSVM else {}
    assert peak_of(lambda: model.fit(mapped, SIDES, **extra)) < mapped.nbytes / 4
    if learner is not SVDD:  # which needs the items' own values too
        assert peak_of(lambda: model.predict(mapped)) < mapped.nbytes / 4


def test_a_memory_map_gives_the_model_of_its_kernel(mapped):
    scores = SVC("precomputed", tol=1e-5).fit(mapped, SIDES).decision_function(mapped)
    expected = SVC(RBF(0.5), tol=1e-5).fit(POINTS, SIDES).decision_function(POINTS)
    assert_allclose(scores, expected, atol=1e-3)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_training_stays_within_the_cache_and_the_index():
    # The labels are random, so every row is needed: 144 MB of them, even in float32.
    script = """
import re
import numpy as np
from structk import SVC, SVR
from structk.kernels import Spectrum

def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1000

random = np.random.RandomState(0)
X = ["".join(row) for row in random.choice(list("ACGT"), (6000, 30))]
y, before = random.randint(2, size=6000), peak()
for learner in SVC, SVR:
    model = learner(Spectrum(8), cache_size=10, tol=0.1)
    model.fit(X, y).predict(X)
    assert len(model.support_) > 4000
print(peak() - before)
"""
    assert float(subprocess.check_output([sys.executable, "-c", script])) < 50


def never(x, y):
    raise AssertionError("the kernel was computed")


def test_a_matrix_that_cannot_fit_is_refused_with_its_size_and_every_way_on():
    with pytest.raises(MemoryError) as refusal:
        Pairwise(never)(range(2_000_000))
    ways = "SVC,", "PrimalSVC", "open_memmap", "`structk gram`", "structk.distributed.gram"
    for words in "2,000,000 by 2,000,000", "32,000.0 GB", *ways:
        assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("options", "n_each", "size"), [({}, 3, 3 * 28), ({"n_components": 10}, 10, 10 * 24)]
)
def test_features_that_cannot_fit_are_refused(monkeypatch, options, n_each, size):
    X, y, model = ["abcd", "wxyz"] * 50, [0, 1] * 50, PrimalSVC(Spectrum(2), **options)
    monkeypatch.setattr(primal, "memory_limit", lambda: 100 * size)
    assert model.fit(X, y).score(X, y) == 1
    monkeypatch.setattr(primal, "memory_limit", lambda: 100 * size - 1)
    with pytest.raises(MemoryError, match=f"100 items with {n_each} features each"):
        model.fit(X, y)
