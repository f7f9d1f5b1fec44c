"""Reading a fitted state that came from a file, and so can't be trusted."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from structk.arrays import Array


def entry_in(state: Mapping[str, Any], name: str, kind: Any) -> Any:
    if not isinstance(state, Mapping) or name not in state or not isinstance(state[name], kind):
        raise ValueError(f"its {name} is missing, or of the wrong type")
    if isinstance(state[name], float) and not np.isfinite(state[name]):
        raise ValueError(f"its {name} isn't finite")
    return state[name]


def array_in(
    state: Mapping[str, Any],
    name: str,
    shape: tuple[int | None, ...],
    below: int | None = None,
    infinite: bool = False,
) -> Array:
    """Finite numbers of that shape, None being any length; with `below`, positions."""
    array: Array = entry_in(state, name, np.ndarray)
    if array.ndim != len(shape) or any(
        wanted not in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    ):
        raise ValueError(f"its {name} has shape {array.shape}")
    if below is not None:
        if array.dtype.kind not in "iu" or ((array < 0) | (array >= below)).any():
            raise ValueError(f"its {name} must be whole numbers from 0 to {below - 1}")
        return array.astype(np.intp)
    if array.dtype.kind not in "iuf" or not (np.isfinite(array) | (infinite & (array > 0))).all():
        raise ValueError(f"its {name} must be finite numbers")
    return array.astype(np.float64)


def classes_in(state: Mapping[str, Any]) -> Array:
    classes: Array = entry_in(state, "classes", np.ndarray)
    if classes.ndim != 1 or len(classes) < 2:
        raise ValueError("it needs two or more classes")
    return classes
