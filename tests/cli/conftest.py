import csv
import io
import json
import re
import shlex
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from structk.cli import main


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out), delimiter="\t"))

    def fact(self, name):
        """The value beside a name in a summary."""
        return re.search(rf"^{name}  +(.*)", self.out, re.M)[1]

    def column(self, name):
        return np.array([float(row[name]) for row in self.rows])


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in a scratch folder. It must end with `code`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("structk.progress._only_if_slow", False)  # restored for other tests
    monkeypatch.setattr("structk.progress._SECONDS_BETWEEN_LINES", 1e9)  # however busy the machine

    def run(line, code=0):
        with warnings.catch_warnings(action="default", category=UserWarning):
            result = Result(main(shlex.split(line)), *capsys.readouterr())
        assert result.code == code, result.err
        return result

    return run


@pytest.fixture
def fails(run):
    """Runs a command on bad data, which must print one line and change no file."""

    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    def fails(line):
        before = contents()
        result = run(line, code=1)
        assert result.out == ""
        assert result.err.startswith("structk: error: ")
        assert result.err.count("\n") == 1
        assert contents() == before
        return result.err

    return fails


def random_dna(n, seed, motif="", length=40):
    rng = np.random.default_rng(seed)
    texts = ["".join(rng.choice(list("ACGT"), length)) for _ in range(n)]
    places = rng.integers(0, length - len(motif), n)
    return [t[:i] + motif + t[i + len(motif) :] for t, i in zip(texts, places, strict=True)]


def write_fasta(name, sequences):
    stem = name.removesuffix(".fa")
    Path(name).write_text("".join(f">{stem}{i}\n{s}\n" for i, s in enumerate(sequences)))


@pytest.fixture
def dna(run):
    """a.fa and a_test.fa hold a motif; b.fa and b_test.fa don't."""
    for seed, name in enumerate(["a.fa", "a_test.fa", "b.fa", "b_test.fa"]):
        write_fasta(name, random_dna(30, seed, "GATTACAGGC" if name[0] == "a" else ""))
