"""Data, and kernels that leave traces. Workers import this, so it stays light."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

NUMBERS = list(range(200))  # four blocks of 50
PRODUCTS = np.outer(NUMBERS, NUMBERS)


def dna(n, seed=0):
    return ["".join(row) for row in np.random.RandomState(seed).choice(list("ACGT"), (n, 30))]


def note(path, text):
    with Path(path).open("a") as file:
        print(text, file=file)


def notes(path):
    return Path(path).read_text().splitlines() if Path(path).exists() else []


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@dataclass
class Product:
    """x y. It notes each tile off the diagonal, and obeys files in its folder in tile (3, 1)."""

    folder: Path

    def __call__(self, x, y):
        if x != y and x % 50 == y % 50 == 0:
            note(self.folder / "tiles", (x // 50, y // 50))
        if (x, y) == (160, 60):
            if (self.folder / "die").exists():
                (self.folder / "die").unlink()
                os.kill(os.getpid(), signal.SIGKILL)
            if (self.folder / "interrupt").exists():
                raise KeyboardInterrupt
            wait_until(lambda: not (self.folder / "hold").exists())
        return x * y


class Parcel(str):
    """A sequence that notes each process in which it is unpickled."""

    def __reduce__(self):
        return _arrive, (str(self), self.log)


def _arrive(text, log):
    note(log, os.getpid())
    return text
