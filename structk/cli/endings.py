"""How every command ends: in success, on bad data, at a closed pipe or by a signal."""

from __future__ import annotations

import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from structk.cli.console import complain

BAD_DATA, INTERRUPTED, CLOSED_PIPE = 1, 130, 141
_KILLS = signal.SIGTERM, signal.SIGHUP


def exit_code(work: Callable[[], None], show_warning: Callable[..., None]) -> int:
    """Does the work. A failure that the user can mend becomes one line on standard error."""
    _ready_streams()
    streams = sys.stdout, sys.stderr
    # A kill unwinds the stack as Ctrl-C does, which removes unfinished files.
    with warnings.catch_warnings(), _handling(_KILLS, lambda number: sys.exit(128 + number)):
        warnings.showwarning = show_warning
        try:
            code = _code_of(work)
            if not code:
                sys.stdout.flush()
        except KeyboardInterrupt:
            code = INTERRUPTED
        except BrokenPipeError:
            code = CLOSED_PIPE
        except (OSError, ValueError, ImportError, MemoryError) as error:
            code = BAD_DATA
            with suppress(OSError):
                complain("error", _describe(error))
    for stream in streams:
        try:
            stream.flush()
        except OSError:  # Python would try again on its way out, and fail aloud
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return code


def _code_of(work: Callable[[], None]) -> int:
    try:
        work()
    except SystemExit as end:
        if isinstance(end.__context__, BrokenPipeError):  # to which typer gives bad data's code
            return CLOSED_PIPE
        return int(end.code or 0)
    return 0


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or "out of memory"


def _ready_streams() -> None:
    """A stream that was closed at the start is empty, and any label can be printed."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Puts off Ctrl-C and a kill until the block has ended."""
    heard: list[int] = []
    with _handling([signal.SIGINT, *_KILLS], heard.append):
        yield
    if heard:
        signal.raise_signal(heard[0])


@contextmanager
def _handling(numbers: Iterable[int], handler: Callable[[int], Any]) -> Iterator[None]:
    """A signal that is ignored, as under nohup, stays so."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    before = {
        number: signal.signal(number, lambda heard, _: handler(heard))
        for number in (numbers if in_main_thread else ())
        if signal.getsignal(number) not in (signal.SIG_IGN, None)
    }
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)
