"""A fitted model's scores, a block of items at a time on a cluster."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from structk.arrays import Floats
from structk.errors import UnsupportedError
from structk.items import BLOCK, as_items, count_items, numbered_from
from structk.progress import track

_BLOCKS_A_THREAD = 8


def decision_function(model: Any, X: Any, *, client: Any, progress: bool = False) -> Floats:
    """`model.decision_function(X)`, computed on a Dask cluster.

    The model goes to each worker once, and each item to one worker.

    Parameters
    ----------
    model : fitted estimator
        Of a regressor or a ranker, the scores are those of `predict`.
    X : collection of items
    client : dask.distributed.Client
    progress : bool
        Whether to show progress on standard error.
    """
    from structk.distributed import cluster

    score, n_threads = _scorer(model), max(1, cluster.count_threads(client))
    is_frame = hasattr(X, "columns") and hasattr(X, "iloc")  # whose names the model checks
    items = X.iloc if is_frame else as_items(X)
    if (n := count_items(X if is_frame else items)) == 0:
        return score(X)
    size = min(BLOCK, -(-n // (_BLOCKS_A_THREAD * n_threads)))
    blocks = ((first, items[first : first + size]) for first in range(0, n, size))
    parts: dict[int, Floats] = {}
    with track("Predicting", n, progress) as done:

        def take(number: int, scores: Floats) -> None:
            parts[number] = scores
            done.advance(len(scores))

        cluster.run(client, partial(_score_block, model), blocks, take)
    return np.concatenate([parts[number] for number in range(len(parts))])


def _scorer(model: Any) -> Callable[[Any], Floats]:
    from sklearn.utils.validation import check_is_fitted

    check_is_fitted(model)
    name = "decision_function" if hasattr(model, "decision_function") else "predict"
    if not hasattr(model, name) or (name == "predict" and hasattr(model, "classes_")):
        raise UnsupportedError(f"a {type(model).__name__} has no decision_function")
    score: Callable[[Any], Floats] = getattr(model, name)
    return score


def _score_block(model: Any, block: tuple[int, Any]) -> Floats:
    with numbered_from(block[0]):
        return _scorer(model)(block[1])
