"""Every output of small inputs, their features written out, and generated examples."""

from collections import Counter
from itertools import combinations, pairwise, product

import numpy as np
from nltk import Tree


def taggings(problem, x):
    return [list(tags) for tags in product(problem.tags, repeat=len(x))]


def tagging_features(problem, x, y):
    n, columns = len(problem.tags), [problem.tags.index(tag) for tag in y]
    table = np.zeros((problem.n_features + n + 2, n))
    for token, column in zip(x, columns, strict=True):
        table[: problem.n_features, column] += token
    for before, after in pairwise(columns):
        table[problem.n_features + before, after] += 1
    table[-2, columns[0]] = table[-1, columns[-1]] = 1
    return table.ravel()


def tagging_loss(truth, y):
    return int(np.sum(np.array(truth) != y))


def alignments(problem, x):
    a, b = x
    if not (a and b):
        return [(a + "-" * len(b), "-" * len(a) + b)]
    firsts = [(a[0], b[0], a[1:], b[1:]), (a[0], "-", a[1:], b), ("-", b[0], a, b[1:])]
    return [(p + s, q + t) for p, q, *rest in firsts for s, t in alignments(problem, rest)]


def alignment_features(problem, x, y):
    columns = list(zip(*y, strict=True))
    paired = [column for column in columns if "-" not in column]
    gaps = [run for row in y for run in "".join(c if c == "-" else " " for c in row).split()]
    equal = sum(a == b for a, b in paired)
    table = [paired.count(pair) for pair in product(problem.letters, repeat=2)]
    return np.array([equal, len(paired) - equal, len(gaps), sum(map(len, gaps)), *table])


def alignment_loss(truth, y):
    def partners(rows):
        return [
            None if other[c] == "-" else len(other[:c].replace("-", ""))
            for row, other in (rows, rows[::-1])
            for c in range(len(row))
            if row[c] != "-"
        ]

    return sum(a != b for a, b in zip(partners(truth), partners(y), strict=True))


def parses(problem, x):
    def bottoms(label, words):
        if len(words) == 1 and ("tag", label) in problem.rules:
            yield Tree(label, words)
        for side in (rule[2:] for rule in problem.rules if rule[:2] == ("branch", label)):
            for cuts in combinations(range(1, len(words)), len(side) - 1):
                pieces = [words[a:b] for a, b in pairwise([0, *cuts, len(words)])]
                for children in product(*map(tops, side, pieces)):
                    yield Tree(label, children)

    def tops(symbol, words):
        if isinstance(symbol, tuple):
            yield from words if tuple(words) == symbol else []
        for chain in (rule[1:] for rule in problem.rules if rule[:2] == ("chain", symbol)):
            for tree in bottoms(chain[-1], words):
                for label in chain[-2::-1]:
                    tree = Tree(label, [tree])
                yield tree

    return [tree for rule in problem.rules if rule[0] == "root" for tree in tops(rule[1], x)]


def parse_features(problem, x, y):
    def rules(tree):
        chain = [tree.label()]
        while len(tree) == 1 and isinstance(tree[0], Tree):
            tree = tree[0]
            chain.append(tree.label())
        yield "chain", *chain
        if len(tree) == 1:
            yield from [("tag", chain[-1]), ("word", chain[-1], tree[0])]
            return
        yield "branch", chain[-1], *(c.label() if isinstance(c, Tree) else (c,) for c in tree)
        for child in tree:
            yield from rules(child) if isinstance(child, Tree) else []

    counts = Counter([("root", y.label()), *rules(y)])
    return np.array([counts[rule] for rule in problem.rules])


def parse_loss(truth, y):
    def spans(tree):
        leaves = tree.treepositions("leaves")
        return Counter(
            (tree[node].label(), *(i for i, leaf in enumerate(leaves) if leaf[: len(node)] == node))
            for node in tree.treepositions()
            if node not in leaves
        )

    return (spans(truth) - spans(y)).total() + (spans(y) - spans(truth)).total()


def related_pair(rng, length):
    """An alignment in which A often becomes G and C becomes T, and gaps come in runs."""
    first = second = ""
    for letter in rng.choice(list("ACGT"), length):
        if rng.random() < 0.06:
            run = "".join(rng.choice(list("ACGT"), rng.integers(2, 5)))
            extra = (run, "-" * len(run))[:: rng.choice([1, -1])]
            first, second = first + extra[0], second + extra[1]
        first += letter
        second += {"A": "G", "C": "T"}.get(letter, letter) if rng.random() < 0.7 else letter
    return first, second


def ungapped(alignment):
    return tuple(row.replace("-", "") for row in alignment)
