"""Kernels made of kernels on parts, fields and pairs."""

from structk.kernels.composite.convolution import Convolution
from structk.kernels.composite.decompositions import Edges, Productions, Windows
from structk.kernels.composite.equality import Delta
from structk.kernels.composite.field import Field
from structk.kernels.composite.pairs import PairSum, Preference
from structk.kernels.composite.pairwise import Pairwise

__all__ = [
    "Convolution",
    "Delta",
    "Edges",
    "Field",
    "PairSum",
    "Pairwise",
    "Preference",
    "Productions",
    "Windows",
]
