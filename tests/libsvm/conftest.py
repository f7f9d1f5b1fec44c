import shutil
import subprocess
from importlib import import_module
from typing import NamedTuple

import pytest

from tests.libsvm.samples import write_samples


class Ending(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def _in_a_folder_of_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_samples(tmp_path)


@pytest.fixture
def ours(capfd):
    """Runs a line such as "svm-train -q two" in this process, and by default requires success."""

    def run(line, code=0):
        name, *arguments = line.split()
        main = import_module(f"structk.cli.{name.replace('-', '_')}").main
        capfd.readouterr()
        ending = Ending(main(arguments), *capfd.readouterr())
        assert ending.code == code, ending.err
        return ending

    return run


@pytest.fixture
def theirs():
    """The same with LIBSVM's own commands."""
    if not shutil.which("svm-train"):
        pytest.skip("LIBSVM's commands aren't on PATH")

    def run(line, code=0):
        done = subprocess.run(line.split(), capture_output=True, text=True)
        assert done.returncode == code, done.stderr
        return Ending(done.returncode, done.stdout, done.stderr)

    return run
