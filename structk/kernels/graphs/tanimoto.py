"""The Tanimoto kernel, over vectors or over another kernel."""

from __future__ import annotations

import numpy as np

from structk._ext.algebra import Mapped
from structk._ext.rows import RowSource
from structk.arrays import Items
from structk.kernels.base import Kernel
from structk.kernels.index import Index
from structk.kernels.vectors import OverKernel
from structk.kernels.wrappers import MappedIndex, require_finite


class Tanimoto(OverKernel):
    """K(x, y) / (K(x, x) + K(y, y) - K(x, y)), where K is `base`, or else the dot product.

    On fingerprints of 0 and 1, it is the number of shared bits over the number set in either.
    Over `WeisfeilerLehmanAssignment(normalize=False)` it is the MinMax kernel of Ralaivola et al.
    (2005) on counts of colours. An item without features scores 0.

    >>> Tanimoto()([[1, 1, 1, 0]], [[0, 1, 1, 1]])
    array([[0.5]])
    """

    base: Kernel | None = None

    def _index(self, items: Items) -> Index:
        base = self._base_index(items)

        def wrap(source: RowSource) -> RowSource:
            own = source.diagonal
            require_finite(own, "scale the data or the kernel down")
            mapped = Mapped(source, "tanimoto", (own != 0) * 1.0, own, base.square.diagonal)
            mapped.blank = np.union1d(source.blank, np.flatnonzero(own == 0))
            return mapped

        return MappedIndex(base, wrap)
