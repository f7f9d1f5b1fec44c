"""Learning to rank."""

from __future__ import annotations

import math
from typing import Any, ClassVar, Self

import numpy as np

from structk.arrays import Floats, Integers
from structk.checks import check_number
from structk.errors import DataError
from structk.items import count_items
from structk.learners.base import KernelMachine, read_settings, store_arguments
from structk.learners.inputs import read_items, resolve_kernel
from structk.learners.targets import read_targets, refuse_weights
from structk.machines.ranking import fit_ranking
from structk.rankings import list_pairs, number_groups, pairwise_accuracy

_NO_PAIR = (
    "there is no pair to rank: no group has two items of different grades; check that y holds "
    "the grades, and that groups names the query that each item answers"
)


class RankSVM(KernelMachine):
    """Learns a score that puts the better item of each pair above the worse, on any kernel.

    It minimises |w|^2 / 2 + C sum max(0, 1 - score(better) + score(worse)) over the pairs
    (Herbrich et al. 2000; Joachims 2002).

    Parameters
    ----------
    kernel : Kernel, or "linear", "poly", "rbf", "sigmoid" or "precomputed"
    C : float
        The cost of a unit of margin violation in one pair.
    max_iter : int
        A limit on the steps. -1 means 10^7, or 100 a pair if that is more.

    The other parameters are those of SVC.

    Attributes
    ----------
    dual_coef_, support_, support_vectors_
        The items that the score is made of, with one coefficient each for all of their pairs.
    coef_ : array of shape (1, n_features)
        The weights, for a linear kernel.
    objective_, n_bounded_ : arrays of one value
        The dual objective (with LIBSVM's sign), and the number of pairs at C.

    Examples
    --------
    >>> X = [[1, 9], [2, 9], [3, 9], [7, 0], [8, 0]]
    >>> model = RankSVM(C=10).fit(X, [0, 1, 2, 0, 1], groups=["a", "a", "a", "b", "b"])
    >>> model.predict([[5, 1], [4, 7]]).round(2)
    array([5., 4.])
    """

    C: float
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}
    __metadata_request__score: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(
        self,
        kernel: Any = "linear",
        *,
        C: float = 1.0,
        n_jobs: int | None = None,
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
    ) -> None:
        store_arguments(locals())

    def fit(self, X: Any, y: Any = None, groups: Any = None, *, pairs: Any = None) -> Self:
        """Fits to grades y, higher being better, that are compared within `groups`.

        Or fits to `pairs` of positions in X, as (better, worse); one given twice counts twice.
        """
        settings = read_settings(self)
        check_number("C", self.C, above=0)
        items = read_items(self, self.kernel, X, reset=True)
        if count_items(items) == 1:
            raise DataError("there is no pair to rank: X has one sample")
        if pairs is None:
            better, worse = list_pairs(*_read_grades(y, groups, count_items(items)))
        else:
            better, worse = _read_pairs(pairs, y, groups, count_items(items))
        if len(better) == 0:
            raise DataError(_NO_PAIR)
        kernel = resolve_kernel(self, items)
        machine = fit_ranking(kernel, items, better, worse, float(self.C), settings)
        self._keep(kernel, items, [machine])
        return self

    def predict(self, X: Any) -> Floats:
        """Each item's score. Only the differences between scores mean anything."""
        return self._scores(X)[:, 0]

    def score(
        self,
        X: Any,
        y: Any = None,
        groups: Any = None,
        *,
        pairs: Any = None,
        sample_weight: None = None,
    ) -> float:
        """The share of pairs, given as for `fit`, whose better item scores strictly higher."""
        refuse_weights(sample_weight)
        scores = self.predict(X)
        if pairs is not None:
            better, worse = _read_pairs(pairs, y, groups, len(scores))
            return float(np.mean(scores[better] > scores[worse]))
        grades, groups = _read_grades(y, groups, len(scores))
        if math.isnan(share := pairwise_accuracy(grades, scores, groups)):
            raise DataError(_NO_PAIR)
        return share


def _read_grades(y: Any, groups: Any, n_items: int) -> tuple[Floats, Integers]:
    if y is None:
        raise DataError("ranking needs grades y with groups=, or else pairs=[(better, worse), ...]")
    if groups is None:
        raise DataError(
            "y needs groups=, which says which items are compared; for one list, pass "
            "groups=[0] * len(y). A scikit-learn search or pipeline hands them on only after "
            "sklearn.set_config(enable_metadata_routing=True)"
        )
    return read_targets(y, n_items), number_groups(groups, n_items)


def _read_pairs(pairs: Any, y: Any, groups: Any, n_items: int) -> tuple[Integers, Integers]:
    if y is not None or groups is not None:
        raise DataError("pass either y with groups=, or pairs=, but not both")
    try:
        table = np.asarray(pairs if hasattr(pairs, "__array__") else list(pairs))
    except (TypeError, ValueError):
        table = np.array(None)
    if table.size == 0:
        raise DataError("there is no pair to rank: pairs is empty")
    if table.ndim != 2 or table.shape[1] != 2 or table.dtype.kind not in "iu":
        raise DataError("pairs must be a list of (better, worse), each a whole position in X")
    for faulty, problem in (
        (((table < 0) | (table >= n_items)).any(axis=1), f"X has items 0 to {n_items - 1}"),
        (table[:, 0] == table[:, 1], "an item can't be better than itself"),
    ):
        if faulty.any():
            number = int(np.argmax(faulty))
            raise DataError(f"pair {number} is {tuple(table[number].tolist())}, but {problem}")
    better, worse = np.ascontiguousarray(table.T, dtype=np.intp)
    return better, worse
