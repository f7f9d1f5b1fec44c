"""Gram matrices and scores on a Dask cluster. Needs the `dask` extra."""

from structk.distributed.scores import decision_function
from structk.distributed.tiles import gram

__all__ = ["decision_function", "gram"]
