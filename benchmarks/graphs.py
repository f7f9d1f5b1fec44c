"""The graph kernels, from networkx graphs to the normalised float64 matrix, on one thread.

GraKeL runs in the interpreter that GRAKEL_PYTHON names (this one by default), since it may need
an older NumPy. It is given its own input format ready made, and only `fit_transform` is timed.
"""

import harness  # isort: skip

import multiprocessing
import os
import pickle
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import structk
from structk.arrays import Floats
from structk.kernels import Kernel, WeisfeilerLehman


@cache
def load(name: str) -> list[Any]:
    return list(structk.read(harness.data_folder() / "graphs" / f"{name}.zip").X)


def grakel(
    name: str, parameters: dict[str, Any], graphs: list[Any], attribute: str = "label"
) -> tuple[float, Floats] | None:
    """GraKeL's time and matrix, or None if it isn't installed."""
    python = os.environ.get("GRAKEL_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import grakel"], capture_output=True).returncode:
        return None
    plain = [
        [
            {node: list(graph[node]) for node in graph},
            {node: np.asarray(value).tolist() for node, value in graph.nodes(data=attribute)},
            {(node, other): 0 for node in graph for other in graph[node]},
        ]
        for graph in graphs
    ]
    with tempfile.TemporaryDirectory() as folder:
        job, result = Path(folder, "job.pickle"), Path(folder, "result.npz")
        job.write_bytes(pickle.dumps((name, parameters, plain, "--cpu" in sys.argv)))
        subprocess.run(
            [python, Path(__file__).with_name("grakel_side.py"), job, result], check=True
        )
        with np.load(result) as arrays:
            return float(arrays["seconds"]), arrays["K"]


def race(
    job: str,
    kernel: Kernel,
    graphs: list[Any],
    peer: str,
    theirs: tuple[float, Floats] | None,
    target: float,
) -> None:
    seconds, K = harness.timed(lambda: kernel(graphs, n_jobs=1))
    if theirs is not None:
        np.testing.assert_allclose(K, theirs[1], rtol=1e-9, atol=1e-12)
    harness.report(job, seconds, peer, None if theirs is None else theirs[0], target)


def peak_megabytes() -> float:
    """The most memory that this process held, once it has read NCI1 and made its matrix."""
    WeisfeilerLehman(5)(load("NCI1"), n_jobs=1)
    # Unlike getrusage's figure, this one doesn't start from the parent process's.
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def weisfeiler_lehman() -> None:
    graphs = load("NCI1")
    theirs = grakel("WeisfeilerLehman", {"n_iter": 5}, graphs)
    race("Weisfeiler-Lehman 5, NCI1", WeisfeilerLehman(5), graphs, "GraKeL", theirs, 12)
    if sys.platform == "linux":
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            peak = fresh.submit(peak_megabytes).result()
        harness.remark(f"the same, the whole process's peak: {peak:.0f} MB (target: under 500)")


if __name__ == "__main__":
    harness.main(weisfeiler_lehman)
