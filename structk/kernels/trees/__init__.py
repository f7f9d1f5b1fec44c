"""Kernels on trees."""

from structk.kernels.trees.partial import PartialTree
from structk.kernels.trees.smoothed import SmoothedPartialTree
from structk.kernels.trees.subset import SubsetTree
from structk.kernels.trees.subtree import Subtree

__all__ = ["PartialTree", "SmoothedPartialTree", "SubsetTree", "Subtree"]
