"""What a structured problem gives, and the base of those whose decoder is compiled."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np

from structk._ext.oracles import Decoder
from structk.arrays import Floats
from structk.errors import DataError
from structk.kernels.parameters import Parameters

MOST_WEIGHTS = 100_000_000
#: Of a feature or a weight, so that no sum of products overflows.
LARGEST = 1e100


@runtime_checkable
class Problem(Protocol):
    """Any object with these three methods. Output y scores weights . joint_features(x, y)."""

    def joint_features(self, x: Any, y: Any, /) -> Any:
        """A 1-D array or a sparse row, of one length for all x and y."""

    def loss(self, y_true: Any, y: Any, /) -> float:
        """The cost of answering y: 0 for y_true itself, and never negative."""

    def decode(self, x: Any, weights: Floats, y_true: Any = None, /) -> Any:
        """The y of greatest score; given y_true, of greatest score plus loss(y_true, y)."""


class CompiledProblem(Parameters):
    """A problem whose parameters, where they are None, `fitted_to` takes from examples."""

    def fitted_to(self, X: Sequence[Any], y: Sequence[Any]) -> Self:
        """A copy, with the parameters that were left out taken from these examples."""
        raise NotImplementedError

    def joint_features(self, x: Any, y: Any) -> Floats:
        """The features of an input and an output, in the order of the weights."""
        return self._decoder([x], [y]).features(0)

    def loss(self, y_true: Any, y: Any) -> float:
        """The cost of answering y."""
        return self._compare(y_true, y)[0]

    def decode(self, x: Any, weights: Floats, y_true: Any = None) -> Any:
        """The y of greatest score; given y_true, of greatest score plus loss(y_true, y)."""
        decoder = self._decoder([x], None if y_true is None else [y_true])
        return self._output(x, decoder.decode(0, as_weights(weights, decoder.n_weights)))

    @property
    def _n_weights(self) -> int:
        raise NotImplementedError

    def _decoder(self, X: Sequence[Any], y: Sequence[Any] | None) -> Decoder:
        """The examples in compiled form, once they are checked."""
        raise NotImplementedError

    def _output(self, x: Any, codes: list[int]) -> Any:
        raise NotImplementedError

    def _compare(self, y_true: Any, y: Any) -> tuple[int, int]:
        """The loss, and the most that outputs of these sizes could lose."""
        raise NotImplementedError

    def _require_fitted(self) -> None:
        self._check()
        if missing := [name for name in self._names if getattr(self, name) is None]:
            raise ValueError(
                f"this {type(self).__name__} has no {missing[0]} yet; use a fitted model's "
                "problem_, or fitted_to(X, y)"
            )


def check_size(n_weights: int, advice: str) -> int:
    if not 0 < n_weights <= MOST_WEIGHTS:
        raise DataError(
            f"the problem has {n_weights:,} weights, but must have from 1 to {MOST_WEIGHTS:,}; "
            + advice
        )
    return n_weights


def as_weights(weights: Any, n_weights: int) -> Floats:
    array = np.ascontiguousarray(weights, dtype=np.float64)
    if array.shape != (n_weights,):
        raise ValueError(f"weights has shape {array.shape}, but the problem has {n_weights:,}")
    if not (np.abs(array) <= LARGEST).all():
        raise ValueError(f"weights must be finite, and at most {LARGEST:g} in size")
    return array
