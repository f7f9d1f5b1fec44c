"""The `structk` command: its entry point, and how every command ends."""

from __future__ import annotations

import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from types import FrameType

from structk.cli.console import WarningPrinter, complain

BAD_DATA, INTERRUPTED, CLOSED_PIPE = 1, 130, 141
LIBSVM_COMMANDS = {
    "svm-train": "LIBSVM's svm-train, with its flags and files.",
    "svm-predict": "LIBSVM's svm-predict.",
    "svm-scale": "LIBSVM's svm-scale.",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command line `argv`, by default the process's own, and returns the exit code."""
    arguments = list(sys.argv[1:] if argv is None else argv)

    def dispatch() -> None:
        if arguments and arguments[0] in LIBSVM_COMMANDS:  # before typer, to start as LIBSVM's do
            module = import_module(f"structk.cli.{arguments[0].replace('-', '_')}")
            if code := module.main(arguments[1:]):
                sys.exit(code)
            return
        from structk.cli.app import run

        run(arguments)

    with warnings.catch_warnings(), _tidy_termination():
        warnings.showwarning = WarningPrinter()
        try:
            guarded(dispatch)
        except SystemExit as end:
            return int(end.code or 0)
    return 0


def guarded(work: Callable[[], None]) -> None:
    """Does the work. A failure that the user can mend becomes one line and an exit code."""
    try:
        work()
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        _discard_output()
        sys.exit(CLOSED_PIPE)
    except OSError as error:
        place = "" if error.filename is None else f"{error.filename}: "
        complain("error", f"{place}{error.strerror or error}")
        try:
            sys.stdout.flush()
        except OSError:
            _discard_output()
        sys.exit(BAD_DATA)
    except (ValueError, ImportError, MemoryError) as error:
        complain("error", str(error) or "out of memory")
        sys.exit(BAD_DATA)


def _discard_output() -> None:
    """Keeps Python from failing again as it flushes standard output on its way out."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def _tidy_termination() -> Iterator[None]:
    """Makes `kill` unwind the stack as Ctrl-C does, which removes unfinished files."""

    def leave(number: int, frame: FrameType | None) -> None:
        sys.exit(128 + number)

    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [signal.SIGTERM, signal.SIGHUP] if in_main_thread else []
    numbers = [n for n in numbers if signal.getsignal(n) is signal.SIG_DFL]  # nohup keeps its say
    for number in numbers:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
