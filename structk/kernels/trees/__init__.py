"""Kernels on trees."""

from structk.kernels.trees.subset import SubsetTree

__all__ = ["SubsetTree"]
