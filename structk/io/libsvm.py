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
#: Rows that can't be read, but mustn't pass for text: features with names, or a space in a pair.
_NEAR_ROW = re.compile(r"[-+.\d]+(?:\s+[^\s:]+:\s?[-+]?[.\d][-+.\deE]*+)+(?:\s+[^\s:]+:)?")
_LABEL = re.compile(r"[-+.\deE]+\s*(?:#.*)?")


def recognise(lines: list[str]) -> bool:
    # A long row is judged by its first words.
    starts = [line if len(line) < 400 else line[:400].rsplit(maxsplit=1)[0] for line in lines]
    starts = [line for line in starts if not _LABEL.fullmatch(line)]
    rows = [bool(_ROW.fullmatch(line) or _NEAR_ROW.fullmatch(line)) for line in starts]
    return any(rows) and 2 * sum(rows) >= len(rows)


def read(source: Source) -> Iterator[Dataset]:
    """Yields matrices whose column i holds index i, for a `Numbering` to finish."""
    from scipy import sparse

    has: dict[str, bool] = {}
    for first, block in source.text.blocks():
        labels, queries, offsets, indices, values, lines, faults = parse_rows(block.encode(), first)
        keep = np.ones(len(lines), dtype=bool)
        optional = [
            ("label", source.options.label, ~np.isnan(labels)),
            ("qid", source.options.group, queries >= 0),
        ]
        for noun, option, present in optional:
            if option is not False and len(lines):
                odd = keep & (present != has.setdefault(noun, bool(present.any())))
                problem = f"this row has {'no' if has[noun] else 'a'} {noun}, unlike others"
                faults += [(line, problem) for line in lines[odd].tolist()]
                keep &= ~odd
        for line, problem in sorted(faults):
            source.fault(line, problem)
        if keep.any():
            shape = len(lines), int(indices.max(initial=0)) + 1
            X = sparse.csr_matrix((values, indices, offsets), shape)
            yield source.dataset(
                X if keep.all() else X[keep],
                labels[keep] if has.get("label") else None,
                queries[keep] if has.get("qid") else None,
                lines[keep].tolist(),
                "vector",
            )


class Numbering:
    """Turns indices into columns. They count from 1 unless the first data seen has an index 0."""

    def __init__(self, options: Options, zero_based: bool | None) -> None:
        self._zero_based = zero_based if options.zero_based is None else options.zero_based
        self._width = options.n_features

    def settle(self, data: Dataset) -> None:
        X = data.X

        def refuse(wrong: np.ndarray, problem: str) -> None:
            if wrong.any():
                row = int(np.searchsorted(X.indptr, wrong.argmax(), side="right")) - 1
                raise DataError(f"{data._where(row)}: index {X.indices[wrong.argmax()]} {problem}")

        if self._zero_based is None:
            self._zero_based = bool((X.indices == 0).any())
        first = 0 if self._zero_based else 1
        refuse(
            X.indices < first,
            "where indices count from 1; pass zero_based=True, for any training data too",
        )
        width = self._width or max(X.shape[1] - first, 1)
        refuse(X.indices - first >= width, f"is beyond n_features={width}")
        data.X = type(X)((X.data, X.indices - first, X.indptr), (X.shape[0], width), copy=True)
        data.X.eliminate_zeros()
        data._notes.append(f"  {width:,} features, with indices from {first}")
        data._settled["zero_based"] = self._zero_based
