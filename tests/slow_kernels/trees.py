"""The tree kernels as they are defined. A tree is a pair of a label and a tuple of trees."""

from collections import Counter
from functools import cache
from itertools import combinations, product
from math import prod, sqrt


def nodes(tree):
    """All subtrees, in pre-order."""
    return [tree, *(node for child in tree[1] for node in nodes(child))]


def production(tree):
    return tree[0], [child[0] for child in tree[1]]


def subset_delta(a, b, decay, stop=1):
    """With stop=0, a fragment can't stop above the leaves: the subtree kernel."""
    if not a[1] or production(a) != production(b):
        return 0
    pairs = [(c, d) for c, d in zip(a[1], b[1], strict=True) if c[1] or d[1]]
    return decay * prod(stop + subset_delta(c, d, decay, stop) for c, d in pairs)


def subset_tree(x, y, decay, leaves=False, stop=1):
    return sum(
        subset_delta(a, b, decay, stop) + decay * (leaves and a == b and not a[1])
        for a in nodes(x)
        for b in nodes(y)
    )


def subsequences(n, cap):
    """Positions among n children, with the number skipped between them."""
    for length in range(1, min(n, cap or n) + 1):
        for chosen in combinations(range(n), length):
            yield chosen, chosen[-1] - chosen[0] + 1 - length


def partial_delta(decay=0.4, depth_decay=0.4, terminal_factor=1, max_subsequence=None, alike=None):
    """Delta as a function of two nodes. `alike` gives the similarity of two different labels."""

    @cache
    def delta(a, b):
        weight = depth_decay * (1 if a[0] == b[0] else alike(a[0], b[0]) if alike else 0)
        if not (weight and a[1] and b[1]):
            return weight * decay**2 * terminal_factor
        total = sum(
            decay ** (g + h)
            * prod(delta(a[1][i], b[1][j]) for i, j in zip(ours, theirs, strict=True))
            for ours, g in subsequences(len(a[1]), max_subsequence)
            for theirs, h in subsequences(len(b[1]), max_subsequence)
            if len(ours) == len(theirs)
        )
        return weight * (decay**2 + total)

    return delta


def gram(X, Y, delta):
    return [[sum(delta(a, b) for a in nodes(x) for b in nodes(y)) for y in Y] for x in X]


def subset_fragments(node, decay):
    """Each fragment with this node at its top, and its value as a feature."""
    if node[1]:
        choices = [[((child[0], ()), 1), *subset_fragments(child, decay)] for child in node[1]]
        for parts in product(*choices):
            children, values = zip(*parts, strict=True)
            yield (node[0], children), sqrt(decay) * prod(values)


def partial_fragments(node, decay, depth_decay, terminal_factor, cap):
    yield (node[0], ()), decay * sqrt(depth_decay * (1 if node[1] else terminal_factor))
    below = [list(partial_fragments(c, decay, depth_decay, terminal_factor, cap)) for c in node[1]]
    for chosen, skipped in subsequences(len(below), cap):
        for parts in product(*(below[i] for i in chosen)):
            children, values = zip(*parts, strict=True)
            yield (node[0], children), sqrt(depth_decay) * decay**skipped * prod(values)


def fragment_weights(trees, coefficients, fragments):
    weights = Counter()
    for tree, coefficient in zip(trees, coefficients, strict=True):
        for node in nodes(tree):
            for fragment, value in fragments(node):
                weights[fragment] += coefficient * value
    return weights
