"""Rerank candidate parses: learn to prefer a sentence's true tree to damaged copies of it."""

import random

from nltk import Tree

from structk import RankSVM, datasets
from structk.kernels import SubsetTree
from structk.rankings import mean_reciprocal_rank

chance = random.Random(0)


def damaged(tree: Tree) -> Tree:
    """A copy in which one node has taken another's label."""
    copy = tree.copy(deep=True)
    nodes = list(copy.subtrees())
    node = chance.choice(nodes)
    node.set_label(
        chance.choice([other.label() for other in nodes if other.label() != node.label()])
    )
    return copy


# Each sentence is a group of five candidates, of which the true parse has the higher grade.
parses = [Tree.fromstring(text) for text in datasets.load("questions").X[:300]]
X = [candidate for tree in parses for candidate in [tree, *(damaged(tree) for _ in range(4))]]
y, groups = [1, 0, 0, 0, 0] * len(parses), [i // 5 for i in range(len(X))]

model = RankSVM(SubsetTree(), C=10).fit(X[:1000], y[:1000], groups=groups[:1000])
X, y, groups = X[1000:], y[1000:], groups[1000:]
print(f"pairs in order: {model.score(X, y, groups=groups):.1%}")
print(f"mean reciprocal rank: {mean_reciprocal_rank(y, model.predict(X), groups):.3f}")
