"""The formats that `read` knows, and how a file's is told from its content."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from structk.io import fasta, libsvm, penn, table, tudataset
from structk.io.dataset import Dataset
from structk.io.source import Source

_CONTENT = re.compile(r"^[^\S\n]*([^#\s].{0,2000})", re.MULTILINE)


class Format(NamedTuple):
    title: str
    read: Callable[[Source], Iterator[Dataset]]
    #: The options that it takes, beyond those that all formats take.
    options: str = ""
    #: Judges the starts of a text's first lines, blank ones and comments aside.
    recognise: Callable[[list[str]], bool] | None = None


#: In the order in which they are tried. Any other text is a table.
FORMATS = {
    "fasta": Format("FASTA", fasta.read, "", fasta.recognise),
    "libsvm": Format("LIBSVM", libsvm.read, "n_features zero_based", libsvm.recognise),
    "trees": Format("bracketed trees", penn.read, "", penn.recognise),
    "tudataset": Format("TUDataset", tudataset.read),
    "table": Format(
        "table",
        table.read,
        "label column id group tokens header delimiter decimal comments missing",
    ),
}


def detect(source: Source) -> str:
    if source.is_folder or source.text.is_zip:
        return "tudataset"
    lines = [match[1].rstrip() for match in islice(_CONTENT.finditer(source.text.head), 50)]
    known = (name for name, f in FORMATS.items() if lines and f.recognise and f.recognise(lines))
    return next(known, "table")
