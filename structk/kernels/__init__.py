"""Kernels on vectors, sequences, trees and graphs, and ways to combine them."""

from structk.kernels import composite, graphs, sequences, trees
from structk.kernels.base import Kernel, Normalized, Product, Scaled, Sum
from structk.kernels.composite import *  # noqa: F403
from structk.kernels.expression import parse
from structk.kernels.graphs import *  # noqa: F403
from structk.kernels.sequences import *  # noqa: F403
from structk.kernels.trees import *  # noqa: F403
from structk.kernels.vectors import RBF, Linear, Polynomial, Sigmoid

__all__ = [
    "RBF",
    "Kernel",
    "Linear",
    "Normalized",
    "Polynomial",
    "Product",
    "Scaled",
    "Sigmoid",
    "Sum",
    "parse",
]
__all__ += composite.__all__
__all__ += graphs.__all__
__all__ += sequences.__all__
__all__ += trees.__all__
