"""Times structk and a peer in one run, and prints Markdown rows with the ratio.

Import this before numpy: it holds the numerical libraries to one thread.
"""

import argparse
import gc
import os
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[_variable] = "1"

_clock: Callable[[], float] = time.perf_counter


def data_folder() -> Path:
    if not os.environ.get("STRUCTK_DATA"):
        sys.exit("set STRUCTK_DATA to the folder of data sets")
    return Path(os.environ["STRUCTK_DATA"])


def timed(job: Callable[[], Any], repeats: int = 5, budget: float = 4.0) -> tuple[float, Any]:
    """The job's best time and its result. Either side repeats until `budget` seconds are spent."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < budget:
        result = None
        gc.collect()
        start = _clock()
        result = job()
        times.append(_clock() - start)
    return min(times), result


def report(job: str, ours: float, peer: str, theirs: float | None, target: float | None) -> None:
    """One row. `theirs` is None if the peer is absent."""
    if theirs is None:
        print(f"| {job} | {ours:.3g} | {peer} | not found | | |", flush=True)
        return
    ratio = theirs / ours
    aim = "" if target is None else f"{target:g}" + (" (missed)" if ratio < target else "")
    shown = f"{ratio:.1f}" if ratio >= 2 else f"{ratio:.2f}"
    print(f"| {job} | {ours:.3g} | {peer} | {theirs:.3g} | {shown} | {aim} |", flush=True)


def remark(text: str) -> None:
    """A row for a figure that is no ratio, such as memory or accuracy."""
    print(f"| {text} | | | | | |", flush=True)


def main(*benchmarks: Callable[[], None]) -> None:
    """Runs the benchmarks named on the command line, or all."""
    global _clock
    known = {benchmark.__name__: benchmark for benchmark in benchmarks}
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(known)}")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    if options.cpu:
        _clock = _processor_time
    print("| job | structk, s | peer | peer, s | ratio | target |\n|---|--:|---|--:|--:|--:|")
    for name in options.names or known:
        known[name]()


def _processor_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
