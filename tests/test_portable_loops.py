"""The loops for processors without AVX2 must pass the same tests."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def run(*arguments):
    environment = {**os.environ, "STRUCTK_SIMD": "portable", "STRUCTK_DATA": ""}
    return subprocess.run(
        [sys.executable, *arguments], cwd=ROOT, env=environment, capture_output=True, text=True
    )


def test_kernels_and_solver_pass_with_the_portable_loops():
    chosen = run("-c", "from structk._ext.strips import instruction_set as s; print(s())")
    assert chosen.stdout == "portable\n"
    result = run("-m", "pytest", "-qx", "tests/kernels", "tests/learners/test_svc.py")
    assert result.returncode == 0, result.stdout[-3000:]
