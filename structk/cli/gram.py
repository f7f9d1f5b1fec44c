"""`structk gram`."""

from __future__ import annotations

from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from typer import Option

from structk import kernels
from structk.arrays import Array
from structk.cli.console import facts
from structk.cli.inputs import Examples, locating, read_examples
from structk.cli.kernels import kernel_for, scaling_for
from structk.cli.matrices import read_precomputed, require_square
from structk.cli.options import (
    PRECOMPUTED,
    STANDARDIZE_HELP,
    Data,
    Reading,
    Running,
    misuse,
    parse_kernel,
)
from structk.cli.outputs import Outputs, check_files, naming
from structk.cli.plots import check_plot, drawing
from structk.cli.reporting import Facts
from structk.cli.sides import beside, kernel_file, read_side, side_of
from structk.errors import DataError
from structk.kernels import Kernel
from structk.labels import label_numbers
from structk.memory import memory_limit
from structk.workflow.gramfile import SUFFIXES, write_matrix

_STORE = ".zarr"
_SUFFIXES = *SUFFIXES, _STORE


def command(
    data: Data,
    *,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help=f"Ends in {', '.join(_SUFFIXES)}."),
    ] = None,
    kernel_text: Annotated[
        str | None,
        Option(
            "--kernel",
            metavar="KERNEL",
            help="As in Python, like 'Spectrum(k=5)'; or precomputed, to check or plot a matrix. "
            "Default: one for the data.",
        ),
    ] = None,
    against: Annotated[
        list[str] | None,
        Option(metavar="DATA", help="The columns' items, if not DATA. Repeat for several files."),
    ] = None,
    dtype: Annotated[
        Literal["float64", "float32"], Option(metavar="float64|float32", help="Of the values.")
    ] = "float64",
    check: Annotated[
        bool, Option("--check", help="Say if it is symmetric and positive semi-definite.")
    ] = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw it by class, and a map of the items.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Compute a .zarr on this Dask cluster.")
    ] = None,
    no_standardize: Annotated[bool, Option("--no-standardize", help=STANDARDIZE_HELP)] = False,
    reading: Reading,
    running: Running,
) -> None:
    """Write a Gram matrix.

    Rows are DATA and columns --against, in input order. For K.npy, their ids and labels go to
    K.rows.tsv and K.columns.tsv, and the kernel to K.kernel.txt.
    """
    if check and against:
        misuse("--against", "only the matrix of items against themselves can be checked")
    if not (output or check or plot):
        misuse("--output", "name a file for the matrix, or ask for --check or --plot")
    store = output if output is not None and output.suffix.lower() == _STORE else None
    if scheduler is not None and store is None:
        misuse("--scheduler", f"a cluster writes only to an --output that ends in {_STORE}")
    if output is not None and output.suffix.lower() not in _SUFFIXES:
        misuse("--output", f"the name must end in one of {', '.join(_SUFFIXES)}")
    check_plot(plot)
    sides = (
        [beside(output, "rows"), beside(output, "columns"), kernel_file(output)] if output else []
    )
    inputs = [*data, *(against or []), reading.labels]
    check_files(plot, None if store else output, *sides, inputs=inputs)
    if kernel_text == PRECOMPUTED:
        if output is not None or against:
            misuse("--kernel", "a precomputed matrix can only be checked or plotted")
        _examine(read_precomputed(data, reading), check, plot)
        return
    given = None if kernel_text is None else parse_kernel(kernel_text)
    rows, columns = _read_both(data, against, reading)
    # Both go by the columns, so that the matrices for training and for testing agree.
    kernel = kernel_for(columns, given)
    scaling = {} if no_standardize else scaling_for(columns, [kernel])
    for examples in (rows, columns) if against else (rows,):
        examples.rescale(scaling)
    if check:
        _require_room_to_check(len(rows))

    with Outputs() as outputs, locating(rows, columns, kernel):
        if output is not None:
            _spare_namesakes(output, rows, columns, inputs)
            _write_sides(outputs, output, rows, columns, kernel)
        if store is None:
            matrix = _in_file(outputs, output, kernel, rows, columns, dtype, running)
        else:
            matrix = _in_store(store, scheduler, kernel, rows, columns, dtype, running)
        findings = _checked(matrix) if check else []
        if plot is not None:
            shape = {"square": False, "column_y": columns.y} if against else {}
            with drawing(plot) as pages:
                pages.matrix(plot, matrix, rows.y, title=str(kernel), **shape)
    size = f"{len(rows):,} by {len(columns):,}, {dtype}"
    summary: Facts = [("Kernel", kernel), *(("Standardised", name) for name in scaling)]
    summary.append(("Matrix", size if output is None else f"{output} ({size})"))
    if lines := ([] if running.quiet else summary) + findings:
        print(facts(lines))


