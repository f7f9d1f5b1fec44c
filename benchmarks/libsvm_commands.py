"""svm-train, svm-predict and svm-scale against LIBSVM's, as whole processes from file to file."""

import harness  # isort: skip

import gzip
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

VECTORS = harness.data_folder().resolve() / "vectors"
STRUCTK = str(Path(sys.executable).with_name("structk"))


def unpack(name: str, n_rows: int | None = None) -> None:
    text = gzip.decompress((VECTORS / f"{name}.gz").read_bytes())
    Path(name).write_bytes(b"".join(text.splitlines(keepends=True)[:n_rows]))


def compare(job: str, line: str, agree: Callable[[str, str], bool]) -> float:
    """Times a command line on both sides, checks their output, and returns our time."""

    def run(*words: str) -> str:
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout

    theirs = expected = None
    if shutil.which(line.split()[0]):
        theirs, expected = harness.timed(lambda: run(*line.split()))
    ours, out = harness.timed(lambda: run(STRUCTK, *line.split()))
    assert expected is None or agree(out, expected), f"{job}: the results differ"
    harness.report(job, ours, "LIBSVM", theirs, None)
    return ours


def same_objective(ours: str, theirs: str) -> bool:
    a, b = (sum(map(float, re.findall(r"obj = ([-.\d]+)", out))) for out in (ours, theirs))
    return abs(a / b - 1) < 1e-4


def start() -> None:
    unpack("heart_scale")
    seconds = compare("svm-train heart_scale", "svm-train heart_scale", same_objective)
    harness.remark(
        f"svm-train heart_scale: {'under' if seconds < 0.6 else 'over'} the 0.6 s target"
    )


def a9a() -> None:
    unpack("a9a", 16_000)
    unpack("a9a.t")
    compare("svm-train, 16,000 of a9a", "svm-train -g 0.05 -m 200 a9a", same_objective)
    compare("svm-predict, a9a.t", "svm-predict a9a.t a9a.model out", str.__eq__)
    compare("svm-scale, a9a.t", "svm-scale a9a.t", str.__eq__)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        harness.main(start, a9a)
