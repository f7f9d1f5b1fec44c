"""Exit codes, messages, and what a failure leaves behind."""

import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

import structk

pytestmark = pytest.mark.usefixtures("dna")


def test_help_imports_nothing_slow():
    code = "import sys, structk.cli; structk.cli.main(['--help']); print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "predict" in words
    assert not {"numpy", "scipy", "sklearn", "rich"} & set(words)


def test_version():
    shown = subprocess.check_output([sys.executable, "-m", "structk", "--version"], text=True)
    assert shown == f"structk {structk.__version__}\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\t(S (A x))\nb\t(S (B y)\n", "bad, line 2"),
        ("a\tACGTACGT\na\tACGTACGA\n", "every item has the class 'a'"),
        ("1 1:1\n-1 1:nan\n", "bad, line 2"),
        (">x\nACGT\n", "CLASS=FILE"),
        ("", "bad"),
    ],
)
@pytest.mark.parametrize("command", ["train bad -o m", "cv bad"])
def test_bad_data(fails, command, text, expected):
    Path("bad").write_text(text)
    Path("m").write_text("the old model")
    assert expected in fails(command)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("train a=a.fa b=missing.fa -o m", "missing.fa"),
        ("train a=a.fa b=b.fa -o nowhere/m", "nowhere/m: its folder doesn't exist"),
        ("train a=a.fa b=b.fa -o .", "is a folder"),
        ("train a=a.fa b=b.fa -o m --positive c", "'c' isn't 'a' or 'b'"),
        ("train a=a.fa b=b.fa -o m --kernel 'SubsetTree()'", "compares trees"),
        ("train corpus:nothing -o m", "splice"),
        ("predict missing a.fa", "missing"),
        ("predict a.fa a.fa", "a.fa"),
    ],
)
def test_other_failures(fails, line, expected):
    assert expected in fails(line)


@pytest.mark.parametrize("output", ["", "-o p.tsv"])
def test_a_late_fault_leaves_no_predictions(run, fails, output):
    run("train a=a.fa b=b.fa -o m -C 1")
    Path("bad.fa").write_text(">good\nACGTACGT\n" * 5000 + ">bad\nACGTACET\n")
    assert "bad.fa, line 10001" in fails(f"predict m a.fa bad.fa {output}")


def test_data_of_another_kind(run, fails):
    run("train a=a.fa b=b.fa -o m -C 1")
    assert "trained on sequences, not trees" in fails("predict m corpus:questions")
    assert "no labels" in fails("predict m a.fa --json")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("trian", "Did you mean 'train'"),
        ("train a=a.fa b=b.fa", "--output"),
        ("train a=a.fa b=b.fa -o m --kernel Spectrum", "Spectrum()"),
        ("train a=a.fa b=b.fa -o m -C 0", "above 0"),
        ("train a=a.fa b=b.fa -o b.fa", "also an input"),
        ("gram a.fa -o K.txt", ".npy"),
        ("cv a=a.fa b=b.fa --folds 1", "--folds"),
    ],
)
def test_bad_usage(run, line, expected):
    assert expected in run(line, code=2).err


def test_a_closed_pipe_ends_quietly(run):
    run("train a=a.fa b=b.fa -o m -C 1")
    command = [sys.executable, "-m", "structk", "predict", "m", "a.fa"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_the_old_file_whole(run, number):
    run("train a=a.fa b=b.fa -o m -C 1")
    Path("p.tsv").write_text("old")
    command = [sys.executable, "-m", "structk", "predict", "m", "-", "-o", "p.tsv"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    hear = partial(signal.signal, number, signal.SIG_DFL)  # a background job inherits deafness
    with subprocess.Popen(command, preexec_fn=hear, **pipes) as process:
        while not list(Path().glob(".p.tsv*")):  # then it waits for its input
            assert process.poll() is None
            time.sleep(0.05)
        time.sleep(0.1)
        process.send_signal(number)
        assert process.stderr.read() == b""
    assert process.returncode == 128 + number
    assert Path("p.tsv").read_text() == "old"
    assert not list(Path().glob(".p.tsv*"))


def test_predictions_stream(run, monkeypatch):
    run("train a=a.fa b=b.fa -o m -C 1")
    whole = run("predict m a=a_test.fa b=b_test.fa")
    monkeypatch.setattr("structk.cli.inputs._BLOCK", 7)
    assert run("predict m a=a_test.fa b=b_test.fa") == whole
    monkeypatch.setattr("structk.cli.sheets._HELD_BACK", 0)
    Path("bad.fa").write_text(">bad\nACGTACGTACET\n")
    assert run("predict m a_test.fa bad.fa", code=1).rows == whole.rows[:30]


def test_libsvms_commands_are_reached(run):
    Path("v").write_text("1 1:1\n-1 1:3\n")
    assert run("svm-scale v").out.split() == ["1", "1:-1", "-1", "1:1"]
    run("svm-train -q missing", code=1)
