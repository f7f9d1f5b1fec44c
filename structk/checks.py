"""Checks of the parameters that users give to kernels and learners."""

from __future__ import annotations

import math
from collections.abc import Collection
from numbers import Integral, Real

import numpy as np


def check_integer(name: str, value: object, low: int, high: int | None = None) -> None:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (whole and low <= int(value) <= (math.inf if high is None else high)):  # type: ignore[call-overload]
        span = f"of at least {low}" if high is None else f"from {low} to {high}"
        raise ValueError(f"{name} must be a whole number {span}, not {value!r}")


def check_number(
    name: str,
    value: object,
    *,
    above: float | None = None,
    at_least: float | None = None,
    at_most: float | None = None,
    infinite: bool = False,
) -> None:
    """Requires a real number within the bounds given, and a finite one unless `infinite`."""
    try:
        real = isinstance(value, Real) and not isinstance(value, bool)
        number = float(value) if real else math.nan  # type: ignore[arg-type]
    except OverflowError:
        number = math.nan
    if (
        not (math.isfinite(number) or (infinite and number == math.inf))
        or (above is not None and number <= above)
        or (at_least is not None and number < at_least)
        or (at_most is not None and number > at_most)
    ):
        bounds = {"above": above, "of at least": at_least, "at most": at_most}
        span = " and".join(f" {words} {b:g}" for words, b in bounds.items() if b is not None)
        kind = "number" if infinite else "finite number"
        raise ValueError(f"{name} must be a {kind}{span}, not {value!r}")


def check_choice(name: str, value: object, choices: Collection[str | None]) -> None:
    if not (isinstance(value, str | None) and value in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_flag(name: str, value: object) -> None:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}")
