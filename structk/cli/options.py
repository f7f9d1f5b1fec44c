"""The arguments and flags that several commands share."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, NoReturn

from typer import Argument, BadParameter, Option

from structk.cli.console import printable
from structk.kernels import Kernel, parse
from structk.progress import skip_quick_jobs

PRECOMPUTED = "precomputed"

Data = Annotated[list[str], Argument(metavar="DATA...", hidden=True)]
ModelFile = Annotated[Path, Argument(metavar="MODEL", hidden=True)]
Json = Annotated[bool, Option("--json", help="Print the report alone, as JSON.")]


def misuse(flag: str, problem: str) -> NoReturn:
    raise BadParameter(printable(problem), param_hint=flag)


def parse_kernel(text: str) -> Kernel:
    try:
        return parse(text)
    except ValueError as error:
        misuse("--kernel", str(error))


@dataclass
class Reading:
    """How to read DATA."""

    format: Annotated[
        str | None, Option(metavar="NAME", help="The data's format, if its content doesn't tell.")
    ] = None
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="A table's column of labels, by name or number.")
    ] = None
    no_label: Annotated[bool, Option("--no-label", help="The data has no labels.")] = False
    column: Annotated[
        list[str] | None,
        Option("--column", metavar="COLUMN", help="A table's column of data. Repeat for several."),
    ] = None
    id: Annotated[str | None, Option(metavar="COLUMN", help="A table's column of ids.")] = None
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether a table's first row is a header.")
    ] = None
    delimiter: Annotated[str | None, Option(metavar="CHAR", help="What parts a table's cells.")] = (
        None
    )
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text's encoding.")] = None
    tokens: Annotated[bool, Option("--tokens", help="Split text into words.")] = False
    zero_based: Annotated[
        bool | None,
        Option("--zero-based/--no-zero-based", help="Whether sparse indices count from 0."),
    ] = None
    n_features: Annotated[
        int | None, Option(metavar="N", min=1, help="The width of sparse vectors.")
    ] = None
    skip_bad: Annotated[bool, Option("--skip-bad", help="Leave out bad records, and warn.")] = False
    labels: Annotated[
        Path | None,
        Option(metavar="FILE", help="The labels of a precomputed matrix's rows, one a line."),
    ] = None

    def arguments(self) -> dict[str, Any]:
        """What was given, as `structk.read` takes it."""
        given = {k: v for k, v in vars(self).items() if v is not None and v is not False}
        given.pop("labels", None)
        given |= {k: False for k in ("header", "zero_based") if getattr(self, k) is False}
        if given.pop("skip_bad", False):
            given["errors"] = "skip"
        if given.pop("no_label", False):
            if self.label is not None:
                misuse("--no-label", "it contradicts --label")
            given["label"] = False
        if self.column is not None and len(self.column) == 1:
            given["column"] = self.column[0]
        if self.delimiter in ("tab", r"\t"):
            given["delimiter"] = "\t"
        return given


@dataclass
class Learning:
    """What to train."""

    kernel: Annotated[
        str | None,
        Option(
            "--kernel",
            metavar="KERNEL",
            help="As in Python, like 'Spectrum(k=5)', or precomputed. Default: one for the data.",
        ),
    ] = None
    C: Annotated[float, Option("-C", metavar="C", help="The cost of a training error.")] = 1.0
    multiclass: Annotated[
        Literal["ovo", "ova"], Option(help="One machine a pair of classes, or one a class.")
    ] = "ovo"
    positive: Annotated[
        str | None, Option(metavar="CLASS", help="Of two classes, the one that scores higher.")
    ] = None
    cache_size: Annotated[
        float, Option(metavar="MB", min=1, help="Memory for the solver's kernel rows.")
    ] = 200
    tol: Annotated[float, Option(metavar="X", help="The solver's tolerance.")] = 1e-3

    def __post_init__(self) -> None:
        for flag, value in ("-C", self.C), ("--tol", self.tol):
            if not value > 0:
                misuse(flag, f"it must be above 0, not {value:g}")
        self.precomputed = self.kernel == PRECOMPUTED
        self.parsed = None if self.kernel is None or self.precomputed else parse_kernel(self.kernel)


@dataclass
class Running:
    """How to do the work."""

    jobs: Annotated[
        int | None, Option("--jobs", "-j", metavar="N", help="Threads. Default: all processors.")
    ] = None
    quiet: Annotated[
        bool, Option("--quiet", "-q", help="Show no progress and no summary; only results.")
    ] = False

    def __post_init__(self) -> None:
        skip_quick_jobs()
        if self.jobs == 0:
            misuse("--jobs", "it must be a number of threads, or -1 for all")

    @property
    def progress(self) -> bool:
        return not self.quiet

    def summarize(self, text: str) -> None:
        if not self.quiet:
            print(text)
