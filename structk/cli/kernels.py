"""Fitting a kernel to DATA: a default, a check of one given, and the scale of graph attributes."""

from __future__ import annotations

from collections.abc import Sequence

from structk.cli.inputs import Examples, locating
from structk.errors import DataError
from structk.kernels import Kernel
from structk.workflow.defaults import Scaling, default_kernel, default_scaling


def kernel_for(examples: Examples, given: Kernel | None, use: str = "classify") -> Kernel:
    """The kernel given, if it fits the data, or else a default."""
    if given is None:
        return default_kernel(examples.X, examples.kind, examples.fields, use)
    # A tree in brackets is a string too.
    fitting = {"any", examples.kind, *["sequence"] * (examples.kind == "tree")}
    if given._structure not in fitting:
        advice = "`structk info` shows how it was read"
        if examples.kind == "record":
            names = ", ".join(map(repr, examples.fields))
            advice = f"write Field(NAME, {given}), where NAME is one of {names}"
        elif examples.kind == "pair":
            advice = f"write PairSum({given}) or Preference({given})"
        raise DataError(
            f"{given} compares {given._structure}s, but {examples.name} holds "
            f"{examples.kind}s; {advice}"
        )
    return given


def scaling_for(examples: Examples, kernels: Sequence[Kernel]) -> Scaling:
    with locating(examples):
        return default_scaling(examples.X, kernels) if examples.kind == "graph" else {}
