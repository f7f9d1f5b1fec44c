"""Which nodes of a large tree or graph to show."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from structk.arrays import Floats, Integers

_NEIGHBOURHOOD = 20  # nodes


def strongest(values: Floats, edges: Integers, n: int) -> Integers:
    """The places, in order, of at most n nodes: whole neighbourhoods of the largest shares.

    >>> path = np.array([[0, 1], [1, 2], [2, 3], [3, 4]])
    >>> strongest(np.array([0.1, 0, 0, -1, 0]), path, 3).tolist()
    [2, 3, 4]
    """
    if len(values) <= n:
        return np.arange(len(values))
    # Nodes go by rank, so that a sorted row of the matrix has the strongest neighbours first.
    order = np.argsort(-np.abs(values), kind="stable")
    ends, others = np.argsort(order)[np.concatenate([edges, edges[:, ::-1]]).T]
    near = sparse.csr_array((np.ones(len(ends)), (ends, others)), shape=(len(values),) * 2)
    near.sort_indices()
    kept: set[int] = set()
    for centre in range(n):
        if centre in kept or len(kept) == n:
            continue
        full = min(len(kept) + _NEIGHBOURHOOD, n)
        kept.add(centre)
        for node in (queue := [centre]):
            for other in near.indices[near.indptr[node] : near.indptr[node + 1]][:n].tolist():
                if other not in kept and len(kept) < full:
                    kept.add(other)
                    queue.append(other)
    return np.sort(order[list(kept)])


def caption(shown: int, n: int) -> str:
    return f"{shown:,} of {n:,} nodes, around the largest shares" if shown < n else ""
