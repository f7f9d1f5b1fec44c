"""A sound kernel, a scaling and values of C, for data that nobody has chosen them for."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from structk import kernels
from structk.arrays import Floats, Items
from structk.errors import warn
from structk.items import numbered_from, take_items
from structk.kernels import Kernel
from structk.kernels.graphs.attributes import learn_scaling
from structk.kernels.vector_index import scale_gamma
from structk.machines.mixture import add_up
from structk.workflow.tasks import Ranking, Regression
from structk.workflow.validation import Problem

#: For each continuous attribute of nodes, what to subtract and what to divide by.
Scaling: TypeAlias = dict[str, tuple[Floats, Floats]]

# Words of a language use the other capitals too, O and U above all.
_RESIDUES = "ACDEFGHIKLMNPQRSTVWYX*"
#: Inexact matching costs the product of two lengths, so longer sequences are matched exactly.
_LONG = 1000


def default_kernel(X: Items, kind: str, fields: Mapping[str, str], use: str = "classify") -> Kernel:
    """A kernel for items of a `kind`, as `structk.read` names it. `use` is a task, or "primal".

    >>> default_kernel(["ACGTNACGTTGCA", "acgtacgtaacg"], "sequence", {})
    Spectrum(k=6, alphabet='dna')
    """
    match kind:
        case "sequence":
            return _for_sequences(X, exact=use == "primal")
        case "tree":
            return kernels.SubsetTree()
        case "graph":
            return _for_graphs(X)
        case "record":
            terms = default_kernels(X, fields)
            return reduce(kernels.Sum, terms) if len(terms) <= 50 else add_up(terms, kernels.Sum)
        case "pair":
            inner = fields["first"] if set(fields) == {"first", "second"} else "record"
            return kernels.PairSum(default_kernel([x for pair in X for x in pair], inner, fields))
    return kernels.Linear() if use in ("rank", "primal") else _for_vectors(X)


def default_kernels(records: list[Any], fields: Mapping[str, str]) -> list[Kernel]:
    """A kernel for each field, all of like scale."""
    chosen: list[Kernel] = []
    for name, kind in fields.items():
        values = [record[name] for record in records if record.get(name) is not None]
        if kind != "vector":
            base = default_kernel(values, kind, {})
        elif not isinstance(values[0], Mapping):
            base = _for_vectors(np.array(values).reshape(len(values), -1))
        elif all(len(v) == 1 and v.keys() == values[0].keys() for v in values):
            # A table's column of numbers, of which normalising would leave only the sign.
            base = _for_vectors(np.array([list(v.values()) for v in values]))
        else:
            base = kernels.Normalized(kernels.Linear())
        chosen.append(kernels.Field(name, base))
    return chosen


def _for_sequences(X: list[Any], exact: bool) -> Kernel:
    if not all(isinstance(x, str) for x in X):
        return kernels.Spectrum(k=2, k_min=1)
    lengths = [len(x) for x in X]
    alphabet, typical = _guess_alphabet(X), int(np.median(lengths))
    if alphabet is None:
        return kernels.Spectrum(k=5, k_min=3 if typical >= 20 else 1)
    if not exact and min(lengths) == max(lengths) and _are_aligned(X):
        return kernels.WeightedDegree(degree=min(8, typical), alphabet=alphabet)
    if not exact and 30 <= typical <= _LONG:
        return kernels.GappedKmer() if alphabet == "dna" else kernels.Mismatch(alphabet="protein")
    k = 3 if alphabet == "protein" else 8 if typical >= 30 else 6
    return kernels.Spectrum(k=min(k, max(typical // 2, 1)), alphabet=alphabet)


def _guess_alphabet(X: list[str]) -> str | None:
    """Whether the strings look like "dna" or "protein". A stray letter doesn't change that."""
    letters = Counter("".join(x[:1000] for x in X[:: max(len(X) // 1000, 1)]).upper())
    total = letters.total()
    if total and sum(letters[c] for c in "ACGTUN") >= 0.9 * total:
        return "dna"
    residues = sum(letters[c] for c in _RESIDUES)
    return "protein" if total and residues >= 0.98 * total and len(letters) > 10 else None


def _are_aligned(X: list[str]) -> bool:
    """Whether some position favours a letter far beyond chance, as around a splice site."""
    some = [x[:_LONG].encode("ascii", "replace").upper() for x in X[:: max(len(X) // 2000, 1)]]
    letters = np.frombuffer(b"".join(some), np.uint8).reshape(len(some), -1)
    for letter in np.unique(letters):
        shares = (letters == letter).mean(axis=0)
        usual = shares.mean()
        if shares.max(initial=0) - usual > max(0.2, 6 * np.sqrt(usual * (1 - usual) / len(some))):
            return letters.shape[1] > 1
    return False


def _for_graphs(X: list[Any]) -> Kernel:
    on_nodes = {name for g in X for _, data in g.nodes(data=True) for name in data}
    if "label" not in on_nodes and "attributes" in on_nodes:
        return kernels.GraphHopper()
    labelled = [label is not None for g in X for *_, label in g.edges(data="label")]
    return kernels.WeisfeilerLehman(
        node_label="label" if "label" in on_nodes or not on_nodes else None,
        edge_label="label" if labelled and all(labelled) else None,
    )


def _for_vectors(X: Items) -> Kernel:
    """RBF with scikit-learn's gamma="scale", to three digits so that what is printed is exact."""
    return kernels.RBF(gamma=float(f"{scale_gamma(X):.3g}"))


def warn_of_uneven_scales(X: Items) -> None:
    """A kernel on vectors sees little but the features of the widest range."""
    if isinstance(X, list) or X.shape[1] > 10_000:  # counts of words are uneven by nature
        return
    ranges = abs(X.max(axis=0) / 2 - X.min(axis=0) / 2)
    ranges = ranges.data if sparse.issparse(ranges) else ranges
    ranges = ranges[ranges > 0]
    if len(ranges) and ranges.max() / 300 > ranges.min():
        warn(
            "some features range hundreds of times as widely as others, which will hardly count; "
            "scale them first, as `structk svm-scale` does"
        )


def default_scaling(graphs: list[Any], chosen: Sequence[Kernel]) -> Scaling:
    """The mean and spread of each continuous node attribute that the kernels compare."""
    names = {
        str(part.node_attributes)
        for kernel in chosen
        for part in _parts(kernel)
        if isinstance(part, kernels.GraphHopper) and part.node_kernel._structure == "vector"
    }
    return {name: learn_scaling(graphs, name) for name in sorted(names)}


def _parts(kernel: Kernel) -> Iterator[Kernel]:
    yield kernel
    for part in kernel._kernels():
        yield from _parts(part)


def default_costs(kernel: Any, problem: Problem) -> list[float]:
    """Powers of ten to try for C, the likeliest first, so that it wins a tie.

    Scaling a kernel up is the same as scaling C up, and scaling targets the same as scaling C down,
    so the range moves with both.
    """
    some = np.unique(np.linspace(0, len(problem) - 1, 200).astype(np.intp))
    if problem.precomputed:
        own = problem.X[some, some]
    else:
        parts = kernel if isinstance(kernel, list) else [kernel]
        with numbered_from(some), warnings.catch_warnings(action="ignore"):
            own = np.concatenate([part.diag(take_items(problem.X, some)) for part in parts])
    powers, shift = [0, 1, 2, -1], -_magnitude(np.abs(own).mean())
    if isinstance(problem.task, Regression):
        powers, shift = [0, 1, -1], shift + _magnitude(problem.y.std())
    elif isinstance(problem.task, Ranking):
        powers = [-1, 0, -2, 1]  # C weighs each pair, and pairs outnumber items
    return [float(f"1e{power + shift}") for power in powers]


def _magnitude(size: float) -> int:
    return round(np.log10(size)) if 1e-100 < size < 1e100 else 0
