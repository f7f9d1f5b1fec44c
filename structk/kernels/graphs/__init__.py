"""Kernels on graphs."""

from structk.kernels.graphs.weisfeiler_lehman import WeisfeilerLehman

__all__ = ["WeisfeilerLehman"]
