"""GraKeL's side of graphs.py, for an interpreter that has GraKeL and need not have structk.

Reads a pickled job from the first path, and writes its times and its matrix to the second.
"""

import harness  # isort: skip

import pickle
import sys
import time
from pathlib import Path

import grakel
import numpy as np


def main(source: str, target: str) -> None:
    name, parameters, graphs, processor_time = pickle.loads(Path(source).read_bytes())
    if processor_time:
        harness._clock = time.process_time
    kernel, parameters = getattr(grakel.kernels, name), {"normalize": True, **parameters}
    seconds, K = harness.timed(lambda: kernel(**parameters).fit_transform(graphs))
    np.savez(target, seconds=seconds, K=K)


if __name__ == "__main__":
    main(*sys.argv[1:])
