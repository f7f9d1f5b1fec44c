"""What a table's cells and headings look like."""

from __future__ import annotations

import re
from collections import Counter

from structk.io.labels import MISSING
from structk.io.numerals import is_number

_HEADINGS = {
    "label": "label labels class target y category classlabel relevance grade",
    "id": "id name identifier seqid sequenceid accession index idx unnamed0 docid molid",
    "group": "group qid queryid groupid",
    "data": "text sequence seq tree parse sentence question document dna rna protein peptide",
    "aside": "note notes remark remarks comment comments split fold",
    "molecule": "smiles canonicalsmiles isomericsmiles smile smilesstring",
}
_ROLES = {name: role for role, names in _HEADINGS.items() for name in names.split()}
#: Shapes that no label, id or heading has.
STRUCTURED = frozenset(["tree", "letters", "molecule"])

_DNA = re.compile(r"[ACGTU][ACGTUN]{3,}|[ACGTURYKMSWBDHVN-]{12,}", re.IGNORECASE)
_PROTEIN = re.compile(r"[A-Zx*-]{15,}")
_DIGITS = re.compile(r"0\d{3,}|\d{20,}")
_ATOM = r"Cl|Br|[BCNOPSFIbcnops]|\[\d*[A-Za-z][A-Za-z@\d+:-]*\]"
_SMILES = re.compile(rf"(?:{_ATOM})(?:{_ATOM}|[-=#/\\().%\d])*")
#: A ring that closes, a multiple bond, a branch or a bracketed atom: what no word has.
_CHEMISTRY = re.compile(
    r"[A-Za-z\]](\d)\D*[A-Za-z].*[A-Za-z\])]\d?\1|[=#][CNOS]|\([CNOFcn=].*\)|\]"
)
_GLANCE = 500


def heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell[:_GLANCE].lower())


def role_of(cell: str) -> str | None:
    """The role that a heading gives its column."""
    return _ROLES.get(heading(cell))


def shape(cell: str) -> str:
    if cell.startswith("(") and (cell.endswith(")") or cell.count("(") > 2):
        return "number" if is_number(cell[1:_GLANCE].removesuffix(")")) else "tree"
    cell = cell[:_GLANCE]
    if _DNA.fullmatch(cell) or _PROTEIN.fullmatch(cell) or _DIGITS.fullmatch(cell):
        return "letters"
    # An amount such as 15% is refused as a number, where it would pass unnoticed as text.
    if is_number(cell.strip("%$€£ ").removesuffix("-")):
        return "number"
    if _SMILES.fullmatch(cell) and _CHEMISTRY.search(cell):
        return "molecule"
    return "prose" if len(cell) > 40 or cell.count(" ") > 2 else "word"


def usual_shape(cells: list[str]) -> str:
    cells = [cell for cell in cells[:200] if cell and cell not in MISSING]
    shapes = Counter(map(shape, cells))
    # Small molecules look like words (CCO) or like DNA (CCCC).
    if shapes["molecule"] and 3 * sum(map(may_be_smiles, cells)) >= 2 * len(cells):
        return "molecule"
    return shapes.most_common(1)[0][0] if shapes else "empty"


def may_be_smiles(cell: str) -> bool:
    return _SMILES.fullmatch(cell[:_GLANCE]) is not None


def repeats(cells: list[str], fewest: int = 2) -> bool:
    """Whether values recur as classes do."""
    return len(cells) >= fewest and 2 * len(set(cells)) <= len(cells)
