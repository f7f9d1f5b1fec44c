"""Classes as people write them, and which of two is the positive one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from structk.arrays import Array
from structk.errors import DataError

_POSITIVE = {"1", "+1", "1.0", "+", "pos", "positive", "true", "yes", "active"}


def label_text(label: Any) -> str:
    """A label as text, a whole number without its point.

    >>> label_text(-1.0), label_text("007")
    ('-1', '007')
    """
    whole = isinstance(label, float | np.floating) and float(label).is_integer()
    return str(int(label)) if whole else str(label)


def label_texts(labels: Array | Sequence[Any]) -> list[str]:
    return [label_text(label) for label in np.asarray(labels).tolist()]


def find_class(name: str, classes: Sequence[str]) -> str | None:
    """The class spelled `name`, or else the only one that is the same number: +1 finds 1."""
    if name in classes:
        return name
    number = _number(name)
    same = [] if number is None else [c for c in classes if _number(c) == number]
    return same[0] if len(same) == 1 else None


def as_classes(labels: Array, classes: Sequence[str]) -> list[str]:
    """The labels as text, each spelled as in `classes` if it is one of them."""
    texts = label_texts(labels)
    spelling = {text: find_class(text, classes) or text for text in set(texts)}
    return [spelling[text] for text in texts]


def positive_class(
    classes: Sequence[str], *, asked: str | None = None, first_named: str | None = None
) -> str | None:
    """The class that scores rise towards, or None unless there are two.

    >>> positive_class(["pos", "random"]), positive_class(["a", "b"])
    ('pos', 'b')
    """
    if asked is not None:
        found = find_class(asked, classes)
        if len(classes) != 2:
            raise DataError(f"a positive class needs two classes, but there are {len(classes)}")
        if found is None:
            raise DataError(f"the positive class {asked!r} isn't {classes[0]!r} or {classes[1]!r}")
        return found
    if len(classes) != 2:
        return None
    if first_named is not None and first_named in classes:
        return first_named
    return next((name for name in reversed(classes) if name.lower() in _POSITIVE), classes[1])


def label_numbers(labels: Array, training: Array, first_named: str | None = None) -> list[str]:
    """Labels for a format that takes only numbers, coded by the classes among `training`.

    Numbers stay. Two classes become +1 and -1, more are counted from 1, and a stranger is 0.

    >>> label_numbers(np.array(["pos", "neg"]), np.array(["neg", "pos"]))
    ['+1', '-1']
    """
    texts, classes = label_texts(labels), label_texts(np.unique(training))
    if all(_number(text) is not None for text in {*texts, *classes}):
        return texts
    codes = {name: str(number) for number, name in enumerate(classes, 1)}
    if (positive := positive_class(classes, first_named=first_named)) is not None:
        codes = {name: "+1" if name == positive else "-1" for name in classes}
    return [codes.get(text, "0") for text in texts]


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
