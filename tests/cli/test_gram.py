import gzip
import io
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import structk
from structk.kernels import Spectrum

pytestmark = pytest.mark.usefixtures("dna")
KERNEL = "--kernel 'Spectrum(k=4)'"


@pytest.mark.parametrize("on_disk", [False, True])
def test_the_matrix_and_the_tables_beside_it(run, monkeypatch, on_disk):
    if on_disk:
        monkeypatch.setattr("structk.workflow.gramfile.memory_limit", lambda: 0)
    expected = Spectrum(k=4)(structk.read("a_test.fa").X, structk.read(["b.fa", "a.fa"]).X)
    for name in "K.npy", "K.csv":
        run(f"gram a_test.fa --against b=b.fa --against a=a.fa -o {name} {KERNEL}")
    np.testing.assert_array_equal(np.load("K.npy"), expected)
    np.testing.assert_array_equal(np.loadtxt("K.csv", delimiter=","), expected)
    assert Path("K.rows.tsv").read_text().startswith("id\na_test0\na_test1\n")
    assert Path("K.columns.tsv").read_text().startswith("id\tlabel\nb0\tb\n")
    assert not list(Path().glob(".*"))


def test_libsvm_format(run):
    Path("v").write_text("2 1:1 2:2\n7 2:0.5\n")
    run("gram v -o K.libsvm --kernel 'Linear()'")
    assert Path("K.libsvm").read_text() == "2 0:1 1:5.0 2:1.0\n7 0:2 1:1.0 2:0.25\n"
    run("gram yes=a.fa no=b.fa -o K.libsvm")
    labels = [line.split()[0] for line in Path("K.libsvm").read_text().splitlines()]
    assert labels == ["+1"] * 30 + ["-1"] * 30


@pytest.mark.parametrize("suffix", ["npy", "csv", "libsvm", "zarr"])
def test_the_precomputed_route_gives_the_same_scores(run, suffix):
    if suffix == "zarr":
        pytest.importorskip("zarr")
    run(f"train a=a.fa b=b.fa -o direct {KERNEL} -C 2")
    run(f"gram a=a.fa b=b.fa -o K.{suffix} {KERNEL}")
    run(f"gram a_test.fa --against a=a.fa --against b=b.fa -o T.{suffix} {KERNEL}")
    run(f"train K.{suffix} --kernel precomputed --labels K.rows.tsv -o m -C 2 --positive a")
    expected, result = run("predict direct a_test.fa"), run(f"predict m T.{suffix}")
    np.testing.assert_allclose(result.column("score:a"), expected.column("score:a"), atol=2e-3)
    assert [row["id"] for row in result.rows] == [row["id"] for row in expected.rows]
    assert result.err == ""


def test_a_matrix_from_elsewhere(run, fails):
    np.save("K.npy", np.kron(np.eye(2), np.ones((3, 3))))
    assert "--labels FILE" in fails("train K.npy --kernel precomputed -o m")
    Path("y").write_text("u\nu\nu\nv\nv\n")
    assert "y has 5 labels, but K.npy has 6" in fails(
        "train K.npy --kernel precomputed --labels y -o m"
    )
    Path("y").write_text("u\nu\nu\nv\nv\nv\n")
    run("train K.npy --kernel precomputed --labels y -o m -C 1")
    assert run("predict m K.npy --labels y --json").json["accuracy"] == 1
    np.save("K.npy", np.full((6, 6), np.nan))
    assert "NaN" in fails("train K.npy --kernel precomputed --labels y -o m -C 1")


def test_info_tells_a_matrix_from_its_data_of_the_same_name(run):
    Path("d.libsvm").write_text("1 1:1 2:2\n-1 2:1\n1 1:3\n")
    run("gram d.libsvm -o d.csv")
    assert run("info d.csv").fact("Items") == "3 rows of 3 columns"
    assert run("info d.libsvm").fact("Items") == "3 vectors of 2 features"


