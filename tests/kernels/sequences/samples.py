"""Sequences for the tests of all sequence kernels, and comparisons with slow definitions."""

import json
import warnings
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

import structk
from tests.kernels.contract import assert_close

PEERS = json.loads(Path(__file__).with_name("peers.json").read_text())
MESSY = {
    None: "ab é\U0001f9ec\x00",
    "dna": "ACGT" * 6 + "acgtUuNnR",
    "protein": "ACDWY" * 4 + "awXBZU",
}


def peer_cases(*kernels):
    return [case for case in PEERS["cases"] if case["kernel"] in kernels]


def random_sequences(n, shortest, longest, letters="ACGT", seed=0):
    """Mutated stretches of one ancestor, so that long words are shared too."""
    rng = np.random.default_rng(seed)
    ancestor = rng.choice(list(letters), 2 * longest)
    sequences = []
    for length in rng.integers(shortest, longest + 1, n):
        stretch = ancestor[rng.integers(longest) :][:length]
        mutated = np.where(rng.random(length) < 0.15, rng.choice(list(letters), length), stretch)
        sequences.append("".join(mutated))
    return sequences


def collections(alphabet, longest=25):
    return st.lists(st.text(MESSY[alphabet], max_size=longest), min_size=2, max_size=5)


def assert_matches(kernel, definition, X):
    """Both against itself, and as queries that the index has not seen."""
    params = kernel.get_params()
    assert not params.pop("normalize")
    expected = np.array([[definition(x, y, **params) for y in X] for x in X], dtype=float)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*no features")
        assert_close(kernel(X), expected)
        assert_close(kernel(X[1:], X[:1]), expected[1:, :1])
        assert_close(kernel._index(X[:1]).rows(X).diagonal, expected.diagonal())


def read_split(data, name, split):
    return structk.read(
        {c: data / "sequences" / f"{name}.{split}.{c}.fa.gz" for c in ("pos", "neg")}
    )
