"""What needs no peer: cases worked by hand, lenient reading and bad input."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest


def test_a_model_worked_by_hand(ours):
    Path("data").mkdir()
    Path("data/d").write_text("-1 1:1\n+1 1:3\n")
    assert "obj = -0.500000, rho = 2.000000" in ours("svm-train -t 0 data/d").out
    assert Path("d.model").read_text() == (
        "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 2\nlabel 1 -1\n"
        "nr_sv 1 1\nSV\n0.5 1:3 \n-0.5 1:1 \n"
    )


def test_blank_lines_comments_and_qids_change_nothing(ours):
    rows = [line.split() for line in Path("two").read_text().splitlines()]
    untidy = [f"{y}\tqid:4 {' '.join(reversed(x))} # a: b\r\n\r\n" for y, *x in rows]
    Path("untidy").write_text("# title\n" + "".join(untidy), encoding="utf-8-sig")
    assert ours("svm-train untidy a") == ours("svm-train two b")
    assert Path("a").read_text() == Path("b").read_text()


def test_scaling_by_hand(ours):
    Path("d").write_text("1 qid:3 0:4 1:2 5:7\n3 qid:3 0:8 5:7 2000000000:3\n2 0:5 1:1 5:7\n")
    assert ours("svm-scale -l 0 -y 0 1 -s r d").out == (
        "0 qid:3 1:1 \n1 qid:3 0:1 2000000000:1 \n0.5 0:0.25 1:0.5 \n"
    )
    assert Path("r").read_text() == "y\n0 1\n1 3\nx\n0 1\n0 4 8\n1 0 2\n2000000000 0 3\n"
    assert "WARNING: the non-zero values grew" in ours("svm-scale two").err


@pytest.mark.parametrize("options", ["-s 0", "-s 1", "-s 2", "-s 3", "-s 4"])
def test_leave_one_out_is_what_single_fits_give(options, ours):
    rows = Path("two").read_text().splitlines(keepends=True)[:20]
    options += " -g 0.3 -n 0.4 -e 1e-7"
    predicted = []
    for i, row in enumerate(rows):
        Path("rest").write_text("".join(rows[:i] + rows[i + 1 :]))
        Path("row").write_text(row)
        ours(f"svm-train {options} rest")
        ours("svm-predict row rest.model out")
        predicted.append(float(Path("out").read_text()))
    Path("all").write_text("".join(rows))
    ending = ours(f"svm-train {options} -v 50 all")
    errors = np.array(predicted) - [float(row.split()[0]) for row in rows]
    expected = 100 * np.mean(errors == 0) if options[3] in "012" else np.mean(errors**2)
    assert float(ending.out.split("= ")[1].split()[0].rstrip("%")) == pytest.approx(expected, 1e-4)
    assert "leaving one out" in ending.err
    assert not Path("all.model").exists()


@pytest.mark.parametrize(
    "text", ["1\n-1\n", "1 2147483647:1\n2 0:1\n3 5:1\n", "1 1:1\n1 1:1\n", "1 1:1\n2 1:1\n2 1:1\n"]
)
@pytest.mark.parametrize("options", ["-s 0", "-s 1", "-s 2", "-s 3 -p 9", "-s 4", "-t 0 -w1 0.5"])
def test_odd_but_valid_data(text, options, ours):
    Path("d").write_text(text)
    for extra in ["-v 2", "-v 2 -b 1", "-b 1", ""]:
        ours(f"svm-train {options} {extra} d")
    ours("svm-predict d d.model out")
    assert np.isfinite(np.loadtxt("out")).sum() == text.count("\n")


@pytest.mark.parametrize(
    ("line", "text", "code", "message"),
    [
        ("svm-train d m", "1 1:1\n\n2 1:nan\n", 1, "Wrong input format at line 3: a value"),
        ("svm-train d m", "1 1:1\n1:2\n", 1, "Wrong input format at line 2: the row has no label"),
        ("svm-train d m", "# nothing\n", 1, "ERROR: d has no rows"),
        ("svm-train d m", "1e12 1:1\n", 1, "Wrong input format at line 1: a class"),
        ("svm-train d m", "\n".join(map(str, range(2001))), 1, "ERROR: there are 2,001 classes"),
        ("svm-train -t 0 d m", "1 1:1e200\n2 1:1\n", 1, "Wrong input format at line 1"),
        ("svm-train -t 4 d m", "1 1:1\n", 1, "Wrong input format at line 1: first column"),
        ("svm-train -t 4 d m", "1 0:1 1:1 2:0\n2 0:2 2:1\n", 1, "Wrong input format at line 2"),
        ("svm-train -s 1 -n .9 d m", "1\n2\n2\n", 1, "ERROR: specified nu is infeasible"),
        ("svm-train -v 2 d", "1 1:1\n", 1, "WARNING"),
        ("svm-train none m", "", 1, "can't open input file none"),
        ("svm-train two none/m", "", 1, "can't save model to file none/m"),
        ("svm-train -z 1 two m", "", 1, "Unknown option: -z"),
        ("svm-train -c ten two m", "", 1, "-c needs a finite number"),
        ("svm-train two -c 10", "", 1, "-c must come before"),
        ("svm-train", "", 1, "the training set file is missing"),
        ("svm-predict two none m", "", 1, "can't open model file none"),
        ("svm-predict two two m", "", 1, "can't open model file two: Wrong input format at line 1"),
        ("svm-predict d two.model m", "1 1:1\n1 1:x\n", 1, "Wrong input format at line 2"),
        ("svm-predict -b 1 two two.model m", "", 1, "Model does not support probabiliy"),
        ("svm-predict two two.model none/m", "", 1, "can't open output file none/m"),
        ("svm-scale -s m d", "a 1:1\n", 255, "Wrong input format at line 1"),
        ("svm-scale -r d two", "x\n-1 1\n1 0\n", 255, "ERROR: d: Wrong input format at line 3"),
        ("svm-scale -l 2 two", "", 1, "inconsistent lower/upper"),
        ("svm-scale -s m -r d two", "", 1, "cannot use -r and -s"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_leaves_the_old_file(line, text, code, message, ours):
    Path("d").write_text(text)
    Path("m").write_text("old")
    ours("svm-train two")
    before = set(Path().iterdir())
    assert ours(line, code).err.startswith(message)
    assert Path("m").read_text() == "old"
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("c_svc", "svdd", "line 1: svm_type must be"),
        ("gamma", "width", "line 3: 'width' is no key"),
        ("nr_class 4", "nr_class 2000000000", "rho has 6 values"),
        ("total_sv ", "total_sv 1", "adds up"),
        ("\nSV\n", "\nSV\n1 1 1 1:1\n", "support vectors, but total_sv"),
        ("\nSV\n", "\nSV\n1 1 1:1\n", "line 10: a support vector must begin with 3"),
        ("\nSV\n", "\nSV\n\n1 1 1 1 1:1\n", "line 11: expected index:value"),
        ("\nSV\n", "\nprobA 1 1 1 1 1 1\nSV\n", "no probB"),
    ],
)
def test_a_damaged_model(old, new, message, ours):
    ours("svm-train four m")
    Path("m").write_text(Path("m").read_text().replace(old, new))
    assert message in ours("svm-predict four m out", 1).err


def test_the_commands_import_nothing_slow():
    script = """
import sys
from structk.cli import svm_predict, svm_scale, svm_train
assert svm_train.main(["--help"]) == 0 and "numpy" not in sys.modules
assert svm_scale.main(["two"]) == svm_train.main(["-b", "1", "two"]) == 0
assert svm_predict.main(["-b", "1", "two", "two.model", "out"]) == 0
assert not {"sklearn", "typer", "nltk", "networkx", "rich", "pandas"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_comments_in_model_and_range_files(ours):
    ours("svm-train -q two m")
    expected = ours("svm-predict two m p").out, ours("svm-scale -s r two").out
    for path in Path("m"), Path("r"):
        path.write_text("# mine\n" + path.read_text().replace("\n", " # a note\n\n"))
    assert (ours("svm-predict two m p").out, ours("svm-scale -r r two").out) == expected
