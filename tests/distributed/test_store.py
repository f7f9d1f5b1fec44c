import json
import shutil
import sys
import tracemalloc
from types import SimpleNamespace

import dask.array
import numpy as np
import pytest
import zarr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from structk import SVC, SVCCV, DataError
from structk.distributed import gram
from structk.gramstore import read_store
from structk.kernels import RBF, Delta, Linear, Pairwise, SmoothedPartialTree, Spectrum
from structk.machines import precomputed
from tests.distributed.samples import NUMBERS, PRODUCTS, Product, dna, notes

X = dna(150)


def contents(folder):
    return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 2), (65, 64), (130, 257)])
@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_any_shape_is_covered(out, shape, kind):
    A, B = (np.random.RandomState(n).normal(size=(n, 3)) for n in shape)
    K = gram(Linear(), kind(A), kind(B), client=None, out=out)
    assert_allclose(K[:], A @ B.T, atol=1e-12)
    assert K.nchunks * np.prod(K.chunks) < 1.1 * K.size


def test_tiles_of_zeros_are_written(out):
    K = gram(Delta(), NUMBERS, client=None, out=out)
    assert_array_equal(K[:], np.eye(200))
    assert K.nchunks_initialized == 16


def test_a_stopped_run_is_unfinished_until_it_is_resumed(out):
    kernel, folder = Pairwise(Product(out.parent)), out.parent
    (folder / "interrupt").touch()
    with pytest.raises(KeyboardInterrupt):
        gram(kernel, NUMBERS, client=None, out=out, n_jobs=1)
    assert np.isnan(zarr.open_array(out)[150:, 50:100]).all()
    with pytest.raises(DataError, match="unfinished"):
        SVC("precomputed").fit(zarr.open_array(out), [0, 1] * 100)
    (folder / "interrupt").unlink()
    (folder / "tiles").unlink()
    assert_array_equal(gram(kernel, NUMBERS, client=None, out=out, n_jobs=2), PRODUCTS)
    assert sorted(notes(folder / "tiles")) == ["(3, 1)", "(3, 2)"]
    before = contents(out)
    gram(kernel, NUMBERS, client=None, out=out)
    assert contents(out) == before


@pytest.mark.parametrize("damage", [lambda p: p.unlink(), lambda p: p.write_bytes(b"12345678")])
def test_a_lost_or_short_chunk_is_noticed_and_mended(out, damage):
    K = gram(Spectrum(3), X, client=None, out=out)[:]
    damage(out / "c/0/2")
    (out / "c/0/2.0123.partial").touch()
    with pytest.raises(DataError, match="again to mend it"):
        read_store(out)
    assert_array_equal(gram(Spectrum(3), X, client=None, out=out), K)
    assert not list(out.rglob("*.partial"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kernel": Spectrum(4)}, "another kernel"),
        ({"kernel": RBF(base=Spectrum(3))}, "another kernel"),
        ({"X": X[::-1]}, "other data"),
        ({"X": [*X[:-1], X[-1] + "A"]}, "other data"),
        ({"X": X[:-1]}, "other data"),
        ({"Y": dna(150, seed=1)}, "other data"),
        ({"dtype": np.float32}, "holds float64"),
    ],
)
def test_a_store_of_another_matrix_is_refused_and_untouched(out, change, message):
    call = {"kernel": Spectrum(3), "X": X, "client": None, "out": out}
    gram(**call)
    before = contents(out)
    with pytest.raises(DataError, match=message):
        gram(**call | change)
    assert contents(out) == before


def test_functions_of_one_name_are_told_apart(out):
    def scaled(factor):
        return Pairwise(lambda x, y: factor * x * y)

    gram(scaled(1), [1, 2], client=None, out=out)
    assert_array_equal(gram(scaled(1), [1, 2], client=None, out=out), [[1, 2], [2, 4]])
    for other in scaled(2), Pairwise(lambda x, y: x + y):
        with pytest.raises(DataError, match="another kernel"):
            gram(other, [1, 2], client=None, out=out)


@pytest.mark.parametrize(
    "make",
    [
        lambda path: path.write_text("mine"),
        lambda path: (path.mkdir(), (path / "notes.txt").write_text("mine")),
        lambda path: (path.mkdir(), (path / "zarr.json").write_text("{")),
        lambda path: zarr.save_array(path, np.eye(150)),
        zarr.create_group,
    ],
)
def test_nothing_else_is_overwritten(out, make):
    make(out)
    before = contents(out.parent)
    with pytest.raises(DataError, match="Zarr array"):
        gram(Spectrum(3), X, client=None, out=out)
    assert contents(out.parent) == before


def test_bad_data_leaves_no_store(out):
    with pytest.raises(DataError, match=r"item 150: .*'E'"):
        gram(Spectrum(3, alphabet="dna"), [*X, "ACGTE"], client=None, out=out)
    with pytest.raises(DataError, match="must return a finite"):  # but only between two items
        gram(Pairwise(lambda x, y: 1 if x == y else None), X, client=None, out=out)
    with pytest.raises(DataError, match="Y has no items"):
        gram(Spectrum(3), X, [], client=None, out=out)
    assert not out.exists()


