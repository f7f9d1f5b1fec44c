"""The only classes that a model file may name."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import structk
from structk.kernels.expression import public_classes
from structk.kernels.parameters import Parameters


def is_estimator(value: Any) -> bool:
    kind = type(value)
    return kind.__module__.startswith("structk.") and estimator_class(kind.__name__) is kind


def is_fitted(estimator: Any) -> bool:
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    return True


def estimator_class(name: str) -> type | None:
    """The estimator that structk exports under this name, if any."""
    found = getattr(structk, name) if name in structk.__all__ else None
    return found if isinstance(found, type) and hasattr(found, "_set_state") else None


def parameters_class(name: str) -> type[Parameters] | None:
    """The public kernel, decomposition or structured problem of this name, if any."""
    if found := public_classes().get(name):
        return found
    if name in import_module("structk.structured").__all__:
        return Parameters._known.get(name)
    return None
