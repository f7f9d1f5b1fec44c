"""Reading data files: one module a format, and one opener that they all share."""

from structk.io.dataset import Dataset
from structk.io.reading import read

__all__ = ["Dataset", "read"]
