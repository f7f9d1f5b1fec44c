"""Which nodes of a large tree or graph to show."""

from __future__ import annotations

import numpy as np

from structk.arrays import Floats, Integers


def strongest(values: Floats, edges: Integers, n: int) -> Integers:
    """The places, in order, of n nodes: those with the largest shares, and those around them.

    A node counts for its own share, or for most of what a neighbour counts for.

    >>> path = np.array([[0, 1], [1, 2], [2, 3], [3, 4]])
    >>> strongest(np.array([0.1, 0, 0, -1, 0]), path, 3).tolist()
    [2, 3, 4]
    """
    interest = np.abs(values)
    ends, others = np.concatenate([edges, edges[:, ::-1]]).T
    # A hub passes on less, or its neighbours would crowd out all else.
    passed = 0.8 / np.sqrt(np.maximum(np.bincount(ends, minlength=len(values)) / 4, 1))
    for _ in range(6):
        np.maximum.at(interest, others, (interest * passed)[ends])
    return np.sort(np.argsort(-interest, kind="stable")[:n])


def caption(shown: int, n: int) -> str:
    return f"{shown:,} of {n:,} nodes, around the largest shares" if shown < n else ""
