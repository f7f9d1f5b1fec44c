"""A sound kernel for data that nobody has chosen one for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from structk import kernels
from structk.arrays import Items
from structk.errors import DataError
from structk.kernels import Kernel

_PROTEIN = set("ACDEFGHIKLMNPQRSTVWYBZXJUO*")


def default_kernel(X: Items, kind: str, fields: Mapping[str, str]) -> Kernel:
    """A kernel for items of a `kind`, as `structk.read` names it.

    >>> default_kernel(["ACGTNACGTTGCA", "acgtacgtaacg"], "sequence", {})
    Spectrum(k=6, alphabet='dna')
    """
    match kind:
        case "sequence":
            return _for_sequences(X)
        case "tree":
            return kernels.SubsetTree()
        case "graph":
            return _for_graphs(X)
        case "vector":
            return _for_vectors(X)
    raise DataError(f"there is no default kernel for {kind}s; choose one")


def _for_sequences(X: list[Any]) -> Kernel:
    if not all(isinstance(x, str) for x in X):
        return kernels.Spectrum(k=2, k_min=1)
    alphabet = guess_alphabet(X)
    typical = int(np.median([len(x) for x in X]))
    if alphabet is None:
        return kernels.Spectrum(k=5, k_min=3 if typical >= 20 else 1)
    k = min(6 if alphabet == "dna" else 3, max(typical // 2, 1))
    return kernels.Spectrum(k=k, alphabet=alphabet)


def guess_alphabet(X: list[str]) -> str | None:
    """Whether the strings look like "dna" or "protein". A stray letter doesn't change that."""
    letters = Counter("".join(x[:1000] for x in X[:: max(len(X) // 1000, 1)]).upper())
    total = letters.total()
    if total and sum(letters[c] for c in "ACGTUN") >= 0.9 * total:
        return "dna"
    # Words of a language use these letters too, but come in lower case and with much O and U.
    residues = sum(letters[c] for c in _PROTEIN - set("BZJUO"))
    return "protein" if total and residues >= 0.98 * total and len(letters) > 10 else None


def _for_graphs(X: list[Any]) -> Kernel:
    bonds = all(label is not None for g in X for *_, label in g.edges(data="label"))
    bonds = bonds and any(g.number_of_edges() for g in X)
    return kernels.WeisfeilerLehman(edge_label="label" if bonds else None)


def _for_vectors(X: Items) -> Kernel:
    """RBF with scikit-learn's gamma="scale", to three digits so that what is printed is exact."""
    values = X.data if sparse.issparse(X) else np.asarray(X, dtype=float)
    size = max(X.shape[0] * X.shape[1], 1)
    with np.errstate(all="ignore"):
        spread = X.shape[1] * (np.square(values).sum() / size - (values.sum() / size) ** 2)
    return kernels.RBF(gamma=float(f"{1 / spread:.3g}") if 1e-300 < spread < 1e300 else 1.0)
