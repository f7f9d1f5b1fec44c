"""The public interface as data. `python -m tests.interface` records what is new in it."""

import inspect
import json
import re
from contextlib import redirect_stdout
from importlib import import_module
from io import StringIO
from pathlib import Path

import structk
from structk.cli import main
from structk.cli.app import COMMANDS
from structk.kernels import Kernel

RECORD = Path(__file__).with_suffix(".json")


def arguments(function):
    """Like `X`, `Y=None` or `*n_jobs=None`, where the star marks one that must be named."""
    spelled = []
    for p in inspect.signature(function).parameters.values():
        star = {p.KEYWORD_ONLY: "*", p.VAR_KEYWORD: "**", p.VAR_POSITIONAL: "..."}.get(p.kind, "")
        default = "" if p.default is p.empty else f"={getattr(p.default, '__name__', p.default)}"
        if p.name != "self" and not p.name.startswith("_"):
            spelled.append(star + p.name + default.replace(" ", ""))
    return spelled


def members(name, value):
    """The value's arguments, and for a class those of structk's own methods and properties."""
    is_class = isinstance(value, type)
    takes_any = callable(value) and not (is_class and issubclass(value, Exception))
    yield name, arguments(value) if takes_any else []
    if not is_class or (issubclass(value, Kernel) and value is not Kernel):
        return
    for kind in (kind for kind in value.__mro__ if kind.__module__.startswith("structk")):
        for attribute in vars(kind):
            if re.match(r"_(?!_call__)|set_\w+_request|set_output", attribute):
                continue
            if isinstance(member := getattr(value, attribute), property) or callable(member):
                yield f"{name}.{attribute}", arguments(member) if callable(member) else []


def flags(command):
    with redirect_stdout(StringIO()) as page:
        main([command, "--help"])
    heads = re.findall(r"^  (-[\w-]+(?:(?:, | / )-[\w-]+)*)", page.getvalue(), re.MULTILINE)
    return sorted(f"*{flag}=" for head in heads for flag in re.findall(r"-[\w-]+", head))


def current():
    """Each name's arguments, and each command's flags."""
    found = {f"structk {command}": flags(command) for command in COMMANDS}
    for path in ["structk", *(f"structk.{name}" for name in structk._MODULES)]:
        module = import_module(path)
        for name in module.__all__:
            found.update(members(f"{path}.{name}", getattr(module, name)))
    return found


def recorded():
    return {name: text.split() for name, text in json.loads(RECORD.read_text()).items()}


def breaks(old, new):
    """The names that a program written against `old` could no longer use as it did."""

    def still_works(before, now):
        in_order = [argument for argument in before if not argument.startswith("*")]
        added = set(now) - set(before)
        return (
            now[: len(in_order)] == in_order
            and set(before) <= set(now)
            and all("=" in argument or argument.startswith("**") for argument in added)
        )

    return [name for name in old if name not in new or not still_works(old[name], new[name])]


if __name__ == "__main__":
    if broken := breaks(recorded(), interface := current()):
        raise SystemExit(f"programs that use these would break: {', '.join(broken)}")
    texts = {name: " ".join(interface[name]) for name in sorted(interface)}
    RECORD.write_text(json.dumps(texts, indent=0) + "\n")
