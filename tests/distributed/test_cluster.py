import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from nltk import Tree
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

from structk import SVC, SVR, DataError, PrimalSVC, datasets
from structk.distributed import cluster, decision_function, gram
from structk.gramstore import Store, read_store
from structk.kernels import Pairwise, Spectrum, SubsetTree, WeisfeilerLehman
from tests.distributed.samples import NUMBERS, PRODUCTS, Parcel, Product, dna, notes, wait_until


def jobs_left(client):
    everywhere = [*client.run(lambda dask_worker: list(dask_worker.plugins)).values()]
    everywhere += [list(client.cluster.scheduler.plugins), client.cluster.scheduler.worker_plugins]
    return [name for names in everywhere for name in names if name.startswith("structk")]


@pytest.mark.parametrize(
    ("kernel", "corpus"),
    [(Spectrum(4), "splice"), (SubsetTree(), "questions"), (WeisfeilerLehman(2), "mutag")],
)
def test_the_matrix_equals_the_local_one(client, out, kernel, corpus):
    X = datasets.load(corpus).X[:170]
    K = gram(kernel, X, client=client, out=out)
    assert K.nchunks == 9
    assert_allclose(K[:], kernel(X), rtol=1e-12)
    assert_array_equal(K[:], K[:].T)
    assert jobs_left(client) == []


def test_two_collections_at_a_path_relative_to_the_client(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, Y = dna(150), dna(70, seed=1)
    K = gram(Spectrum(3), X, Y, client=client, out="K.zarr", dtype=np.float32)
    assert K.dtype == np.float32
    assert_allclose(read_store(tmp_path / "K.zarr"), Spectrum(3)(X, Y), rtol=1e-6)


def test_one_triangle_is_computed_and_no_tile_comes_to_the_client(client, out, monkeypatch):
    received, gather = [], client.gather
    monkeypatch.setattr(client, "gather", lambda batch: received.extend(r := gather(batch)) or r)
    monkeypatch.delattr(Store, "write")
    assert_array_equal(
        gram(Pairwise(Product(out.parent)), NUMBERS, client=client, out=out), PRODUCTS
    )
    assert received == [None] * 10
    assert sorted(notes(out.parent / "tiles")) == [str((i, j)) for i in range(4) for j in range(i)]


def test_the_data_goes_to_each_worker_once(client, out):
    parcel = Parcel("GATTACA")
    parcel.log = out.parent / "arrivals"
    gram(Spectrum(3), [parcel, *dna(400)], client=client, out=out)
    arrivals = notes(parcel.log)
    assert 1 <= len(arrivals) == len(set(arrivals)) <= 2


def test_a_tree_too_deep_to_pickle_is_sent(client, out):
    deep = Tree("A", ["a"])
    for _ in range(3000):
        deep = Tree("B", [deep])
    X = [deep, Tree.fromstring("(B (A a))")]
    assert_allclose(gram(SubsetTree(), X, client=client, out=out)[:], SubsetTree()(X), rtol=1e-12)


def test_a_killed_client_leaves_a_store_that_resumes(client, out):
    folder = out.parent
    (folder / "hold").touch()
    script = """
import sys
from pathlib import Path
from structk.distributed import cluster, gram
from structk.kernels import Pairwise
from tests.distributed.samples import NUMBERS, Product
out = Path(sys.argv[2])
gram(Pairwise(Product(out.parent)), NUMBERS, client=cluster.connect(sys.argv[1]), out=out)
"""
    command = [sys.executable, "-c", script, client.scheduler.address, out]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2]) as first:
        try:
            wait_until(lambda: "(3, 1)" in notes(folder / "tiles") and (out / "c/0/1").exists())
        finally:
            first.kill()
    wait_until(lambda: jobs_left(client) == [])
    with pytest.raises(DataError, match="unfinished"):
        read_store(out)
    (folder / "hold").unlink()
    assert_array_equal(gram(Pairwise(Product(folder)), NUMBERS, client=client, out=out), PRODUCTS)
    assert notes(folder / "tiles").count("(1, 0)") == 1


def test_a_worker_that_cannot_find_the_store_says_so(client, out, monkeypatch):
    run = cluster.run
    monkeypatch.setattr(cluster, "run", lambda *given: (shutil.rmtree(out), run(*given)))
    with pytest.raises(FileNotFoundError, match="a file system that all workers share"):
        gram(Spectrum(3), dna(10), client=client, out=out)
    assert jobs_left(client) == []


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("learner", [SVC, PrimalSVC])
def test_scores_equal_the_local_ones(client, learner, n_classes):
    model, X = learner(Spectrum(3)).fit(dna(60), np.arange(60) % n_classes), dna(101, seed=1)
    scores = decision_function(model, X, client=client)
    assert_allclose(scores, model.decision_function(X), rtol=0, atol=1e-12)


def test_a_regressor_scores_a_data_frame(client):
    X = pd.DataFrame(np.random.RandomState(0).normal(size=(50, 2)), columns=["a", "b"])
    model = SVR().fit(X, X["a"])
    assert_allclose(decision_function(model, X, client=client), model.predict(X), atol=1e-12)


def test_scoring_names_a_bad_item_by_its_place_in_the_whole(client):
    model = SVC(Spectrum(3, alphabet="dna"))
    with pytest.raises(NotFittedError):
        decision_function(model, dna(5), client=client)
    model.fit(dna(20), [0, 1] * 10)
    with pytest.raises(DataError, match=r"item 77: .*'E'"):
        decision_function(model, [*dna(77), "ACGTE", *dna(9)], client=client)
    with pytest.raises(DataError, match="no items"):
        decision_function(model, [], client=client)


def test_a_killed_worker_loses_nothing(client, out):
    (out.parent / "die").touch()
    assert_array_equal(
        gram(Pairwise(Product(out.parent)), NUMBERS, client=client, out=out), PRODUCTS
    )
    assert notes(out.parent / "tiles").count("(3, 1)") == 2
    client.wait_for_workers(2)


def test_what_is_no_cluster_is_refused(out):
    with pytest.raises(ValueError, match=r"must be a dask\.distributed\.Client"):
        gram(Spectrum(3), dna(5), client="a name", out=out)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(OSError, match="no Dask scheduler answers"):
            cluster.connect(f"tcp://127.0.0.1:{silent.getsockname()[1]}", timeout=0.2)
