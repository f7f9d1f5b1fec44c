"""LIBSVM and SVM-light vectors: `label [qid:N] index:value ...`."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from structk._ext.svmlight import parse_rows
from structk.errors import DataError
from structk.io.dataset import Dataset
from structk.io.options import Options
from structk.io.source import Source

_ROW = re.compile(r"(?:[^\s:]+\s+)?(?:qid:\S+|-?\d+:[^\s:]+)(?:\s+[^\s:]+:\S*)*\s*(?:#.*)?")
_LABEL = re.compile(r"[-+.\deE]+\s*(?:#.*)?")


def recognise(lines: list[str]) -> bool:
    # A long row is judged by its first words.
    starts = [line if len(line) < 400 else line[:400].rsplit(maxsplit=1)[0] for line in lines]
    rows = [bool(_ROW.fullmatch(line)) for line in starts if not _LABEL.fullmatch(line)]
    return any(rows) and 2 * sum(rows) >= len(rows)


def read(source: Source) -> Iterator[Dataset]:
    """Yields matrices whose column i holds index i, for a `Numbering` to finish."""
    from scipy import sparse

    expected = None
    for first, block in source.text.blocks():
        labels, queries, offsets, indices, values, lines, faults = parse_rows(block.encode(), first)
        present = np.array([~np.isnan(labels), queries >= 0])
        present[0] &= source.options.label is not False
        present[1] &= source.options.group is not False
        if expected is None and len(lines):
            expected = present.any(axis=1, keepdims=True)
        odd = present != expected
        for noun, wrong in zip(("label", "qid"), odd, strict=True):
            problem = f"some rows have a {noun} and others don't; this is one of the {{}}"
            for row in np.flatnonzero(wrong):
                which = "former" if present[int(noun == "qid"), row] else "latter"
                faults.append((int(lines[row]), problem.format(which)))
        for line, problem in sorted(dict(faults).items()):
            source.fault(line, problem)
        keep = ~odd.any(axis=0)
        if expected is None or not keep.any():
            continue
        X = sparse.csr_matrix((values, indices, offsets), (len(lines), indices.max(initial=0) + 1))
        yield source.dataset(
            X if keep.all() else X[keep],
            labels[keep] if expected[0, 0] else None,
            queries[keep] if expected[1, 0] else None,
            lines[keep].tolist(),
            "vector",
        )


class Numbering:
    """Turns indices into columns. They count from 1 unless the first data seen has an index 0."""

    def __init__(self, options: Options) -> None:
        self._zero_based, self._width = options.zero_based, options.n_features

    def settle(self, data: Dataset) -> None:
        X = data.X

        def refuse(wrong: np.ndarray, problem: str) -> None:
            if wrong.any():
                row = int(np.searchsorted(X.indptr, wrong.argmax(), side="right")) - 1
                raise DataError(f"{data._where(row)}: index {X.indices[wrong.argmax()]} {problem}")

        if self._zero_based is None:
            self._zero_based = bool((X.indices == 0).any())
        first = 0 if self._zero_based else 1
        refuse(X.indices < first, "where indices count from 1; pass zero_based=True")
        width = self._width or max(X.shape[1] - first, 1)
        refuse(X.indices - first >= width, f"is beyond n_features={width}")
        data.X = type(X)((X.data, X.indices - first, X.indptr), (X.shape[0], width), copy=True)
        data.X.eliminate_zeros()
        data._notes.append(f"  {width:,} features, with indices from {first}")
        if self._zero_based:
            data._settled = {"zero_based": True}
