"""A Weisfeiler-Lehman colour written as the neighbourhood that it stands for."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from structk.kernels.graphs.flatten import label_text
from structk.kernels.vocabulary import Vocabulary

#: Among a vocabulary's symbols once it has met a directed graph, where arcs needn't lead back.
DIRECTED = object()
_MOST_BRANCHES = 40
_MOST_LETTERS = 300


@dataclass
class _Branch:
    colour: int
    arc_label: int = 0
    #: The arc to the parent as this colour's key has it, which is left out.
    back: int | None = None
    children: list[_Branch] = field(default_factory=list)


def name_colour(colour: int, vocabulary: Vocabulary) -> str:
    """Such as "radius 2: N(C(C, C), O, O)": each node's label, then its further neighbours.

    A ring is unrolled. A large tree is cut short, and ends in "..." and the colour's number.
    """

    def key(colour: int) -> list[int]:
        return memoryview(vocabulary.features[colour]).cast("q").tolist()

    def history(colour: int) -> list[int]:
        """A node's colours back to round 0, and then the complement of its label."""
        colours = [colour]
        while colours[-1] >= 0:
            colours.append(key(colours[-1])[0])
        return colours

    def write(branch: _Branch) -> str:
        text = label_text(~history(branch.colour)[-1], vocabulary.symbols)
        if branch.arc_label:
            text = f"[{label_text(branch.arc_label, vocabulary.symbols)}] {text}"
        if not branch.children:
            return text
        counts = sorted(Counter(map(write, branch.children)).items())
        parts = [f"{n} x {part}" if n > 3 else ", ".join([part] * n) for part, n in counts]
        return f"{text}({', '.join(parts)})"

    undirected = vocabulary.symbols.find(DIRECTED) is None
    root = _Branch(colour)
    level, n_branches = [root], 1
    while level:
        for branch in level:
            last, *arcs = key(branch.colour)
            if branch.back in arcs:
                arcs.remove(branch.back)
            # A child's key holds this node's colour of two rounds ago.
            older = key(last)[0] if arcs and undirected else -1
            branch.children = [
                _Branch(
                    arc & 0xFFFFFFFF, arc >> 32, arc >> 32 << 32 | older if older >= 0 else None
                )
                for arc in arcs
            ]
        children = [child for branch in level for child in branch.children]
        n_branches += len(children)
        if n_branches > _MOST_BRANCHES and level[0] is not root:
            for branch in level:
                branch.children = []
            break
        level = children
    text = f"radius {len(history(colour)) - 2}: {write(root)}"
    return f"{text[:_MOST_LETTERS]} ... #{colour}" if level or len(text) > _MOST_LETTERS else text
