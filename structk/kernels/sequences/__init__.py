"""Kernels on sequences."""

from structk.kernels.sequences.gapped_kmer import GappedKmer
from structk.kernels.sequences.gappy_pair import GappyPair
from structk.kernels.sequences.mismatch import Mismatch
from structk.kernels.sequences.spectrum import Spectrum
from structk.kernels.sequences.subsequence import Subsequence
from structk.kernels.sequences.weighted_degree import WeightedDegree

__all__ = ["GappedKmer", "GappyPair", "Mismatch", "Spectrum", "Subsequence", "WeightedDegree"]
