"""What the three LIBSVM commands share: their way with flags, files, messages and exit codes."""

from __future__ import annotations

import math
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from structk.atomic import replacing
from structk.cli.console import printable
from structk.cli.endings import exit_code
from structk.errors import DataError, warn

if TYPE_CHECKING:
    from structk.io.opener import Text


class CommandError(Exception):
    """Ends a command with exactly this message."""

    def __init__(self, message: str, code: int = 1) -> None:
        super().__init__(message)
        self.code = code


class UsageError(CommandError):
    """As CommandError, and the usage is shown too."""


def run(command: Callable[[list[str]], None], usage: str, argv: list[str] | None) -> int:
    arguments = sys.argv[1:] if argv is None else list(argv)
    shown: set[str] = set()

    def show_warning(message: Warning | str, *details: object, **more: object) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            print(f"WARNING: {printable(message)}", file=sys.stderr)

    def work() -> None:
        warnings.simplefilter("always", UserWarning)
        if arguments[:1] == ["--help"]:
            print(usage, end="")
            return
        try:
            command(arguments)
        except CommandError as error:
            print(printable(error), file=sys.stderr)
            if isinstance(error, UsageError):
                print(usage, end="")
            sys.exit(error.code)
        except ValueError as error:
            from structk.libsvm.rows import FormatError

            prefix = "" if isinstance(error, FormatError) else "ERROR: "
            print(prefix + printable(error), file=sys.stderr)
            sys.exit(1)

    return exit_code(work, show_warning)


def split_arguments(
    arguments: list[str], flags: Mapping[str, int], files: list[str], optional: int = 0
) -> tuple[list[tuple[str, list[str]]], list[str]]:
    """The flags with their values, then the files. `flags` maps patterns to counts of values."""
    found, rest = [], list(arguments)
    while rest and rest[0].startswith("-") and rest[0] != "-":
        flag = rest.pop(0)
        count = next((n for pattern, n in flags.items() if re.fullmatch(pattern, flag)), None)
        if count is None:
            raise UsageError(f"Unknown option: {flag}")
        if len(rest) < count:
            raise UsageError(f"{flag} needs {'a value' if count == 1 else f'{count} values'}")
        found.append((flag, rest[:count]))
        del rest[:count]
    if len(rest) < len(files) - optional:
        raise UsageError(f"the {files[len(rest)]} is missing")
    if late := [name for name in rest[: len(files)] if re.fullmatch("|".join(flags), name)]:
        raise UsageError(f"{late[0]} must come before the {files[0]}")
    if extra := rest[len(files) :]:
        warn(f"ignoring {' '.join(extra)}; options must come before the {files[0]}")
    return found, rest[: len(files)]


def number(flag: str, word: str, *, whole: bool = False, infinite: bool = False) -> float:
    try:
        value = float(word)
    except ValueError:
        value = math.nan
    if not (math.isfinite(value) or (infinite and value == math.inf)) or (whole and value % 1):
        raise UsageError(f"{flag} needs a {'whole' if whole else 'finite'} number, not {word!r}")
    return value


@contextmanager
def reading(path: str, noun: str) -> Iterator[Text]:
    from structk.io.opener import open_text

    with ExitStack() as stack:
        try:
            text = stack.enter_context(open_text(path))
        except DataError as error:
            raise CommandError(f"can't open {noun} {error}") from None
        yield text


def write(path: str, parts: Iterable[str], failure: str) -> None:
    """Writes the file whole or not at all. `parts` may do its work as it is asked for them."""
    try:
        with replacing(path) as draft, draft.open("w", encoding="ascii", newline="\n") as file:
            file.writelines(parts)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CommandError(f"{failure} {path}: {error.strerror}") from None
