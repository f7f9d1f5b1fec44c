"""The problems that StructuredSVM learns: what an output is, and how to find the best one."""

from structk.structured.alignment import Alignment
from structk.structured.chain import Chain
from structk.structured.grammar import Grammar
from structk.structured.problem import Problem

__all__ = ["Alignment", "Chain", "Grammar", "Problem"]
