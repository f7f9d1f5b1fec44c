"""Pictures of matrices, curves and explanations. Each function takes `ax=` and returns it."""

try:
    import matplotlib  # noqa: F401
except ImportError as error:
    raise ImportError(
        "plotting needs matplotlib; install structk with its plot extra: "
        "pip install '.[plot]' in its folder"
    ) from error

from structk.plot.curves import precision_recall, roc, validation_curve
from structk.plot.matrices import embedding, gram
from structk.plot.shares import attribution, features

__all__ = [
    "attribution",
    "embedding",
    "features",
    "gram",
    "precision_recall",
    "roc",
    "validation_curve",
]
