"""The graph kernels, from networkx graphs to the normalised float64 matrix, on one thread.

GraKeL runs in the interpreter that GRAKEL_PYTHON names (this one by default), since it may need
an older NumPy. It is given its own input format ready made, and only `fit_transform` is timed.

TUDataset's C++ kernels have no command. `tudataset-gram shortest-path|assignment NAME OUT`, if it
is on PATH, is a driver around them: it reads datasets/NAME/NAME/raw, prints the elapsed and the
processor seconds that the dense matrix took after that, and writes it to OUT as raw float64.
"""

import harness  # isort: skip

import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

import structk
from structk.arrays import Floats
from structk.kernels import (
    NSPDK,
    RBF,
    GraphHopper,
    Kernel,
    RandomWalk,
    ShortestPath,
    VertexHistogram,
    WeisfeilerLehman,
    WeisfeilerLehmanAssignment,
)
from structk.kernels.graphs.attributes import apply_scaling, learn_scaling

#: A peer's seconds and its matrix, or None if it is absent.
Result = tuple[float, Floats] | None


@cache
def load(name: str) -> list[Any]:
    return list(structk.read(harness.data_folder() / "graphs" / f"{name}.zip").X)


def grakel(
    name: str, parameters: dict[str, Any], graphs: list[Any], attribute: str = "label"
) -> Result:
    """GraKeL's time and matrix, or None if it isn't installed."""
    python = os.environ.get("GRAKEL_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import grakel"], capture_output=True).returncode:
        return None
    plain = [
        [
            {node: dict.fromkeys(graph[node], 1.0) for node in graph},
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


def tudataset(kernel: str, name: str) -> Result:
    """TUDataset's time and matrix, which isn't normalised."""
    if not (driver := shutil.which("tudataset-gram")):
        return None
    with tempfile.TemporaryDirectory() as folder:
        raw = Path(folder, "datasets", name, name, "raw")
        raw.mkdir(parents=True)
        with zipfile.ZipFile(harness.data_folder() / "graphs" / f"{name}.zip") as archive:
            for member in archive.namelist():
                if member.endswith(".txt"):
                    (raw / Path(member).name).write_bytes(archive.read(member))
        command = [driver, kernel, name, "K"]
        times = harness.timed(lambda: subprocess.check_output(command, cwd=folder))[1].split()
        K = np.fromfile(Path(folder, "K")).reshape(len(load(name)), -1)
    return float(times["--cpu" in sys.argv]), K


def agree(ours: Floats, theirs: Floats) -> None:
    np.testing.assert_allclose(ours, theirs, rtol=1e-9, atol=1e-11)


def report(
    job: str, kernel: Kernel, graphs: list[Any], peer: str, theirs: Result, target: float | None
) -> Floats:
    seconds, K = harness.timed(lambda: kernel(graphs, n_jobs=1))
    harness.report(job, seconds, peer, None if theirs is None else theirs[0], target)
    return np.asarray(K)


def race(job: str, kernel: Kernel, graphs: list[Any], theirs: Result, target: float | None) -> None:
    """A row against GraKeL, whose matrix must be ours."""
    K = report(job, kernel, graphs, "GraKeL", theirs, target)
    if theirs is not None:
        agree(K, theirs[1])


def in_fresh_process(job: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(job, *arguments).result()


def memory(figure: str) -> int:
    """Bytes held now (VmRSS) or at most (VmHWM). getrusage would count the parent's too."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition(f"{figure}:")[2].split()[0]) * 1024


def peak_of_reading_and_gram() -> int:
    WeisfeilerLehman(5)(load("NCI1"), n_jobs=1)
    return memory("VmHWM")


def weisfeiler_lehman() -> None:
    graphs = load("NCI1")
    theirs = grakel("WeisfeilerLehman", {"n_iter": 5}, graphs)
    race("Weisfeiler-Lehman 5, NCI1", WeisfeilerLehman(5), graphs, theirs, 12)
    if sys.platform == "linux":
        peak = in_fresh_process(peak_of_reading_and_gram) / 1e6
        harness.remark(f"the same, the whole process's peak: {peak:.0f} MB (target: under 500)")


def assignment() -> None:
    graphs, kernel = load("NCI1"), WeisfeilerLehmanAssignment(5)
    theirs = tudataset("assignment", "NCI1")
    report("optimal assignment 5, NCI1", kernel, graphs, "TUDataset", theirs, 25)
    if theirs is not None:
        # TUDataset's numbers for colours can collide, and each collision can only add to a value.
        excess = theirs[1] - WeisfeilerLehmanAssignment(5, normalize=False)(graphs)
        np.testing.assert_equal((excess.min(), np.mean(excess > 0) < 0.1), (0, True))
    theirs = grakel("WeisfeilerLehmanOptimalAssignment", {"n_iter": 5}, graphs[:400])
    race("optimal assignment 5, first 400 of NCI1", kernel, graphs[:400], theirs, 100)


def shortest_path() -> None:
    for name in "NCI1", "PROTEINS":
        job, graphs = f"shortest path, {name}", load(name)
        race(job, ShortestPath(), graphs, grakel("ShortestPath", {}, graphs), 40)
        theirs = tudataset("shortest-path", name)
        report(job, ShortestPath(), graphs, "TUDataset", theirs, 1)
        if theirs is not None:
            # TUDataset also counts pairs without a path, so only connected graphs can agree.
            connected = np.flatnonzero([nx.is_connected(graph) for graph in graphs])
            ours = as_tudataset_counts([graphs[position] for position in connected])
            agree(ours, theirs[1][np.ix_(connected, connected)])


def as_tudataset_counts(graphs: list[Any]) -> Floats:
    """Our matrix, with two paths of 2 hops from each node to itself, and none from label 0."""
    index = ShortestPath(normalize=False)._index(graphs)
    counts = index.features().matrix.toarray()
    names = index.feature_names(np.arange(counts.shape[1]))
    columns = dict(zip(names, counts.T, strict=True))
    for position, graph in enumerate(graphs):
        for node, label in graph.nodes(data="label"):
            if graph[node]:
                name = f"{label} to {label} at distance 2"
                columns.setdefault(name, np.zeros(len(graphs)))[position] += 2
    features = np.array([column for name, column in columns.items() if not name.startswith("0 ")])
    return np.asarray(features.T @ features)


def random_walk() -> None:
    # GraKeL's default solver is timed, as its fastest. Only its slow one gives the right numbers,
    # and that counts all pairs of nodes as walks of no steps.
    graphs, few = load("MUTAG"), load("MUTAG")[:12]
    theirs = grakel("RandomWalkLabeled", {"lamda": 0.01}, graphs)
    report("labelled random walk 0.01, MUTAG", RandomWalk(0.01), graphs, "GraKeL", theirs, 30)
    slow = {"lamda": 0.01, "method_type": "baseline", "normalize": False}
    if exact := grakel("RandomWalkLabeled", slow, few):
        unequal = VertexHistogram(None, normalize=False)(few) - VertexHistogram(normalize=False)(
            few
        )
        agree(RandomWalk(0.01, normalize=False)(few) + unequal, exact[1])


def nspdk() -> None:
    # GraKeL departs from the definition (its values change with the order of the nodes), so the
    # matrices can't be compared. The tests hold ours to the definition.
    graphs = load("NCI1")[:500]
    theirs = grakel("NeighborhoodSubgraphPairwiseDistance", {"r": 3, "d": 4}, graphs)
    report("NSPDK r=3 d=4, first 500 of NCI1", NSPDK(3, distance=4), graphs, "GraKeL", theirs, 30)


def graph_hopper() -> None:
    graphs = load("ENZYMES")[:200]
    graphs = apply_scaling(graphs, *learn_scaling(graphs))
    theirs = grakel("GraphHopper", {}, graphs, "attributes")
    race("GraphHopper, first 200 of ENZYMES", GraphHopper(), graphs, theirs, 10)
    graphs = graphs[:15]
    theirs = grakel("GraphHopper", {"kernel_type": ("gaussian", 0.05)}, graphs, "attributes")
    race("GraphHopper with RBF nodes, first 15", GraphHopper(RBF(0.05)), graphs, theirs, None)


def copies_of_nci1(n_copies: int) -> list[Any]:
    """Each copy has labels of its own, so that the features multiply too."""
    copies = [graph.copy() for _ in range(n_copies) for graph in load("NCI1")]
    for position, graph in enumerate(copies):
        for data in graph.nodes.values():
            data["label"] += 100 * (position // len(load("NCI1")))
    return copies


def random_graph(n_edges: int) -> list[Any]:
    ends = np.random.default_rng(0).integers(n_edges // 5, size=(n_edges, 2))
    return [nx.Graph(pair.tolist() for pair in ends)]


def cost_of_features(make: Callable[[int], list[Any]], size: int) -> str:
    graphs = make(size)
    n_edges, before = sum(graph.number_of_edges() for graph in graphs), memory("VmRSS")
    start = time.process_time()
    WeisfeilerLehman(5)._index(graphs).features()
    seconds, held = time.process_time() - start, memory("VmHWM") - before
    return f"{seconds:.2g} s, or {seconds / n_edges * 1e6:.2g} µs and {held // n_edges} B an edge"


def scaling() -> None:
    jobs = {
        "NCI1": (copies_of_nci1, 1),
        "ten times NCI1": (copies_of_nci1, 10),
        "a graph of 100,000 edges": (random_graph, 10**5),
        "a graph of 1,000,000 edges": (random_graph, 10**6),
    }
    for job, arguments in jobs.items() if sys.platform == "linux" else ():
        cost = in_fresh_process(cost_of_features, *arguments)
        harness.remark(f"Weisfeiler-Lehman 5 features, {job}: {cost}")


if __name__ == "__main__":
    harness.main(
        weisfeiler_lehman, assignment, shortest_path, random_walk, nspdk, graph_hopper, scaling
    )
