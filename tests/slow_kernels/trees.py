"""The tree kernels as they are defined. A tree is a pair of a label and a tuple of trees."""

from math import prod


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
