"""Kernels on graphs."""

from structk.kernels.graphs.graph_hopper import GraphHopper
from structk.kernels.graphs.graphlet import Graphlet
from structk.kernels.graphs.histograms import EdgeHistogram, VertexHistogram
from structk.kernels.graphs.nspdk import NSPDK
from structk.kernels.graphs.random_walk import RandomWalk
from structk.kernels.graphs.shortest_path import ShortestPath
from structk.kernels.graphs.tanimoto import Tanimoto
from structk.kernels.graphs.weisfeiler_lehman import WeisfeilerLehman, WeisfeilerLehmanAssignment

__all__ = [
    "NSPDK",
    "EdgeHistogram",
    "GraphHopper",
    "Graphlet",
    "RandomWalk",
    "ShortestPath",
    "Tanimoto",
    "VertexHistogram",
    "WeisfeilerLehman",
    "WeisfeilerLehmanAssignment",
]
