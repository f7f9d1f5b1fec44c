"""Kernels on sequences."""

from structk.kernels.sequences.spectrum import Spectrum

__all__ = ["Spectrum"]
