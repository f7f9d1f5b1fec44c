"""Generated items, and the definitions that the composite kernels are compared with."""

import networkx as nx
import numpy as np

rng = np.random.default_rng(0)


def word(low, high, letters="ACGT"):
    return "".join(rng.choice(list(letters), rng.integers(low, high + 1)))


def tree(depth=3):
    if depth == 0 or rng.random() < 0.2:
        return f"({word(1, 1, 'DN')} {word(1, 1, 'abc')})"
    return f"({word(1, 1, 'SPV')} {' '.join(tree(depth - 1) for _ in range(rng.integers(1, 4)))})"


def graph(seed):
    made = nx.gnp_random_graph(int(rng.integers(1, 8)), 0.4, seed=seed, directed=seed % 3 == 0)
    for _, data in made.nodes(data=True):
        data.update(label=word(1, 1, "CNO"), place=rng.normal(size=2))
    for *_, data in made.edges(data=True):
        data["label"] = word(1, 1, "-=")
    return made


STRINGS = [word(0, 25) for _ in range(60)]
TREES = [tree() for _ in range(60)]
GRAPHS = [graph(seed) for seed in range(60)]
VECTORS = rng.normal(size=(60, 4))
RECORDS = [
    {"text": text + "ACG", "tree": parse, "vector": vector, "size": len(text), "bag": {text[:1]: 2}}
    for text, parse, vector in zip(STRINGS, TREES, VECTORS, strict=True)
]
PAIRS = [(TREES[i], TREES[j]) for i, j in rng.integers(25, size=(60, 2))]


def splits(text):
    for cut in range(1, len(text)):
        yield text[:cut][-3:], len(text) - cut


def overlap(a, b):
    return len(set(a) & set(b))


def convolve(decompose, functions, X, Y):
    """Haussler's sum, written out."""

    def value(x, y):
        return sum(
            np.prod([f(a, b) for f, a, b in zip(functions, s, t, strict=True)])
            for s in decompose(x)
            for t in decompose(y)
        )

    return np.array([[value(x, y) for y in Y] for x in X], dtype=float)
