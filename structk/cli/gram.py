"""`structk gram`."""

from __future__ import annotations

import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from typer import Option

from structk.atomic import replacing
from structk.cli.console import facts
from structk.cli.inputs import Examples, locating, read_examples
from structk.cli.matrices import beside, write_side
from structk.cli.options import Data, Reading, Running, misuse, parse_kernel
from structk.cli.outputs import check_writable
from structk.cli.sheets import open_sheet
from structk.cli.training import kernel_for
from structk.errors import DataError
from structk.gramfile import SUFFIXES, writing_matrix
from structk.kernels import Kernel
from structk.labels import label_numbers


def command(
    data: Data,
    *,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help=f"Ends in {', '.join(SUFFIXES)}.")
    ],
    kernel_text: Annotated[
        str | None,
        Option(
            "--kernel",
            metavar="KERNEL",
            help="As in Python, like 'Spectrum(k=5)'. Default: one for the data.",
        ),
    ] = None,
    against: Annotated[
        list[str] | None,
        Option(metavar="DATA", help="The columns' items, if not DATA. Repeat for several files."),
    ] = None,
    dtype: Annotated[Literal["float64", "float32"], Option(help="The numbers' type.")] = "float64",
    reading: Reading,
    running: Running,
) -> None:
    """Write a Gram matrix.

    Rows are DATA and columns --against, in input order. For K.npy, their ids and labels go to
    K.rows.tsv and K.columns.tsv.
    """
    suffix = output.suffix.lower()
    if suffix not in SUFFIXES:
        misuse("--output", f"the name must end in one of {', '.join(SUFFIXES)}")
    given = None if kernel_text is None else parse_kernel(kernel_text)
    sides = beside(output, "rows"), beside(output, "columns")
    check_writable(output, *sides, inputs=[*data, *(against or [])])
    columns = read_examples(against or data, reading)
    rows = read_examples(data, reading, **columns.settled) if against else columns
    if rows.kind != columns.kind:
        raise DataError(f"{rows.name} holds {rows.kind}s, but {columns.name} {columns.kind}s")
    # Chosen by the columns, so that the matrices for training and for testing get the same one.
    kernel = kernel_for(columns, given)
    shape = len(rows), len(columns)
    with ExitStack() as files:
        for side, examples in zip(sides, (rows, columns), strict=True):
            write_side(files.enter_context(open_sheet(side)), examples)
        draft = files.enter_context(replacing(output))
        labels = _libsvm_labels(rows, columns) if suffix == ".libsvm" else []
        with writing_matrix(
            draft, suffix, shape, np.dtype(dtype), labels=labels, progress=running.progress
        ) as matrix:
            if against:
                with locating(columns):  # the kernel's error wouldn't say which side it means
                    _check_items(kernel, columns)
            with locating(rows, columns):
                kernel(
                    rows.X, columns.X, out=matrix, n_jobs=running.jobs, progress=running.progress
                )
    size = f"{shape[0]:,} by {shape[1]:,}, {dtype}"
    running.summarize(facts([("Kernel", kernel), ("Matrix", f"{output} ({size})")]))


def _check_items(kernel: Kernel, examples: Examples) -> None:
    with warnings.catch_warnings(action="ignore"):
        kernel.diag(examples.X)


def _libsvm_labels(rows: Examples, columns: Examples) -> list[str]:
    if rows.y is None:
        return ["0"] * len(rows)
    return label_numbers(rows.y, rows.y if columns.y is None else columns.y, columns.first_class)
