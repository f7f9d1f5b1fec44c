"""Exit codes, messages, and what a failure leaves behind."""

import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import structk
from tests.modelfile.test_writes import room_for

pytestmark = pytest.mark.usefixtures("dna")
KERNEL = """--kernel 'Spectrum(k=3, alphabet="dna")'"""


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
    assert "m is a model" in fails("predict m m")
    assert "no labels" in fails("predict m a.fa --json")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("trian", "Did you mean 'train'"),
        ("train a=a.fa b=b.fa", "--output"),
        ("train a=a.fa b=b.fa -o m --kernel Spectrum", "Spectrum()"),
        ("train a=a.fa b=b.fa -o m -C 0", "above 0"),
        ("train a=a.fa b=b.fa -o b.fa", "also an input"),
        ("train a=a.fa b=b.fa -o m --class-weight a=0", "two or more classes"),
        ("train a=a.fa b=b.fa -o m --class-weight a=inf", "finite"),
        ("explain m --weights w -o w", "also another output"),
        ("predict m a.fa --json -o -", "must go to a file"),
        ("variants m - -", "only one"),
        ("gram a.fa -o K.txt", ".npy"),
        ("cv a=a.fa b=b.fa --folds 1", "--folds"),
    ],
)
def test_bad_usage(run, line, expected):
    assert expected in run(line, code=2).err


def test_a_closed_pipe_ends_the_process_quietly(run):
    command = [sys.executable, "-m", "structk", "--help"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.parametrize(
    "line",
    [
        "--version",
        "train --help",
        "train a=a.fa b=b.fa -o m -C 1",
        "predict m a.fa",
        "cv a=a.fa b=b.fa -C 1",
        "gram a.fa --check",
        "explain m a.fa",
        "variants m a.fa a.fa",
        "info m",
        "svm-scale v",
        "svm-train v",
    ],
)
def test_a_closed_pipe_on_each_command(run, monkeypatch, line):
    run(f"train a=a.fa b=b.fa -o m -C 1 {KERNEL}")
    Path("v").write_text("1 1:1\n-1 1:3\n")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", pipe)
        patch.setattr("sys.stderr", sys.stderr)  # which typer wraps
        assert run(line, code=141).err == ""


def test_streams_that_are_absent_or_take_only_ascii(run, monkeypatch):
    with open("shown", "w", encoding="ascii") as shown, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", shown)
        run("info été=a.fa")
        patch.setattr("sys.stdout", None)
        run("info a.fa")
        sys.stdout.close()
    assert r"\xe9t\xe9 (30)" in Path("shown").read_text()


def test_spaces_and_accents_in_paths(run):
    Path("mes données").mkdir()
    Path("a.fa").rename("mes données/é a.fa")
    run(f"train 'lié=mes données/é a.fa' b=b.fa -o 'mes données/modèle 1' -C 1 {KERNEL}")
    run("predict 'mes données/modèle 1' a_test.fa -o 'mes données/prédit 1.tsv'")
    assert "score:lié" in Path("mes données/prédit 1.tsv").read_text("utf-8")
    run(f"gram 'lié=mes données/é a.fa' b=b.fa -o 'mes données/K é.npy' {KERNEL}")
    assert run("info 'mes données/K é.npy'").fact("Classes") == "b (30), lié (30)"


@pytest.mark.parametrize(
    ("line", "full"),
    [
        ("train a=a.fa b=b.fa -o m -C 2", "m"),
        ("predict m a.fa b.fa a.fa b.fa -o p.tsv", "p.tsv"),
        ("cv a=a.fa b=b.fa -C 1 --predictions p.tsv", "p.tsv"),
        ("gram a.fa -o K.npy", "K.npy"),
        ("gram a.fa -o K.csv", "K.csv"),
        ("gram long.fa -o K.npy", "K.rows.tsv"),
        ("explain m --weights w a.fa -o p.tsv", "p.tsv"),
        ("predict m a=two.fa b=two.fa -o p.tsv --plot p.svg", "p.svg"),
    ],
)
def test_a_full_disk_changes_none_of_the_files(run, fails, line, full):
    if "--plot" in line:
        pytest.importorskip("structk.plot")
    run(f"train a=a.fa b=b.fa -o m -C 1 {KERNEL}")
    run(f"gram b.fa -o {'K.csv' if 'K.csv' in line else 'K.npy'} {KERNEL}")
    Path("long.fa").write_text(f">{'x' * 3000}\nACGTACGTACGTACGT\n")
    Path("two.fa").write_text(">x\nACGTACGT\n>y\nGATTACAGGC\n")
    with room_for(1200):
        assert fails(line) == f"structk: error: {full}: File too large\n"


def test_a_signal_doesnt_part_a_matrix_from_its_tables(run, monkeypatch):
    run(f"gram b.fa -o K.npy {KERNEL}")
    replace = Path.replace
    monkeypatch.setattr(
        Path, "replace", lambda *a: (replace(*a), signal.raise_signal(signal.SIGTERM))
    )
    run("gram a.fa b.fa -o K.npy --kernel 'Spectrum(k=2)'", code=128 + signal.SIGTERM)
    assert run("info K.npy").fact("Items") == "60 rows of 60 columns"
    assert Path("K.kernel.txt").read_text() == "Spectrum(k=2)\n"


def test_a_table_has_standard_output_to_itself(run):
    result = run(f"cv a=a.fa b=b.fa -C 1 {KERNEL} --predictions -")
    assert len(result.column("fold")) == 60
    assert "AUROC" in result.err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_the_old_file_whole(run, number):
    run("train a=a.fa b=b.fa -o m -C 1")
    Path("p.tsv").write_text("old")
    command = [sys.executable, "-m", "structk", "predict", "m", "-", "-o", "p.tsv"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    hear = partial(
        signal.signal, signal.SIGINT, signal.SIG_DFL
    )  # a background job inherits deafness
    with subprocess.Popen(command, preexec_fn=hear, **pipes) as process:
        process.stdin.write(Path("a.fa").read_bytes() * 1000)  # ends once it is at work
        process.stdin.flush()
        process.send_signal(number)
        process.stdin.close()
        assert process.stderr.read() == b""
    assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)
    assert Path("p.tsv").read_text() == "old"
    assert not list(Path().glob(".p.tsv*"))


def test_predictions_stream(run, monkeypatch):
    run("train a=a.fa b=b.fa -o m -C 1")
    whole = run("predict m a=a_test.fa b=b_test.fa")
    monkeypatch.setattr("structk.cli.inputs._BLOCK", 7)
    assert run("predict m a=a_test.fa b=b_test.fa") == whole
    monkeypatch.setattr("structk.cli.outputs._HELD_BACK", 0)
    Path("bad.fa").write_text(">bad\nACGTACGTACET\n")
    assert run("predict m a_test.fa bad.fa", code=1).rows == whole.rows[:30]


def test_libsvms_commands_are_reached(run):
    Path("v").write_text("1 1:1\n-1 1:3\n")
    assert run("svm-scale v").out.split() == ["1", "1:-1", "-1", "1:1"]
    run("svm-train -q missing", code=1)
