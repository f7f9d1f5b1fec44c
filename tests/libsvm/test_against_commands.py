"""The same text as LIBSVM's own commands give."""

import gzip
import re
from pathlib import Path

import pytest

from structk.io.opener import open_text
from structk.libsvm.model_file import format_model, read_model

FITS = [
    ("-s 0", "two"),
    ("-s 0 -t 1 -b 1", "four"),
    ("-s 1 -t 4", "four.k"),
    ("-s 2 -t 3", "two"),
    ("-s 3 -t 0 -b 1", "real"),
    ("-s 4", "real"),
    ("-b 1", "one"),
]


@pytest.fixture(autouse=True)
def _one_class_alone(_in_a_folder_of_samples):
    for name in ["one", "one.t"]:
        Path(name).write_text("3 1:2\n3 2:1\n")


@pytest.mark.parametrize(("options", "name"), FITS)
def test_a_model_is_written_again_byte_for_byte(options, name, theirs):
    theirs(f"svm-train {options} {name} m")
    with open_text("m") as text:
        again = "".join(format_model(read_model(text)))
    assert again == re.sub(r"(?<=\s)-0(?= )", "0", Path("m").read_text())


@pytest.mark.parametrize(("options", "name"), FITS)
def test_prediction(options, name, ours, theirs):
    ours(f"svm-train {options} {name} m")
    for b in range(1 + ("-b" in options)):
        line = f"svm-predict -b {b} {name}.t m"
        assert ours(f"{line} ours").out == theirs(f"{line} theirs").out
        if name != "real":
            assert Path("ours").read_text() == Path("theirs").read_text()


@pytest.mark.parametrize("options", ["-s 0", "-w1 2", "-s 1", "-s 2", "-s 3", "-s 4", "-v 3 -q"])
def test_the_summary_has_the_same_lines(options, ours, theirs):
    def form(run):
        out = run(f"svm-train {options} two").out
        return re.sub(r"-?[\d.]+", "#", re.sub(r"(?m)^[.*]+\n", "", out))

    assert form(ours) == form(theirs)


@pytest.mark.parametrize(
    "options",
    ["-s 9", "-t 7", "-g -1", "-c 0", "-s 1 -n 2", "-h 3", "-b 2", "-s 3 -p -1", "-e 0", "-m 0"],
)
def test_refusals(options, ours, theirs):
    assert ours(f"svm-train {options} two", 1) == theirs(f"svm-train {options} two", 1)


@pytest.mark.parametrize("options", ["", "-l 0", "-l -3 -u 0.5 -y 0 1"])
def test_scaling(options, ours, theirs):
    Path("train").write_text(Path("real").read_text() + "1 7:3 9:-2\n2\n")
    Path("test").write_text(Path("real.t").read_text() + "9 1:50 8:1 11:4\n")
    line = f"svm-scale {options} -s"
    assert ours(f"{line} ours train").out == theirs(f"{line} theirs train").out
    assert Path("ours").read_text() == Path("theirs").read_text()
    restored = ours("svm-scale -l 0.2 -r theirs test")
    assert restored.out == theirs("svm-scale -l 0.2 -r ours test").out
    assert "no range in theirs: 8, 11" in restored.err


def test_heart_scale(data, ours):
    Path("heart").write_bytes(gzip.decompress((data / "vectors/heart_scale.gz").read_bytes()))
    summary = ours("svm-train heart").out
    assert "obj = -100.877" in summary
    assert "nSV = 132, nBSV = 107\nTotal nSV = 132\n" in summary
    out = ours("svm-predict heart heart.model out").out
    assert out == "Accuracy = 86.6667% (234/270) (classification)\n"


def test_the_practical_guide(data, ours):
    Path("train").write_text(ours(f"svm-scale -s ranges {data}/vectors/svmguide1.gz").out)
    Path("test").write_text(ours(f"svm-scale -r ranges {data}/vectors/svmguide1.t.gz").out)
    ours("svm-train -c 2 -g 2 train")
    assert "96.875% (3875/4000)" in ours("svm-predict test train.model out").out
    accuracy = re.search(r"= (.*)%", ours("svm-train -c 2 -g 2 -v 5 train").out)[1]
    assert 96.4 < float(accuracy) < 97.4