def test_matrices_that_dont_fit(run, fails):
    run("gram a=a.fa b=b.fa -o K.npy")
    run("train K.npy --kernel precomputed -o m -C 1")
    run("gram a=a_test.fa --against a.fa -o T.npy")
    assert "each of the 60 training items" in fails("predict m T.npy")
    run("gram a=a_test.fa --against b=b.fa --against a=a.fa -o T.npy")
    assert "in their order" in fails("predict m T.npy")
    assert "30 by 60" in fails("train T.npy --kernel precomputed -o m")
    assert "--kernel precomputed" in fails("train K.npy -o m")
    assert "isn't a matrix" in fails("predict m a.fa")


@pytest.mark.parametrize("files", ["bad.fa --against a.fa", "a.fa --against bad.fa"])
def test_a_bad_item_is_found_on_either_side(fails, files):
    Path("bad.fa").write_text(">good\nACGT\n>bad\nACET\n")
    message = fails(f"gram {files} -o K.npy --kernel \"Spectrum(alphabet='dna')\"")
    assert "bad.fa, line 3" in message


def test_check(run):
    assert run(f"gram a.fa {KERNEL} --check").fact("Positive semi-definite") == "yes"
    np.save("K.npy", np.array([[1.0, 2], [2, 1]]))
    result = run("gram K.npy --kernel precomputed --check")
    assert result.fact("Symmetric") == "yes"
    assert result.fact("Smallest eigenvalue") == "-1"
    assert result.fact("Positive semi-definite") == "no"


def test_a_matrix_too_large_for_the_disk_is_refused(fails, monkeypatch):
    monkeypatch.setattr("structk.workflow.gramfile.memory_limit", lambda: 0)
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=100))
    assert "30 by 30 matrix takes" in fails(f"gram a.fa {KERNEL} -o K.npy")


def test_a_cluster_writes_the_same_matrix(run):
    distributed, zarr = pytest.importorskip("distributed"), pytest.importorskip("zarr")
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, processes=False, **options) as cluster:
        run(f"gram a.fa b.fa -o K.zarr {KERNEL} --scheduler {cluster.scheduler_address}")
    expected = Spectrum(k=4)(structk.read(["a.fa", "b.fa"]).X)
    np.testing.assert_allclose(zarr.open_array("K.zarr")[:], expected, atol=1e-12)
    assert run("info K.zarr").fact("Items") == "60 rows of 60 columns"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#DIV/0!,1\n1,1\n1,1\n", "line 1: could not convert string '#DIV/0!'"),
        ("1,2\n\n3\n", "line 3: the number of columns changed"),
        ("0,1,2\n1,0,0\n0,1,0\n0,0,1\n", "--header or --no-header"),
        ("1 0:1 1:1 2000000000:1\n", "line 1: a precomputed row needs every index"),
        ("1 0:2 1:0 2:1\n1 0:1 1:1 2:0\n", "line 1: the rows must be in the order"),
    ],
)
def test_a_matrix_that_could_be_misread(fails, text, expected):
    Path("K").write_text(text)
    assert expected in fails("gram K --kernel precomputed --check")


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        ("1,0.5\n0.5,1\n", ""),
        ("0,1\n1,0.5\n0.5,1\n", "--header"),
        ("1 0:1 1:1 2:.5\n1 0:2 1:.5 2:1", ""),
    ],
)
def test_a_matrix_on_standard_input(run, monkeypatch, text, flag):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert run(f"gram - --kernel precomputed --check {flag}").fact("Smallest eigenvalue") == "0.5"


@pytest.mark.parametrize(
    "text", ["1,0.5\r\n0.5,1", "1;0,5\r0,5;1\r", "# K\n1 0.5\n\n0.5\t1\n", '"1","0.5",\n,,\n0.5,1,']
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_matrix_as_people_save_it(run, text, encoding):
    Path("K").write_bytes(gzip.compress(text.encode(encoding)))
    assert run("gram K --kernel precomputed --check").fact("Smallest eigenvalue") == "0.5"
