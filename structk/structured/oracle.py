"""A user's own problem as the solver's oracle, with its answers checked."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from structk._ext.oracles import Called, Oracle
from structk.arrays import Floats, Integers
from structk.errors import ItemError
from structk.structured.problem import LARGEST, CompiledProblem, Problem, check_size


def is_compiled(problem: Any) -> bool:
    """Whether the compiled decoder stands for the problem. A user's subclass may differ from it."""
    return isinstance(problem, CompiledProblem) and type(problem).__module__.startswith("structk.")


def oracle_for(problem: Any, X: Sequence[Any], y: Sequence[Any]) -> Oracle:
    if is_compiled(problem):
        decoder: Oracle = problem._decoder(X, y)
        return decoder
    width = check_size(_features(problem, X[0], y[0], 0)[0], "see to joint_features")

    def features(i: int, output: Any) -> tuple[Integers, Floats]:
        length, indices, values = _features(problem, X[i], output, i)
        if length != width:
            raise ItemError(i, f"joint_features gave {length} values for it, but {width} at first")
        return indices, values

    truth = [features(i, output) for i, output in enumerate(y)]
    for i, output in enumerate(y):
        if (own := checked_loss(problem, output, output, i)) != 0:
            raise ItemError(i, f"the loss of its true output must be 0, but is {own:g}")

    def violate(i: int, weights: Floats) -> tuple[float, Integers, Floats]:
        output = problem.decode(X[i], weights, y[i])
        (true_indices, true_values), (indices, values) = truth[i], features(i, output)
        difference = np.concatenate([true_indices, indices]), np.concatenate([true_values, -values])
        return checked_loss(problem, y[i], output, i), *difference

    return Called(violate, len(X), width)


def checked_loss(problem: Problem, y_true: Any, y: Any, position: int) -> float:
    loss: Any = problem.loss(y_true, y)
    if not (isinstance(loss, Real | np.bool_) and 0 <= float(loss) <= LARGEST):
        raise ItemError(position, f"loss gave {loss!r:.60}; it must be a finite number, 0 or more")
    return float(loss)


def _features(problem: Problem, x: Any, y: Any, position: int) -> tuple[int, Integers, Floats]:
    """The length of the joint features, and those that aren't 0."""
    given = problem.joint_features(x, y)
    try:
        vector: Any = given.tocoo() if sparse.issparse(given) else np.asarray(given)
    except ValueError:
        vector = np.array(None)
    if vector.dtype.kind not in "biuf" or vector.shape[:-1] not in ((), (1,)) or not vector.shape:
        raise ItemError(
            position, f"joint_features must give a 1-D array or a sparse row, not {given!r:.60}"
        )
    if sparse.issparse(vector):
        indices, values = vector.col, vector.data.astype(np.float64)
    else:
        indices = np.flatnonzero(vector)
        values = vector.ravel()[indices].astype(np.float64)
    if not (np.abs(values) <= LARGEST).all():
        raise ItemError(position, f"joint_features gave NaN, or a value beyond {LARGEST:g}")
    return vector.shape[-1], indices, values
