"""Data is read as the data that it is compared with was."""

import os
from pathlib import Path

import numpy as np
import pytest

LINEAR = "--kernel 'Linear()'"


@pytest.fixture
def model(run):
    Path("v.csv").write_text("a,b,label\n" + "1.5,0,x\n0,1.5,y\n" * 3)
    run(f"train v.csv -o m -C 1 {LINEAR}")


def predictions(run, text):
    Path("later").write_text(text)
    return [row["prediction"] for row in run("predict m later").rows]


@pytest.mark.usefixtures("model")
def test_columns_are_found_by_heading(run, fails):
    for text in "b,a,label\n0,2,x\n2,0,y\n", "b,a\n0,2\n2,0\n", "2,0\n0,2\n", "2,0,x\n0,2,y\n":
        assert predictions(run, text) == ["x", "y"]
    Path("other.csv").write_text("p,q,label\n0,2,x\n2,0,y\n")
    assert "other.csv lacks the columns 'a', 'b'" in fails("predict m other.csv")
    assert run("predict m other.csv --column q --column p --json").json["accuracy"] == 1
    assert "label=label" in run("info m").fact("Reads with")


@pytest.mark.usefixtures("model")
def test_gram_finds_them_too(run):
    Path("swapped.csv").write_text("b,a\n0,2\n")
    run(f"gram swapped.csv --against v.csv -o K.npy {LINEAR}")
    assert np.load("K.npy").tolist() == [[3, 0] * 3]


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="needs a path for a pipe")
def test_a_pipe_keeps_the_columns(run):
    Path("v.csv").write_text("a,b,label\n" + "1.5,0,x\n0,1.5,y\n" * 3)
    run(f"train v.csv -o m -C 1 {LINEAR} --column b --column a")
    out, into = os.pipe()
    os.write(into, Path("v.csv").read_bytes())
    os.close(into)
    with open(out):
        assert run(f"predict m /dev/fd/{out} --json").json["accuracy"] == 1


def test_without_the_labels_heading_there_are_no_labels(run):
    Path("r.csv").write_text("x1,x2,price\n1,0,5\n0,1,7\n1,1,9\n")
    run(f"train r.csv -o m -C 1 --task regress --label price {LINEAR}")
    assert predictions(run, "x1,x2\n1,0\n0,1\n") == predictions(run, Path("r.csv").read_text())[:2]
    Path("s.csv").write_text("seq,kind\n" + "ACGTACGTAA,x\nTTTTGGGGCC,y\n" * 3)
    run("train s.csv -o m -C 1")
    Path("t.csv").write_text("seq,gc\nACGTACGTAA,0.4\nTTTTGGGGCC,0.6\n")
    result = run("predict m t.csv")
    assert ([row["prediction"] for row in result.rows], result.err) == (["x", "y"], "")


def test_indices_that_count_from_one_are_remembered(run, fails):
    Path("one").write_text("1 1:1\n-1 2:1\n" * 2)
    Path("zero").write_text("1 0:1 1:1\n")
    run(f"train one -o m -C 1 {LINEAR}")
    assert "zero, line 1: index 0" in fails("predict m zero")
    assert "zero, line 1: index 0" in fails("gram zero --against one -o K.npy")


@pytest.mark.usefixtures("model")
def test_a_matrix_of_another_kernel_is_refused(run, fails):
    run(f"gram v.csv -o K.npy {LINEAR}")
    run("train K.npy --kernel precomputed -o m -C 1")
    run("gram v.csv --against v.csv -o T.npy --kernel 'RBF(gamma=1)'")
    assert "T.npy was computed with RBF(" in fails("predict m T.npy")


@pytest.mark.usefixtures("model")
def test_a_wrong_width_names_the_file(fails):
    Path("wide.csv").write_text("1,2,3,x\n4,5,7,y\n")
    assert "wide.csv holds vectors of width 3" in fails("predict m wide.csv")
    assert "wide.csv holds vectors of width 3" in fails("gram wide.csv --against v.csv -o K.npy")
