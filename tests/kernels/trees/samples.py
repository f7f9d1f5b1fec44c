"""Trees for tests: generated ones, as tuples or text, and the cases that other programs gave."""

import json
import random
from pathlib import Path

import pytest
from hypothesis import strategies as st

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())


def text(tree):
    return f"({tree[0]} {' '.join(map(text, tree[1]))})"


def tuples(labels="ab", max_leaves=10, max_children=4):
    """Few labels, shared by words and inner nodes, so that much matches."""
    label = st.sampled_from(labels) if isinstance(labels, str) else labels
    return st.recursive(
        st.tuples(label, st.just(())),
        lambda trees: st.tuples(
            label, st.lists(trees, min_size=1, max_size=max_children).map(tuple)
        ),
        max_leaves=max_leaves,
    )


def grow(rng, depth):
    if depth == 0:
        return rng.choice("DN"), ((rng.choice(["a", "the", "dog", "cat", "N"]), ()),)
    children = (grow(rng, rng.randrange(depth)) for _ in range(rng.choice([1, 2, 2, 3])))
    return rng.choice(["S", "NP", "N"]), tuple(children)


def forest(n, depth=4, seed=0):
    rng = random.Random(seed)
    return [grow(rng, depth) for _ in range(n)]


TREES = [text(tree) for tree in forest(110)]
PARTIAL_SETTINGS = st.fixed_dictionaries(
    {
        "decay": st.floats(0.05, 1),
        "depth_decay": st.floats(0.05, 1),
        "terminal_factor": st.sampled_from([0, 0.5, 1, 3]),
        "max_subsequence": st.sampled_from([None, 1, 2, 3]),
    }
)


def peer_cases(reference, *kernels):
    return [
        case
        for case in reference["cases"]
        if case["kernel"] in kernels and "peer_defect" not in case
    ]


def real_reference(data):
    path = data.parent / "reference" / "trees-real.json"
    if not path.exists():
        pytest.skip("there is no reference folder beside STRUCTK_DATA")
    return json.loads(path.read_text())
