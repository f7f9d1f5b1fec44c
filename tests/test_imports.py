"""Imports point one way."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import structk

ROOT = Path(structk.__file__).parent
#: A part may import those of earlier lines. Only the first line's may import each other.
LAYERS = """
    _ext arrays atomic brackets checks errors items labels memory progress rankings threads
    io solver gramstore
    kernels datasets
    machines structured
    learners libsvm
    explain modelfile
    distributed plot workflow
    cli
    __main__
"""
HEIGHT = {
    part: height for height, line in enumerate(LAYERS.strip().split("\n")) for part in line.split()
}
MODULES = [path for path in sorted(ROOT.rglob("*.py")) if path != ROOT / "__init__.py"]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def part_of(name):
    """The part that holds structk.NAME, be that a module or a name that structk exports."""
    return structk._HOMES.get(name, name).partition(".")[0]


def test_no_module_imports_upwards_or_sideways():
    wrong = []
    for path in MODULES:
        own = path.relative_to(ROOT).parts[0].removesuffix(".py")
        for name in imported(path):
            package, _, rest = name.partition(".")
            if package == "sklearn" and HEIGHT[own] < HEIGHT["learners"]:
                wrong.append((path.name, name))
            elif package == "structk" and rest not in ("", "__version__"):
                other = part_of(rest.partition(".")[0])
                if other != own and HEIGHT[other] and HEIGHT[other] >= HEIGHT[own]:
                    wrong.append((path.name, name))
    assert wrong == []


@pytest.mark.parametrize(
    ("module", "slow"),
    [
        ("structk", {"numpy"}),
        ("structk.kernels", {"sklearn", "nltk", "networkx", "rich"}),
        ("structk.machines.fitting", {"sklearn"}),
        ("structk.learners.classifiers", {"nltk", "networkx", "matplotlib", "zarr"}),
    ],
)
def test_slow_libraries_are_imported_only_where_they_are_used(module, slow):
    program = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert slow & set(loaded.stdout.decode().split()) == set()
