"""The formats that `read` knows, and how a file's is told from its content."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from structk.io import (
    dependencies,
    fasta,
    fastq,
    graphml,
    kelp,
    libsvm,
    molecules,
    node_link,
    penn,
    svmlight_tk,
    table,
    tudataset,
    workbook,
)
from structk.io.dataset import Dataset
from structk.io.opener import CONTENT
from structk.io.source import Source

_PICKS = "label id group "
_TREES = "strip_function_tags strip_traces "
_TABLES = _PICKS + _TREES + "column tokens structure header decimal comments missing "


class Format(NamedTuple):
    title: str
    read: Callable[[Source], Iterator[Dataset]]
    #: Judges the starts of a text's first lines, blank ones and comments aside.
    recognise: Callable[[list[str]], bool] | None
    #: The options that it takes, beyond those that all formats take.
    options: str


#: In the order in which they are tried. Any other text is a table.
FORMATS = {
    "sdf": Format("SDF", molecules.read_sdf, molecules.recognise_sdf, _PICKS + "missing"),
    "fastq": Format("FASTQ", fastq.read, fastq.recognise, _PICKS + "missing"),
    "fasta": Format("FASTA", fasta.read, fasta.recognise, _PICKS + "missing"),
    "graphml": Format("GraphML", graphml.read, graphml.recognise, _PICKS + "missing"),
    "node-link": Format("node-link JSON", node_link.read, node_link.recognise, _PICKS + "missing"),
    "kelp": Format("KeLP", kelp.read, kelp.recognise, _TREES + "label column tokens missing"),
    "svmlight-tk": Format(
        "SVM-light-TK", svmlight_tk.read, svmlight_tk.recognise, _TREES + "column pairs"
    ),
    "conllu": Format(
        "CoNLL-U", dependencies.read, dependencies.recognise, _PICKS + "tree pos missing"
    ),
    "libsvm": Format("LIBSVM", libsvm.read, libsvm.recognise, "n_features zero_based"),
    "trees": Format("bracketed trees", penn.read, penn.recognise, _TREES),
    "tudataset": Format("TUDataset", tudataset.read, None, "label"),
    "xlsx": Format("an Excel workbook", workbook.read, None, _TABLES + "sheet"),
    "table": Format("table", table.read, None, _TABLES + "delimiter"),
}


def detect(source: Source) -> str:
    if source.is_folder:
        return "tudataset"
    if source.text.is_zip:
        return "xlsx" if workbook.is_workbook(source) else "tudataset"
    lines = [match[1].rstrip() for match in islice(CONTENT.finditer(source.text.head), 50)]
    for name, format in FORMATS.items():
        # A stray line above an unmistakable start must not make the file a table of text.
        strays = range(3 if name in ("fastq", "graphml", "node-link", "conllu") else 1)
        if format.recognise and any(format.recognise(lines[i:]) for i in strays if lines[i:]):
            return name
    return "table"
