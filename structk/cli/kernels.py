"""Fitting a kernel to DATA: a default, a check of one given, and the scale of graph attributes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from structk.cli.inputs import Examples, Scaling, locating
from structk.errors import DataError
from structk.kernels import GraphHopper, Kernel
from structk.kernels.graphs import attributes
from structk.workflow.defaults import default_kernel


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


def learn_scaling(examples: Examples, kernels: Sequence[Kernel]) -> Scaling:
    """The mean and spread of each continuous node attribute that the kernels compare."""
    if examples.kind != "graph":
        return {}
    names = {
        str(part.node_attributes)
        for kernel in kernels
        for part in _parts(kernel)
        if isinstance(part, GraphHopper) and part.node_kernel._structure == "vector"
    }
    with locating(examples):
        return {name: attributes.learn_scaling(examples.X, name) for name in sorted(names)}


def _parts(kernel: Kernel) -> Iterator[Kernel]:
    yield kernel
    for part in kernel._kernels():
        yield from _parts(part)
