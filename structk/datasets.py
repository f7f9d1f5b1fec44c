"""Small data sets that come with structk. Their makers and terms are in corpora/README.md."""

from __future__ import annotations

from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from structk.io import Dataset

__all__ = ["NAMES", "load", "path"]

_FILES = {
    "mutag": "mutag.zip",
    "questions": "questions.tsv",
    "splice": "splice.tsv",
    "turkish": "turkish.tsv.gz",
}
NAMES = tuple(_FILES)


def load(name: str) -> Dataset:
    """A bundled corpus.

    - ``"splice"``: 3,186 DNA sequences around splice junctions, in three classes.
    - ``"mutag"``: 188 molecules as graphs, mutagenic or not.
    - ``"turkish"``: 2,000 dependency trees of sentences from the web or from Wikipedia.
    - ``"questions"``: 1,000 synthetic constituency trees of English questions, in five classes.

    >>> len(load("mutag").X)
    188
    """
    from structk.io import read

    return read(path(name))


def path(name: str) -> Path:
    """The file that holds a bundled corpus."""
    if name not in NAMES:
        raise ValueError(f"there is no corpus {name!r}; choose from {', '.join(NAMES)}")
    return Path(str(resources.files("structk.corpora") / _FILES[name]))
