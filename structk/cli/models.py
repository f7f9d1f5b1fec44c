"""An estimator with what the command line must remember about it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from structk.cli.inputs import Examples, stream_examples
from structk.cli.matrices import read_precomputed
from structk.cli.options import PRECOMPUTED, Reading, Running
from structk.errors import DataError
from structk.io.tables.headings import Headings
from structk.modelfile import read_model, write_model
from structk.workflow.defaults import Scaling
from structk.workflow.tasks import Classification, Novelty, Task, task_of
from structk.workflow.validation import kernel_of

_REMEMBERED = {"kind": str, "n_items": int, "reading": dict, "columns": dict, "scaling": dict}


@dataclass
class Model:
    estimator: Any
    #: None for an estimator that doesn't predict.
    task: Task | None
    #: What the training items were, as `Examples` has it, and how they were read.
    kind: str | None = None
    n_items: int | None = None
    reading: dict[str, Any] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    scaling: Scaling = field(default_factory=dict)

    def save(self, path: Path) -> None:
        self._configure(verbose=False, n_jobs=None)
        metadata = {name: getattr(self, name) for name in _REMEMBERED}
        if isinstance(self.task, Novelty):
            metadata["normal"] = self.task.normal
        elif isinstance(self.task, Classification):
            metadata["positive"] = self.task.positive
        write_model(self.estimator, path, metadata)

    @classmethod
    def load(cls, path: Path, running: Running | None = None) -> Self:
        """Any saved estimator, also one that was saved from Python."""
        estimator, saved = read_model(path)
        for name, kind in {**_REMEMBERED, "positive": str, "normal": list}.items():
            if not isinstance(saved.get(name), kind | None):
                raise DataError(f"{path} is damaged: its entry {name!r} isn't a {kind.__name__}")
        task = task_of(estimator, saved.get("positive"), saved.get("normal"))
        model = cls(
            estimator, task, **{k: saved[k] for k in _REMEMBERED if saved.get(k) is not None}
        )
        if not all(map(_is_scale, model.scaling.values())):
            raise DataError(f"{path} is damaged: the scales of its attributes aren't two vectors")
        model.reading = Reading.worth_remembering(model.reading)
        if running is not None:
            model._configure(n_jobs=running.jobs, verbose=False, decision_function_shape="ovr")
        return model

    @property
    def kernel(self) -> Any:
        return kernel_of(self.estimator)

    @property
    def precomputed(self) -> bool:
        return isinstance(self.kernel, str) and self.kernel == PRECOMPUTED

    def feature_name(self, name: str) -> str:
        """A feature's name, with a table's heading in the place of `x0`."""
        if self.kind != "vector" or "like" not in self.reading:
            return name
        names = Headings.of(self.reading["like"]).data_names
        return {f"x{j}": heading for j, heading in enumerate(names)}.get(name, name)

    def _configure(self, **params: Any) -> None:
        own = self.estimator.get_params(deep=False)
        self.estimator.set_params(**{k: v for k, v in params.items() if k in own})

    def read(self, data: Sequence[str], reading: Reading) -> Iterator[Examples]:
        """DATA a block at a time, prepared as the training data was."""
        numeric = not isinstance(self.task, Classification)
        blocks = (
            [read_precomputed(data, reading, numeric=numeric)]
            if self.precomputed
            else stream_examples(data, reading, self.reading, numeric=numeric)
        )
        for examples in blocks:
            self._check(examples)
            examples.rescale(self.scaling)
            yield examples

    def _check(self, examples: Examples) -> None:
        if self.kind is not None and examples.kind != self.kind:
            may_be_smiles = (self.kind, examples.kind) == ("graph", "sequence")
            raise DataError(
                f"{examples.name}: the model was trained on {self.kind}s, not {examples.kind}s"
                + "; if they are SMILES, pass --structure molecule" * may_be_smiles
            )
        width = getattr(self.estimator, "n_features_in_", None)
        dense = examples.kind == "vector" and isinstance(examples.X, np.ndarray)
        if dense and width is not None and examples.X.shape[1] != width:
            raise DataError(
                f"{examples.name} holds vectors of width {examples.X.shape[1]:,}, but the model "
                f"was trained on {width:,}; `structk info` shows which columns are read"
            )
        advice = "write it with `structk gram DATA --against TRAINING_DATA`"
        if self.precomputed and width is not None and examples.X.shape[1] != width:
            raise DataError(
                f"{examples.name} has {examples.X.shape[1]:,} columns, but needs one for each of "
                f"the {width:,} training items; {advice}"
            )
        ours, theirs = self.columns.get("kernel"), examples.columns.get("kernel")
        if ours is not None and theirs not in (None, ours):
            raise DataError(
                f"{examples.name} was computed with {theirs}, but the training matrix with "
                f"{ours}; write it again with that --kernel"
            )
        if any(examples.columns.get(k, digest) != digest for k, digest in self.columns.items()):
            raise DataError(
                f"{examples.name}: its columns aren't the training items in their order; {advice}"
            )


def _is_scale(pair: object) -> bool:
    return (
        isinstance(pair, tuple)
        and len(pair) == 2
        and all(isinstance(v, np.ndarray) and v.ndim == 1 and v.dtype.kind == "f" for v in pair)
    )
