"""The formats that `read` knows, and how a file's is told from its content."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from structk.errors import DataError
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
    tudataset,
)
from structk.io.dataset import Dataset
from structk.io.opener import CONTENT
from structk.io.source import Source
from structk.io.tables import delimited, workbook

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
    "table": Format("table", delimited.read, None, _TABLES + "delimiter"),
}

#: Formats that no other text resembles, so that a stray line above their start is passed over.
_UNMISTAKABLE = "fastq", "graphml", "node-link", "conllu"
#: The first lines of files that aren't read, and would otherwise pass for tables; and what to do.
_FOREIGN = {
    r"LOCUS {2,}\S+ +\d+ (bp|aa)|ID {3}\S+.*\d (BP|AA)\.": (
        "a GenBank, EMBL or UniProt file",
        "convert it to FASTA",
    ),
    r"svm_type \w+$": ("a LIBSVM model", "apply it with `structk svm-predict`"),
    r"CLUSTAL ": ("a Clustal alignment", "convert it to FASTA"),
    r"(track \w+=|chr\w+\t\d+\t\d+(\t|$))(?!.*[ACGTNacgtn]{12})": (
        "a BED file",
        "extract its sequences, as with `bedtools getfasta`",
    ),
    r"(?i)@relation\s": ("an ARFF file", "save it as CSV"),
    r"graph ?\[$|(di)?graph( \w+)? ?\{$": ("a graph in GML or DOT", "convert it to GraphML"),
    r"(?i)<(!doctype )?html[\s>]": ("a web page", "download the data itself"),
    r"version https://git-lfs\.": ("a Git LFS pointer", "run `git lfs pull`"),
    r"\{\\rtf1|%PDF-": ("an RTF or PDF document", "save the data as plain text"),
}


def detect(source: Source) -> str:
    if source.is_folder:
        return "tudataset"
    if source.text.is_zip:
        return "xlsx" if workbook.is_workbook(source) else "tudataset"
    lines = [match[1].rstrip() for match in islice(CONTENT.finditer(source.text.head), 50)]
    # Whoever names a column knows the file to be a table.
    for start, (what, cure) in _FOREIGN.items() if lines and not source.options.columns else ():
        if re.match(start, lines[0]):
            raise DataError(
                f'{source.name} looks like {what}; {cure}, or pass format="table" if it is one'
            )
    for name, format in FORMATS.items():
        strays = range(3 if name in _UNMISTAKABLE else 1)
        if format.recognise and any(format.recognise(lines[i:]) for i in strays if lines[i:]):
            return name
    return "table"
