"""Keeps a fitted estimator in one versioned file, which is loaded without running any code."""

from __future__ import annotations

import json
import os
from typing import Any

from structk.errors import DataError, warn
from structk.modelfile.classes import is_estimator, is_fitted
from structk.modelfile.container import damaged, is_model_file, read_parts, write_parts
from structk.modelfile.decoding import Functions, decode
from structk.modelfile.encoding import Encoder

__all__ = ["is_model_file", "load", "read_model", "save", "write_model"]


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Writes a fitted structk estimator to a file, which is replaced whole or not at all.

    Raises TypeError, before writing, if the model holds a lambda, another library's estimator
    or any other object that isn't plain data.
    """
    write_model(model, path, {})


def load(path: str | os.PathLike[str], *, functions: Functions | None = None) -> Any:
    """The estimator that `save` or `structk train` wrote.

    Parameters
    ----------
    path : path
    functions : mapping, optional
        Your own functions that the model uses, by name. The file keeps only their names.

    Raises
    ------
    DataError
        If the file is damaged, isn't a model, or needs a newer structk or a function.
    """
    model, metadata = read_model(path, functions)
    if isinstance(scaling := metadata.get("scaling"), dict) and scaling:
        warn(
            f"{path} was trained on node attributes that `structk train` standardised, and the "
            "estimator alone doesn't do so; use `structk predict`, or train with --no-standardize"
        )
    return model


def write_model(model: Any, path: str | os.PathLike[str], metadata: dict[str, Any]) -> None:
    """`save`, with plain data that the command line keeps beside the model."""
    if not is_estimator(model):
        raise TypeError(
            f"save(model, path) takes one of structk's estimators, not a "
            f"{type(model).__module__}.{type(model).__name__}; use pickle for others"
        )
    if not is_fitted(model):
        from sklearn.exceptions import NotFittedError

        raise NotFittedError(f"this {type(model).__name__} isn't fitted; call fit before saving")
    encoder = Encoder()
    content = encoder.encode([model, metadata])
    text = json.dumps(content, ensure_ascii=False, check_circular=False, separators=(",", ":"))
    write_parts(path, text.encode("utf-8", "surrogatepass"), encoder.arrays)


def read_model(
    path: str | os.PathLike[str], functions: Functions | None = None
) -> tuple[Any, dict[str, Any]]:
    """`load`, with the metadata that was saved beside the model."""
    try:
        match decode(*read_parts(path), functions or {}):
            case [model, dict(metadata)] if _is_usable(model):
                return model, metadata
        raise damaged("it holds no fitted model")
    except DataError as error:
        raise DataError(f"{os.fspath(path)}: {error}") from error.__cause__


def _is_usable(model: Any) -> bool:
    try:
        return is_estimator(model) and is_fitted(model)
    except (AttributeError, TypeError, ValueError):  # scikit-learn consults the loaded parameters
        return False
