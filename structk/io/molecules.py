"""Molecules as graphs, through RDKit: SMILES strings and SDF files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from structk.errors import DataError
from structk.io.dataset import Dataset
from structk.io.opener import CONTENT
from structk.io.options import Options
from structk.io.properties import annotate
from structk.io.source import Entry, RecordError, Source, shown

#: RDKit's search for rings takes more than linear time and stack.
MAX_ATOMS = 2000
_COUNTS = re.compile(r"[ \d]+V[23]000\s*")
_PROPERTY = re.compile(r"^>[^<\n]*<([^>\n]*)>.*\n(.*)", re.MULTILINE)


def _chem() -> Any:
    try:
        from rdkit import Chem
    except ImportError:
        raise DataError(
            "reading molecules needs RDKit; install structk with its chem extra: "
            "pip install '.[chem]' in its folder"
        ) from None
    return Chem


def parse_smiles(text: str) -> Any:
    chem = _chem()
    settings = chem.SmilesParserParams()
    settings.sanitize = settings.removeHs = settings.parseName = False
    with chem.rdBase.BlockLogs():
        readable = text and text.isascii() and text.isprintable() and len(text) <= 50 * MAX_ATOMS
        return _graph(chem.MolFromSmiles(text, settings) if readable else None, shown(text))


def _graph(molecule: Any, name: str) -> Any:
    """A node for each heavy atom, labelled by its element; an edge for each bond, by its type."""
    import networkx as nx

    if molecule is None:
        raise RecordError(f"{name} doesn't parse as a molecule")
    if max(molecule.GetNumAtoms(), molecule.GetNumBonds() // 2) > MAX_ATOMS:
        raise RecordError(f"{name} is too large: the limit is {MAX_ATOMS:,} atoms")
    try:
        molecule = _chem().RemoveHs(molecule, sanitize=False)
        _chem().SanitizeMol(molecule)
    except (ValueError, RuntimeError) as error:
        reason = " ".join(str(error).split())[:120]
        raise RecordError(f"{name} is no possible molecule: {reason}") from None
    graph = nx.Graph()
    graph.add_nodes_from((a.GetIdx(), {"label": a.GetSymbol()}) for a in molecule.GetAtoms())
    graph.add_edges_from(
        (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), {"label": bond.GetBondType().name})
        for bond in molecule.GetBonds()
    )
    return graph


def recognise_sdf(lines: list[str]) -> bool:
    return any(_COUNTS.fullmatch(line) for line in lines[:4]) or "M  END" in lines


def read_sdf(source: Source) -> Iterator[Dataset]:
    records = source.paragraphs(lambda line: line.startswith("$$$$"))
    records = (record for record in records if any(map(CONTENT.match, record[1])))
    return source.batches(source.parsed(records, partial(_entry, options=source.options)), "graph")


def _entry(start: int, lines: list[str], options: Options) -> Entry:
    # The three lines above the counts may be blank, so blank lines between records confuse RDKit.
    counts = next((i for i, line in enumerate(lines) if _COUNTS.fullmatch(line)), 3)
    name = lines[counts - 3].strip() if counts >= 3 else ""
    block, end, data = "\n".join(lines[counts:]).partition("\nM  END")
    if "\nM  END" in data:
        raise RecordError("the record holds several molecules; end each with a line of $$$$")
    declared = re.search(r"^M  V30 COUNTS +(\d{1,99})", block, re.MULTILINE)
    if declared and int(declared[1]) > MAX_ATOMS:
        raise RecordError(f"the molecule is too large: the limit is {MAX_ATOMS:,} atoms")
    chem = _chem()
    with chem.rdBase.BlockLogs():
        try:
            molecule = chem.MolFromMolBlock(f"\n\n\n{block}{end}\n", sanitize=False)
        except (ValueError, RuntimeError):
            molecule = None
        graph = _graph(molecule, shown(name) if name else "the record")
    entry = annotate(start, graph, dict(_PROPERTY.findall(data)), options)
    return entry if options.id is not None or not name else entry._replace(id=name)
