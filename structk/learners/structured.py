"""The support vector machine for outputs that are sequences, trees, alignments or anything else."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from structk.checks import check_integer, check_number
from structk.errors import DataError, warn
from structk.items import as_items, as_list, numbered_from
from structk.learners.targets import refuse_weights
from structk.machines.state import array_in, entry_in
from structk.progress import track
from structk.structured.oracle import checked_loss, is_compiled, oracle_for
from structk.structured.problem import CompiledProblem, Problem, as_weights
from structk.structured.training import train
from structk.threads import check_task, count_threads, run_tasks

_DEFAULT_PASSES = 2_000
_BLOCK = 64  # items decoded at a time


class StructuredSVM(BaseEstimator):
    """The structural SVM with margin rescaling (Tsochantaridis et al. 2005).

    It minimises |w|^2 / 2 plus C times the sum over examples of the most by which an output's
    score plus loss exceeds the true output's score, and predicts the output of greatest score.

    Parameters
    ----------
    problem : Chain, Grammar, Alignment or any `structk.structured.Problem`
    C : float
        It multiplies the sum of the examples' losses, not their mean.
    tol : float
        Training stops when the duality gap is at most this share of the objective.
    max_iter : int
        Passes over the examples; -1 is 2,000.
    n_jobs : int, optional
        Threads that predict, for the problems that structk has. Training takes one.
    verbose : bool
    random_state : int, RandomState or None
        Orders the examples in each pass.

    Attributes
    ----------
    problem_ : the problem, with the tags, rules or letters of the training examples
    coef_ : array of the weights
    objective_ : float
    duality_gap_ : float
        `objective_` is at most this far above the optimum.
    n_iter_ : int

    Examples
    --------
    >>> from structk.structured import Chain
    >>> X, y = [[[1], [0], [0]], [[0], [1], [0]]], [["B", "I", "O"], ["O", "B", "I"]]
    >>> StructuredSVM(Chain(), C=10).fit(X, y).predict([[[0], [1], [0], [0]]])
    [['O', 'B', 'I', 'O']]
    """

    def __init__(
        self,
        problem: Problem,
        *,
        C: float = 1.0,
        tol: float = 1e-3,
        max_iter: int = -1,
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.problem, self.C, self.tol, self.max_iter = problem, C, tol, max_iter
        self.n_jobs, self.verbose, self.random_state = n_jobs, verbose, random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.target_tags.required = False, True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Learns from a list of inputs and a list of their outputs."""
        if isinstance(self.problem, type) or not isinstance(self.problem, Problem):
            raise ValueError(
                "problem must be Chain(), Grammar(), Alignment() or an object with "
                f"joint_features, loss and decode, not {self.problem!r}"
            )
        check_number("C", self.C, above=0, at_most=1e12)
        check_number("tol", self.tol, above=0, at_most=0.5)
        check_integer("max_iter", self.max_iter, -1 if self.max_iter == -1 else 1)
        count_threads(self.n_jobs)
        inputs, outputs = _read_examples(X, y)
        problem: Any = self.problem
        if hasattr(problem, "fitted_to"):
            problem = problem.fitted_to(inputs, outputs)
        solution = train(
            oracle_for(problem, inputs, outputs),
            float(self.C),
            float(self.tol),
            _DEFAULT_PASSES if self.max_iter == -1 else int(self.max_iter),
            check_random_state(self.random_state),
            bool(self.verbose),
        )
        if solution.inexact and not is_compiled(problem):
            warn(
                "decode(x, weights, y_true) didn't always return the output of greatest score "
                "plus loss, so the weights may be far from the optimum whatever duality_gap_ says"
            )
        if not solution.converged:
            warn(
                f"after {solution.n_iter:,} passes the duality gap is still "
                f"{solution.gap / solution.objective:.2g} of the objective; lower C, scale the "
                "features, or raise max_iter or tol",
                ConvergenceWarning,
            )
        self.problem_, self.coef_, self.n_iter_ = problem, solution.weights, solution.n_iter
        self.objective_, self.duality_gap_ = float(solution.objective), float(solution.gap)
        return self

    def predict(self, X: Any) -> list[Any]:
        """Each input's output of greatest score."""
        check_is_fitted(self)
        inputs, problem = _read_list(X), self.problem_
        compiled = is_compiled(problem)
        weights = as_weights(self.coef_, problem._n_weights if compiled else len(self.coef_))
        with track("Predicting", len(inputs), bool(self.verbose)) as progress:

            def decode_block(first: int) -> list[Any]:
                block, outputs = inputs[first : first + _BLOCK], []
                with numbered_from(first):
                    decoder = problem._decoder(block, None) if compiled else None
                for i, x in enumerate(block):
                    check_task()
                    if decoder is None:
                        outputs.append(problem.decode(x, weights.copy(), None))
                    else:
                        outputs.append(problem._output(x, decoder.decode(i, weights)))
                    progress.advance()
                return outputs

            n_threads = count_threads(self.n_jobs) if compiled else 1
            blocks = run_tasks(decode_block, range(0, len(inputs), _BLOCK), n_threads)
        return [output for block in blocks for output in block]

    def score(self, X: Any, y: Any, *, sample_weight: None = None) -> float:
        """How well the predictions match y; higher is better.

        For Chain it is the share of right tags; for Grammar, the F1 of labelled spans; for
        Alignment, the share of letters with the right partner; for others, minus the mean loss.
        """
        refuse_weights(sample_weight)
        inputs, outputs = _read_examples(X, y)
        pairs = list(enumerate(zip(outputs, self.predict(inputs), strict=True)))
        if not isinstance(self.problem_, CompiledProblem):
            return -float(np.mean([checked_loss(self.problem_, *pair, i) for i, pair in pairs]))
        wrong, total = 0, 0
        for i, pair in pairs:
            with numbered_from(i):
                loss, most = self.problem_._compare(*pair)
            wrong, total = wrong + loss, total + most
        return 1 - wrong / max(total, 1)

    def _get_state(self) -> dict[str, Any]:
        check_is_fitted(self)
        names = "problem", "coef", "objective", "duality_gap", "n_iter"
        return {name: getattr(self, f"{name}_") for name in names}

    def _set_state(self, state: Mapping[str, Any]) -> None:
        problem = entry_in(state, "problem", CompiledProblem)
        self.coef_ = as_weights(array_in(state, "coef", (None,)), problem._n_weights)
        self.problem_, self.n_iter_ = problem, entry_in(state, "n_iter", int)
        self.objective_ = entry_in(state, "objective", float)
        self.duality_gap_ = entry_in(state, "duality_gap", float)


def _read_list(X: Any) -> list[Any]:
    # A table of pairs has a row for each; as_items would make records of a data frame.
    return as_list(as_items(X, vectors=hasattr(X, "columns")))


def _read_examples(X: Any, y: Any) -> tuple[list[Any], list[Any]]:
    if y is None:
        raise DataError("this estimator requires y to be passed, but the target y is None")
    inputs, outputs = _read_list(X), _read_list(y)
    if len(inputs) != len(outputs):
        raise DataError(
            f"X has {len(inputs)} items, but y has {len(outputs)}; they must be as many"
        )
    if not inputs:
        raise DataError("X has no items; at least 1 is needed")
    return inputs, outputs
