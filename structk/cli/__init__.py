"""The entry point of the `structk` command."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib import import_module

from structk.cli.console import WarningPrinter
from structk.cli.endings import exit_code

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
            sys.exit(module.main(arguments[1:]))
        from structk.cli.app import run

        run(arguments)

    return exit_code(dispatch, WarningPrinter())
