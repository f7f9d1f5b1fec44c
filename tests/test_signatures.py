import inspect

import pytest

import structk
from structk.kernels.expression import public_classes

LEARNERS = [name for name in structk.__all__ if hasattr(getattr(structk, name), "fit")]
CLASSES = [*public_classes().values(), *(getattr(structk, name) for name in LEARNERS)]


@pytest.mark.parametrize("kind", CLASSES, ids=lambda kind: kind.__name__)
def test_optional_arguments_after_the_first_are_keyword_only(kind):
    later = list(inspect.signature(kind).parameters.values())[1:]
    assert [p.name for p in later if p.default is not p.empty and p.kind != p.KEYWORD_ONLY] == []
