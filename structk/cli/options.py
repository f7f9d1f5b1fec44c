"""The arguments and flags that several commands share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, NoReturn, TypeVar

from typer import Argument, BadParameter, Option

from structk.checks import check_choice, check_number
from structk.cli.console import printable
from structk.io.formats import FORMATS
from structk.io.options import Options
from structk.kernels import Kernel, parse
from structk.progress import skip_quick_jobs, track

PRECOMPUTED = "precomputed"
STANDARDIZE_HELP = "Leave graphs' continuous attributes as they are."
_COLUMN_ROLES = "column", "label", "id", "group"
_SHAPING = (
    "tokens",
    "zero_based",
    "label_case",
    "structure",
    "strip_function_tags",
    "strip_traces",
    "tree",
    "pos",
    "pairs",
    "like",
)

Block = TypeVar("Block")
Data = Annotated[list[str], Argument(metavar="DATA...", hidden=True)]
ModelFile = Annotated[Path, Argument(metavar="MODEL", hidden=True)]
Json = Annotated[bool, Option("--json", help="Print the report alone, as JSON.")]
TableFile = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write the table here, not to the screen."),
]
Target = Annotated[
    list[str] | None,
    Option(metavar="CLASS", help="The class that scores rise towards. Twice for a pair."),
]


def misuse(flag: str, problem: str) -> NoReturn:
    raise BadParameter(printable(problem), param_hint=flag)


def number(flag: str, given: Any, **bounds: Any) -> float:
    """A flag's value, within bounds as `check_number` takes them."""
    with suppress(ValueError):
        given = float(given)
    try:
        check_number("it", given, **bounds)
    except ValueError as error:
        misuse(flag, str(error))
    return float(given)


def parse_kernel(text: str) -> Kernel:
    try:
        return parse(text)
    except ValueError as error:
        misuse("--kernel", str(error))


@dataclass
class Reading:
    """Reading DATA"""

    format: Annotated[
        str | None, Option(metavar="NAME", help="The format, if the content doesn't tell.")
    ] = None
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="A table's labels, by name or number.")
    ] = None
    column: Annotated[
        list[str] | None, Option("--column", metavar="COLUMN", help="Its data. Repeat for several.")
    ] = None
    id: Annotated[str | None, Option(metavar="COLUMN", help="Its ids.")] = None
    group: Annotated[str | None, Option(metavar="COLUMN", help="Its groups or queries.")] = None
    no_label: Annotated[bool, Option("--no-label", help="Read no labels.")] = False
    no_id: Annotated[bool, Option("--no-id", help="Read no ids.")] = False
    no_group: Annotated[bool, Option("--no-group", help="Read no groups.")] = False
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row is a header.")
    ] = None
    delimiter: Annotated[
        str | None, Option(metavar="CHAR", help="Between cells; or tab, space, spaces, none.")
    ] = None
    decimal: Annotated[str | None, Option(metavar="CHAR", help="The decimal mark: . or ,")] = None
    comments: Annotated[
        bool | None, Option("--comments/--no-comments", help="Whether # starts a comment line.")
    ] = None
    missing: Annotated[
        list[str] | None, Option(metavar="TEXT", help="What stands for no label.")
    ] = None
    label_case: Annotated[
        str | None, Option(metavar="keep|lower", help="For classes that differ in case alone.")
    ] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text's encoding.")] = None
    tokens: Annotated[bool, Option("--tokens", help="Split text into words.")] = False
    structure: Annotated[
        str | None,
        Option(metavar="KIND", help="A table holds a sequence, tree, molecule or vector."),
    ] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="A workbook's sheet.")] = None
    strip_function_tags: Annotated[
        bool, Option("--strip-function-tags", help="Read NP-SBJ as NP.")
    ] = False
    strip_traces: Annotated[
        bool, Option("--strip-traces", help="Drop a treebank's empty nodes.")
    ] = False
    tree: Annotated[
        list[str] | None, Option(metavar="FORM", help="CoNLL-U as grct, lct or loct trees.")
    ] = None
    pos: Annotated[
        str | None, Option(metavar="upos|xpos", help="Which of CoNLL-U's tags to use.")
    ] = None
    pairs: Annotated[bool, Option("--pairs", help="A line of two trees is a pair.")] = False
    zero_based: Annotated[
        bool | None,
        Option("--zero-based/--no-zero-based", help="Whether sparse indices count from 0."),
    ] = None
    n_features: Annotated[
        int | None, Option(metavar="N", min=1, help="The width of sparse vectors.")
    ] = None
    skip_bad: Annotated[bool, Option("--skip-bad", help="Leave out bad records, and warn.")] = False
    labels: Annotated[
        str | None, Option(metavar="FILE", help="The labels of a precomputed matrix's rows.")
    ] = None

    def __post_init__(self) -> None:
        try:
            check_choice("format", self.format, FORMATS if self.format else [None])
            Options.of(**{k: v for k, v in self.arguments().items() if k != "format"})
        except ValueError as error:
            misuse("reading DATA", str(error))

    def arguments(self) -> dict[str, Any]:
        """What was given, as `structk.read` takes it."""
        given = {
            field.name: value
            for field in fields(self)
            if (value := getattr(self, field.name)) is not field.default and field.name != "labels"
        }
        if given.pop("skip_bad", False):
            given["errors"] = "skip"
        for role in "label", "id", "group":
            if given.pop(f"no_{role}", False) and given.setdefault(role, False) is not False:
                misuse(f"--no-{role}", f"it contradicts --{role}")
        given |= {k: v[0] for k, v in given.items() if isinstance(v, list) and len(v) == 1}
        return given

    @staticmethod
    def worth_remembering(arguments: dict[str, Any]) -> dict[str, Any]:
        """Those that say what an item is, and columns by name: a number may mean another."""

        def named(value: object) -> bool:
            names = value if isinstance(value, list) else [value]
            return all(isinstance(name, str) and not name.isdecimal() for name in names)

        roles = () if "like" in arguments else _COLUMN_ROLES  # A table's are among those.
        return {
            name: value
            for name, value in arguments.items()
            if name in _SHAPING or (name in roles and named(value))
        }


@dataclass
class Running:
    """Running"""

    jobs: Annotated[
        int | None,
        Option("--jobs", "-j", metavar="N", help="Threads. Default: all, or OMP_NUM_THREADS."),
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

    def counting(
        self, title: str, blocks: Iterable[Block], size: Callable[[Any], int] = len
    ) -> Iterator[Block]:
        """Shows progress through blocks of items whose total isn't known."""
        with track(title, None, self.progress) as done:
            count = 0
            for block in blocks:
                yield block
                count += size(block)
                done.advance(0, f"{count:,} items")
