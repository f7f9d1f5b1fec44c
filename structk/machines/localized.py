"""Kernel weights that vary with the item (Goenen and Alpaydin 2008).

An item's gates are the softmax of one linear function for each kernel, in the feature space of
the gate's kernel. Those functions go down the gradient of the SVM's optimal value.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax

from structk._ext.algebra import Combined
from structk._ext.rows import RowSource
from structk.arrays import Floats, Items
from structk.kernels.base import Kernel
from structk.kernels.gram import fill_matrix
from structk.machines.expansion import Expansion
from structk.machines.mixture import Fit, Mixture, add_up, rescaled
from structk.machines.state import array_in, entry_in
from structk.progress import track
from structk.solver.problems import Machine

MOST_ROUNDS = 100
# A step's length is the most that it changes any item's argument of the softmax.
_LONGEST, _SHORTEST = 8.0, 1 / 128


class Gating(NamedTuple):
    """The linear function for each kernel, and the training items' gates."""

    functions: list[Machine]
    gates: Floats


def learn_gates(mixture: Mixture, gate: RowSource) -> Gating:
    """From equal gates, until a long step lowers the value by less than the share `tol`."""
    n, n_kernels = gate.n_rows, len(mixture.matrices)
    # A row for each item and one for the intercepts; a column for each kernel.
    coefficients, logits = np.zeros((n + 1, n_kernels)), np.zeros((n, n_kernels))
    with track("Gates", MOST_ROUNDS, mixture.verbose) as progress:
        fit, length, done = mixture.fit(softmax(logits, axis=1)), 1.0, 0
        while done < MOST_ROUNDS and (steepest := _steepest(mixture, gate, fit, logits)):
            direction, effect = steepest
            while length >= _SHORTEST:
                trial = mixture.fit(softmax(logits + length * effect, axis=1))
                if trial.value < fit.value:
                    break
                length /= 4
            else:
                break
            coefficients += length * direction
            logits += length * effect
            # Equal gates are near a saddle, so the first gains may be small and yet grow.
            slow = fit.value - trial.value < mixture.settings.tol * fit.value and done >= 4
            fit, length, done = trial, min(2 * length, _LONGEST), done + 1
            progress.advance(1, f"objective {fit.value:.6g}")
            if slow:
                break
        progress.advance(MOST_ROUNDS - done)
    functions = [Machine(np.arange(n), column[:n], float(column[n])) for column in coefficients.T]
    return Gating(functions, softmax(logits, axis=1))


def _steepest(
    mixture: Mixture, gate: RowSource, fit: Fit, logits: Floats
) -> tuple[Floats, Floats] | None:
    """A step of length 1 in the coefficients and in the logits, or None if the value is level.

    The gate's features are centred on the support vectors and scaled to a mean square of 1, so
    that neither their origin nor their unit matters.
    """
    gates, everything = softmax(logits, axis=1), np.arange(len(logits))
    pulls = mixture.pulls(fit, gates)
    downhill = gates * (pulls - (gates * pulls).sum(axis=1, keepdims=True))
    used = np.flatnonzero(downhill.any(axis=1))
    if len(used) == 0:
        return None
    own = float(gate.diagonal[used].mean())
    spread = own - mixture.product(gate, used, np.full(len(used), 1 / len(used)), used).mean()
    direction = np.zeros((len(logits) + 1, logits.shape[1]))
    if spread > 1e-12 * abs(own):
        direction[used] = (downhill[used] - downhill[used].mean(axis=0)) / spread
    effect = np.column_stack(
        [mixture.product(gate, used, d, everything) for d in direction[used].T]
    )
    direction[-1] = downhill.sum(axis=0) - effect[used].mean(axis=0)
    effect += direction[-1]
    size = np.abs(effect[mixture.weights > 0]).max()
    return (direction / size, effect / size) if size > 1e-200 else None


class GatedExpansion(Expansion):
    """Machine m scores x as sum_k gate_k(x) sum_j coefficients[m, j] gates[j, k] K_k(x, items[j]).

    `plain` has the support items, coefficients and intercepts; its kernel only reads the items.
    `logits` gives the arguments of any item's softmax, and `gates` are the support items' own.
    """

    def __init__(
        self, plain: Expansion, kernels: Sequence[Kernel], logits: Expansion, gates: Floats
    ) -> None:
        super().__init__(**plain.state())
        self.logits, self.gates = logits, gates
        self.parts = []
        for kernel, gate in zip(kernels, gates.T, strict=True):
            coefficients = sparse.csr_array(plain.coefficients.multiply(gate))
            own = {"kernel": kernel, "coefficients": coefficients}
            self.parts.append(Expansion(**plain.state() | own))

    def gates_of(self, items: Items, n_threads: int = 1) -> Floats:
        gates: Floats = softmax(self.logits.scores(items, n_threads), axis=1)
        return gates

    def _source(self, items: Items) -> RowSource:
        logits, ones = self.logits._source(items), np.ones(len(self.intercepts))
        gates = softmax(fill_matrix(logits) + self.logits.intercepts, axis=1)
        pairs = zip(self.parts, gates.T, strict=True)
        return add_up([rescaled(part._source(items), g, ones) for part, g in pairs], Combined)

    def gating_state(self) -> dict[str, Any]:
        kernels = [part.kernel for part in self.parts]
        return {"kernels": kernels, "logits": self.logits.state(), "gates": self.gates}

    @classmethod
    def from_gating_state(cls, plain: Expansion, state: Mapping[str, Any]) -> GatedExpansion:
        kernels = entry_in(state, "kernels", list)
        logits = Expansion.from_state(entry_in(state, "logits", dict), len(kernels))
        everyone = [*kernels, plain.kernel, logits.kernel]
        if not (kernels and all(isinstance(kernel, Kernel) for kernel in everyone)):
            raise ValueError("its kernels are missing, or of the wrong type")
        gates = array_in(state, "gates", (len(plain.support), len(kernels)))
        return cls(plain, kernels, logits, gates)
