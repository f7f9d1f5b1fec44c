"""For each problem, a few examples so small that all their outputs can be listed."""

from typing import Any, NamedTuple

import numpy as np
from nltk import Tree

from structk.structured import Alignment, Chain, Grammar
from tests.structured import slow


class Case(NamedTuple):
    blank: Any
    X: list
    y: list
    outputs: Any
    features: Any
    loss: Any

    @property
    def problem(self):
        return self.blank.fitted_to(self.X, self.y)


rng = np.random.default_rng(0)
TOKENS = [rng.normal(size=(n, 3)) * (rng.random((n, 3)) < 0.7) for n in [1, 2, 3, 3, 3]]
TAGS = [list(tags) for tags in ["a", "eb", "cca", "bda", "aae"]]
ALIGNED = [("AC-G", "A-TG"), ("GAT", "--T"), ("--", "CC"), ("A--C", "GTTC"), ("AAN", "A-A")]
TREES = [
    Tree.fromstring(text)
    for text in [
        "(S (NP (N fish)) (VP (V swim)))",
        "(S (NP (NP (N cats))) (VP (V fish) (NP (N fish))))",
        "(S (VP (V swim) to (NP (N cats))))",
        "(NP (NP (N cats)) (C and) (NP (N fish)))",
        "(NP (N sea lions) (N swim))",
        "(S (VP (V fish)))",
    ]
]
CASES = {
    "chain": Case(Chain(), TOKENS, TAGS, slow.taggings, slow.tagging_features, slow.tagging_loss),
    "alignment": Case(
        Alignment(letters="ACGT"),
        list(map(slow.ungapped, ALIGNED)),
        ALIGNED,
        slow.alignments,
        slow.alignment_features,
        slow.alignment_loss,
    ),
    "grammar": Case(
        Grammar(),
        [tree.leaves() for tree in TREES],
        TREES,
        slow.parses,
        slow.parse_features,
        slow.parse_loss,
    ),
}