def _examine(rows: Examples, check: bool, plot: Path | None) -> None:
    require_square(rows)
    if check:
        _require_room_to_check(len(rows))
    with locating(rows):
        findings = _checked(rows.X) if check else []
    if plot is not None:
        with drawing(plot) as pages:
            pages.matrix(plot, rows.X, rows.y)
    if findings:
        print(facts(findings))


def _read_both(
    data: list[str], against: list[str] | None, reading: Reading
) -> tuple[Examples, Examples]:
    """The rows' items, read as the columns' are; and those."""
    columns = read_examples(against or data, reading)
    rows = read_examples(data, reading, **columns.settled) if against else columns
    if rows.kind != columns.kind:
        raise DataError(f"{rows.name} holds {rows.kind}s, but {columns.name} {columns.kind}s")
    dense = isinstance(rows.X, np.ndarray) and isinstance(columns.X, np.ndarray)
    if dense and (ours := rows.X.shape[1]) != (theirs := columns.X.shape[1]):
        raise DataError(
            f"{rows.name} holds vectors of width {ours}, but {columns.name} of {theirs}"
        )
    return rows, columns


def _spare_namesakes(output: Path, rows: Examples, columns: Examples, inputs: list[Any]) -> None:
    """K.npy and K.csv share their tables, so writing one mustn't give the other new labels."""
    given = {output.resolve(), *(Path(text).resolve() for text in inputs if text)}
    others = (output.with_suffix(suffix) for suffix in _SUFFIXES)
    other = next((path for path in others if path.exists() and path.resolve() not in given), None)
    for side, examples in ("rows", rows), ("columns", columns):
        table = beside(output, side)
        if other and table.is_file() and read_side(table, "id").columns != side_of(examples):
            raise DataError(
                f"{table} would no longer describe {other}; give the new matrix another name, "
                "or remove that one"
            )


def _write_sides(
    outputs: Outputs, output: Path, rows: Examples, columns: Examples, kernel: Kernel
) -> None:
    for side, examples in ("rows", rows), ("columns", columns):
        with outputs.sheet(beside(output, side)) as sheet:
            sheet.write(side_of(examples))
    with outputs.file(kernel_file(output)) as draft:
        draft.write_text(f"{kernel}\n", "utf-8", "backslashreplace")


def _in_file(
    outputs: Outputs,
    output: Path | None,
    kernel: Kernel,
    rows: Examples,
    columns: Examples,
    dtype: str,
    running: Running,
) -> Array:
    compute = partial(kernel, rows.X, columns.X, n_jobs=running.jobs, progress=running.progress)
    if output is None:
        return compute(dtype=dtype)
    labels = _libsvm_labels(rows, columns) if output.suffix.lower() == ".libsvm" else None
    with outputs.file(output) as draft:
        return write_matrix(
            lambda out: compute(out=out),
            (len(rows), len(columns)),
            dtype,
            draft,
            output,
            labels=labels,
            progress=running.progress,
        )


def _in_store(
    store: Path,
    scheduler: str | None,
    kernel: Kernel,
    rows: Examples,
    columns: Examples,
    dtype: str,
    running: Running,
) -> Any:
    """The matrix as a Zarr array. A run that fails leaves its tiles, for the next to go on from."""
    from structk import distributed
    from structk.distributed.cluster import connect

    with naming(store), nullcontext() if scheduler is None else connect(scheduler) as client:
        return distributed.gram(
            kernel,
            rows.X,
            columns.X,
            client=client,
            out=store,
            dtype=np.dtype(dtype),
            n_jobs=running.jobs,
            progress=running.progress,
        )


def _libsvm_labels(rows: Examples, columns: Examples) -> list[str]:
    if rows.y is None:
        return ["0"] * len(rows)
    return label_numbers(rows.y, rows.y if columns.y is None else columns.y, columns.first_class)


def _require_room_to_check(n_items: int) -> None:
    if (size := 4 * 8 * n_items**2) > (limit := memory_limit()):
        raise MemoryError(
            f"checking {n_items:,} items takes {size / 1e9:,.1f} GB, but memory is "
            f"{limit / 1e9:,.1f} GB; check a sample"
        )


def _checked(matrix: Array) -> Facts:
    report = kernels.check_gram(np.asarray(matrix))
    return [
        ("Symmetric", "yes" if report.symmetric else "no"),
        ("Smallest eigenvalue", f"{report.min_eigenvalue:.4g}"),
        ("Positive semi-definite", "yes" if report.is_psd else "no"),
    ]
