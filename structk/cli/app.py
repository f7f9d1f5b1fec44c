"""The table of commands. Only the one that is called gets imported, so that help is quick."""

from __future__ import annotations

import dataclasses
import inspect
import re
from collections.abc import Callable
from importlib import import_module
from typing import Annotated, Any, get_type_hints

import typer
from typer.core import TyperCommand

from structk import __version__
from structk.cli import LIBSVM_COMMANDS

#: Each is the function `command` in the module of its name.
COMMANDS = {
    "train": "Train a model and save it.",
    "predict": "Apply a saved model to data.",
    "cv": "Cross-validate, and choose a kernel and C.",
    "gram": "Write a Gram matrix.",
    "explain": "Show what a model learned, or why it scores items as it does.",
    "variants": "Score the effects of sequence variants.",
    "info": "Describe a model, or show how data is read.",
}
_RANGE = re.compile(r"\s+\[[\d.<=>]*x[\d.<=>]+\]$")
_EPILOG = "DATA is a file, CLASS=FILE, - for standard input, or corpus:NAME for a bundled corpus."


class _Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [p for p in self.params if p.param_type_name == "argument"]
        return [*(str(argument.metavar) for argument in arguments), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Lists the flags under the titles of their groups."""
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if (record := parameter.get_help_record(ctx)) is not None:
                title = getattr(self.callback, "titles", {}).get(parameter.name, "Options")
                sections.setdefault(title, []).append((record[0], _RANGE.sub("", record[1])))
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


def run(arguments: list[str]) -> None:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_structk)
    called = next((word for word in arguments if not word.startswith("-")), None)
    for name, summary in (COMMANDS | LIBSVM_COMMANDS).items():
        if name == called and name in COMMANDS:
            command = import_module(f"structk.cli.{name}").command
            app.command(name, cls=_Command, epilog=_EPILOG)(_flattened(command))
        else:
            app.command(name, help=summary)(lambda: None)
    # A space in front keeps -1=FILE from being taken for a flag.
    arguments = [f" {word}" if re.match(r"-[\d.]+=", word) else word for word in arguments]
    typer.main.get_command(app).main(arguments, prog_name="structk")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"structk {__version__}")
        raise typer.Exit


def _structk(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Kernels and support vector machines for strings, trees and graphs.

    To try it: structk cv corpus:splice
    """


def _flattened(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer needs it: a dataclass among its parameters becomes a flag a field."""
    groups: dict[str, Any] = {}
    flat: list[inspect.Parameter] = []
    for parameter in _parameters(command):
        if dataclasses.is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            flat += _parameters(parameter.annotation)
        else:
            flat.append(parameter)

    def call(**values: Any) -> None:
        made = {
            name: group(**{f.name: values.pop(f.name) for f in dataclasses.fields(group)})
            for name, group in groups.items()
        }
        command(**values, **made)

    titles = {f.name: g.__doc__ for g in groups.values() for f in dataclasses.fields(g)}
    call.titles = titles  # type: ignore[attr-defined]
    call.__doc__ = command.__doc__
    call.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return call


def _parameters(function: Any) -> list[inspect.Parameter]:
    hints = get_type_hints(function, include_extras=True)
    return [
        parameter.replace(annotation=hints[name], kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in inspect.signature(function).parameters.items()
    ]
