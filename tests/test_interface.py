"""A program written against a release keeps working."""

import inspect

import pytest

import structk
from structk.kernels.expression import public_classes
from tests.interface import breaks, current, recorded

LEARNERS = [name for name in structk.__all__ if hasattr(getattr(structk, name), "fit")]
CLASSES = [*public_classes().values(), *(getattr(structk, name) for name in LEARNERS)]


def test_every_recorded_name_argument_and_flag_still_works():
    assert breaks(recorded(), current()) == []


def test_whatever_is_public_is_recorded():
    assert current() == recorded(), "if it is meant to stay, run python -m tests.interface"


@pytest.mark.parametrize(
    ("now", "broken"),
    [
        ("X Y=None *jobs=1 *more=0", False),
        ("X Y=None *jobs=2", True),
        ("X Z=None Y=None *jobs=1", True),
        ("X Y=None *jobs=1 *needed", True),
        ("X Y=None", True),
    ],
)
def test_what_counts_as_a_break(now, broken):
    assert bool(breaks({"f": ["X", "Y=None", "*jobs=1"]}, {"f": now.split()})) == broken


@pytest.mark.parametrize("kind", CLASSES, ids=lambda kind: kind.__name__)
def test_optional_arguments_after_the_first_are_keyword_only(kind):
    later = list(inspect.signature(kind).parameters.values())[1:]
    assert [p.name for p in later if p.default is not p.empty and p.kind != p.KEYWORD_ONLY] == []