def test_a_lexicon_is_judged_by_all_the_trees_and_not_by_a_tile(out):
    kernel, trees = SmoothedPartialTree(similarity={("cat", "dog"): 0.5}), ["(N fish)"] * 150
    with pytest.raises(DataError, match="no label of the trees"):
        gram(kernel, trees, client=None, out=out)
    trees += ["(N cat)", "(N dog)"]
    assert_allclose(gram(kernel, trees, client=None, out=out), kernel(trees), rtol=1e-12)


def test_items_without_features_draw_one_warning(out):
    with pytest.warns(UserWarning, match="2 items have no features.*item 0, item 151") as caught:
        gram(Spectrum(3), ["A", *X, "C"], client=None, out=out)
    assert len(caught) == 1


def test_a_full_disk_is_refused_before_any_work(out, monkeypatch):
    K = gram(Spectrum(3), X, client=None, out=out.with_name("earlier.zarr"))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=150 * 150 * 8 - 1))
    with pytest.raises(OSError, match="150 by 150 matrix takes"):
        gram(Spectrum(3), X, client=None, out=out)
    assert not out.exists()
    with pytest.raises(OSError, match="TMPDIR"):
        SVC("precomputed").fit(K, [0, 1] * 75)


def test_the_missing_extra_is_named(out, monkeypatch):
    monkeypatch.setitem(sys.modules, "zarr", None)
    with pytest.raises(ModuleNotFoundError, match="with its dask extra"):
        gram(Spectrum(3), X, client=None, out=out)
    assert not out.exists()


@pytest.mark.parametrize("learner", [SVC, SVCCV])
def test_training_copies_the_store_once_to_a_map(out, monkeypatch, learner):
    copies, copy = [], precomputed.copy_to_map
    monkeypatch.setattr(precomputed, "copy_to_map", lambda K: copies.append(copy(K)) or copies[-1])
    y, test = ["GAT" in x for x in X], dna(20, seed=1)
    model = learner("precomputed").fit(gram(Spectrum(3), X, client=None, out=out), y)
    assert [type(matrix) for matrix in copies] == [np.memmap]
    against = gram(Spectrum(3), test, X, client=None, out=out.with_name("test.zarr"))
    expected = learner("precomputed").fit(Spectrum(3)(X), y).decision_function(Spectrum(3)(test, X))
    assert_allclose(model.decision_function(against), expected, atol=1e-9)


def test_the_copy_never_lies_in_memory(out):
    points = np.random.RandomState(0).normal(size=(4000, 2))
    gram(Linear(), points, client=None, out=out, dtype=np.float32)
    tracemalloc.start()
    K = read_store(out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert K.dtype == np.float32
    assert peak < K.nbytes / 2
    assert_allclose(K[::97], points[::97] @ points.T, atol=1e-5)


def test_chunked_arrays_from_elsewhere_are_read(out):
    zarr.create_array(out, data=PRODUCTS, chunks=(70, 30), zarr_format=2)
    assert_array_equal(read_store(out), PRODUCTS)
    assert_array_equal(precomputed.as_matrix(dask.array.from_array(PRODUCTS, 70)), PRODUCTS)
    with pytest.raises(DataError, match="isn't a matrix"):
        precomputed.as_matrix(zarr.zeros(5))


# Format 1, which must open for ever: Spectrum(1, normalize=False) of ["AAC", "AC"].
KEPT = {
    "zarr_format": 3,
    "node_type": "array",
    "shape": [2, 2],
    "data_type": "float64",
    "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [1, 1]}},
    "chunk_key_encoding": {"name": "default", "configuration": {"separator": "/"}},
    "fill_value": "NaN",
    "codecs": [{"name": "bytes", "configuration": {"endian": "little"}}],
}
RECORD = {
    "format": 1,
    "complete": False,
    "symmetric": True,
    "kernel": "Spectrum(k=1, normalize=False)",
    "digests": {
        "kernel": "7edf8ed4c11c0dee1a966a7e050984a6c56171b2ed52940fafa3e346dbbb190b",
        "rows": "8e30ef5f76f29d03c0731c7dabd6889d73c9a4433779d98d9ed2a8b6f42c14c8",
        "columns": "8e30ef5f76f29d03c0731c7dabd6889d73c9a4433779d98d9ed2a8b6f42c14c8",
    },
}


def write_kept(out, chunks, **record):
    for name, value in chunks.items():
        (out / "c" / name).parent.mkdir(parents=True, exist_ok=True)
        np.array(value, "<f8").tofile(out / "c" / name)
    (out / "zarr.json").write_text(json.dumps(KEPT | {"attributes": {"structk": RECORD | record}}))


def test_format_1_opens(out):
    write_kept(out, {"0/0": 5, "0/1": 3, "1/0": 3, "1/1": 2}, complete=True)
    assert read_store(out).tolist() == [[5, 3], [3, 2]]


def test_format_1_resumes(out):
    write_kept(out, {"0/0": 5, "1/0": 3})
    K = gram(Spectrum(1, normalize=False), ["AAC", "AC"], client=None, out=out)
    assert K[:].tolist() == [[5, 3], [3, 2]]


@pytest.mark.parametrize(
    ("record", "message"), [({"format": 2}, "upgrade structk"), ({"complete": "no"}, "damaged")]
)
def test_a_record_that_is_not_understood_is_refused(out, record, message):
    write_kept(out, {"0/0": 5, "0/1": 3, "1/0": 3, "1/1": 2}, **record)
    with pytest.raises(DataError, match=message):
        read_store(out)
