"""Kernels on vectors, sequences, trees and graphs, and ways to combine them."""

from structk.kernels.base import Kernel, Normalized, Product, Scaled, Sum
from structk.kernels.composite import (
    Convolution,
    Delta,
    Edges,
    Field,
    PairSum,
    Pairwise,
    Preference,
    Productions,
    Windows,
)
from structk.kernels.distances import kernel_distances
from structk.kernels.expression import parse
from structk.kernels.graphs import (
    NSPDK,
    EdgeHistogram,
    GraphHopper,
    Graphlet,
    RandomWalk,
    ShortestPath,
    Tanimoto,
    VertexHistogram,
    WeisfeilerLehman,
    WeisfeilerLehmanAssignment,
)
from structk.kernels.matrices import check_gram, nearest_psd, normalize_gram
from structk.kernels.sequences import (
    GappedKmer,
    GappyPair,
    Mismatch,
    Spectrum,
    Subsequence,
    WeightedDegree,
)
from structk.kernels.trees import PartialTree, SmoothedPartialTree, SubsetTree, Subtree
from structk.kernels.vectors import RBF, Linear, Polynomial, Sigmoid

__all__ = [
    "NSPDK",
    "RBF",
    "Convolution",
    "Delta",
    "EdgeHistogram",
    "Edges",
    "Field",
    "GappedKmer",
    "GappyPair",
    "GraphHopper",
    "Graphlet",
    "Kernel",
    "Linear",
    "Mismatch",
    "Normalized",
    "PairSum",
    "Pairwise",
    "PartialTree",
    "Polynomial",
    "Preference",
    "Product",
    "Productions",
    "RandomWalk",
    "Scaled",
    "ShortestPath",
    "Sigmoid",
    "SmoothedPartialTree",
    "Spectrum",
    "Subsequence",
    "SubsetTree",
    "Subtree",
    "Sum",
    "Tanimoto",
    "VertexHistogram",
    "WeightedDegree",
    "WeisfeilerLehman",
    "WeisfeilerLehmanAssignment",
    "Windows",
    "check_gram",
    "kernel_distances",
    "nearest_psd",
    "normalize_gram",
    "parse",
]
