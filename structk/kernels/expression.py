"""Reads a kernel that is written as in Python, without evaluating it."""

from __future__ import annotations

import ast
import difflib
import math
import operator
import warnings
from typing import Any

from structk.kernels.base import Kernel
from structk.kernels.parameters import MAX_DEPTH, Parameters

MAX_LENGTH = 100_000
_OPERATORS = {ast.Add: operator.add, ast.Mult: operator.mul}


def parse(text: str) -> Kernel:
    """The kernel that `text` spells: names of kernels, literal arguments, `+` and `*`.

    Raises ValueError on anything else. Nothing in the text is run.

    >>> parse("RBF(0.1) + 2 * Linear()")
    RBF(gamma=0.1) + 2 * Linear()
    """
    if not isinstance(text, str) or len(text) > MAX_LENGTH:
        raise ValueError(f"a kernel must be text of at most {MAX_LENGTH:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text.strip(), mode="eval")
        kernel = _build(tree.body, 0)
        if not isinstance(kernel, Kernel):
            raise ValueError("it isn't a kernel; write one like Spectrum(k=5)")
    except SyntaxError as error:
        problem = f"{error.msg}; write it as in Python, like Spectrum(k=5)"
    except (RecursionError, MemoryError):
        problem = f"it is nested more than {MAX_DEPTH} deep; write a long sum in bracketed groups"
    except (TypeError, ValueError) as error:
        problem = str(error).replace(".__init__", "")
    else:
        return kernel
    raise ValueError(
        f"can't read the kernel {text if len(text) < 200 else text[:200] + '...'!r}: {problem}"
    )


def public_classes() -> dict[str, type[Parameters]]:
    """The kernels and decompositions that text and model files may name."""
    from structk import kernels

    known = Parameters._known
    return {name: known[name] for name in kernels.__all__ if name in known and name != "Kernel"}


def _build(node: ast.expr, depth: int) -> Any:
    if depth > MAX_DEPTH + 10:  # with room for the values in the deepest kernel
        raise RecursionError
    match node:
        case ast.Call(ast.Name(name), args, keywords) if all(k.arg for k in keywords):
            named = {str(k.arg): _build(k.value, depth + 1) for k in keywords}
            if len(named) < len(keywords):
                raise ValueError(f"an argument of {name} is given twice")
            return _find(name)(*(_build(arg, depth + 1) for arg in args), **named)
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            operands = _build(left, depth + 1), _build(right, depth + 1)
            if not any(isinstance(operand, Kernel) for operand in operands):
                raise ValueError("+ and * need a kernel on one side")
            return _OPERATORS[type(op)](*operands)
        case ast.List(elements) | ast.Tuple(elements):
            values = [_build(element, depth + 1) for element in elements]
            return values if isinstance(node, ast.List) else tuple(values)
        case ast.Name(name):
            raise ValueError(f"write {_find(name).__name__}(), with brackets")
        case ast.Dict(keys, entries) if None not in keys:
            return {
                _build(key, depth + 1): _build(entry, depth + 1)
                for key, entry in zip(filter(None, keys), entries, strict=True)
            }
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, ast.Constant(int() | float()) as number):
            return _build(number, depth) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.Constant(float() as value) if not math.isfinite(value):
            raise ValueError("a number in it is too large")
        case ast.Constant(None | int() | float() | str() | bytes() as plain):
            return plain
    raise ValueError("only kernels, plain values, + and * are allowed")


def _find(name: str) -> type[Parameters]:
    classes = public_classes()
    if name in classes:
        return classes[name]
    by_lower = {known.lower(): known for known in classes}
    if close := difflib.get_close_matches(name.lower(), by_lower, n=1):
        raise ValueError(f"{name} isn't known; did you mean {by_lower[close[0]]}()?")
    raise ValueError(f"{name} isn't known; put text in quotes, or use one of {', '.join(classes)}")
