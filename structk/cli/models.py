"""An estimator with what the command line must remember about it."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from structk.arrays import Floats, Items
from structk.cli.inputs import Examples
from structk.errors import DataError
from structk.labels import label_texts, positive_class
from structk.modelfile import read_model, write_model
from structk.reports import Outcome

#: Flags that change what an item is, so that prediction has to repeat them.
SHAPING = ("tokens", "zero_based")
_REMEMBERED = {"positive": str, "kind": str, "columns": str, "n_items": int, "reading": dict}


@dataclass
class Model:
    estimator: Any
    positive: str | None = None
    #: What the training items were, as `Examples` has it.
    kind: str | None = None
    columns: str | None = None
    n_items: int | None = None
    reading: dict[str, Any] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        write_model(self.estimator, path, {name: getattr(self, name) for name in _REMEMBERED})

    @classmethod
    def load(cls, path: Path) -> Self:
        """Any saved estimator, also one that was saved from Python."""
        estimator, saved = read_model(path)
        known: dict[str, Any] = {
            k: v for k, v in saved.items() if isinstance(v, _REMEMBERED.get(k, ()))
        }
        model = cls(estimator, **known)
        model.reading = {k: v for k, v in model.reading.items() if k in SHAPING}
        model.positive = positive_class(model.classes, asked=model.positive)
        return model

    @property
    def classes(self) -> list[str]:
        return label_texts(getattr(self.estimator, "classes_", np.empty(0)))

    @property
    def kernel(self) -> Any:
        return getattr(self.estimator, "kernel", None)

    @property
    def precomputed(self) -> bool:
        return isinstance(self.kernel, str) and self.kernel == "precomputed"

    def configure(self, **params: Any) -> None:
        """Sets those of the parameters that the estimator has."""
        own = self.estimator.get_params(deep=False)
        self.estimator.set_params(**{k: v for k, v in params.items() if k in own})

    def check(self, examples: Examples) -> None:
        if self.kind is not None and examples.kind != self.kind:
            raise DataError(
                f"{examples.name}: the model was trained on {self.kind}s, not {examples.kind}s"
            )
        width = getattr(self.estimator, "n_features_in_", None) if self.precomputed else None
        advice = "write it with `structk gram DATA --against TRAINING_DATA`"
        if width is not None and examples.X.shape[1] != width:
            raise DataError(
                f"{examples.name} has {examples.X.shape[1]:,} columns, but needs one for each of "
                f"the {width:,} training items; {advice}"
            )
        if self.columns and examples.columns and self.columns != examples.columns:
            raise DataError(
                f"{examples.name}: its columns aren't the training items in their order; {advice}"
            )

    def predict(self, X: Items) -> Outcome:
        scores: Floats = self.estimator.decision_function(X)
        outcome = Outcome.of_scores(scores, self.classes, self.positive)
        if len(self.classes) > 2 and not getattr(self.estimator, "break_ties", True):
            outcome.predicted = label_texts(self.estimator.predict(X))
        return outcome
