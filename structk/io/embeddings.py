"""Word vectors in the text formats of word2vec and GloVe."""

from __future__ import annotations

import os
import re
from functools import lru_cache

import numpy as np

from structk.arrays import Floats
from structk.errors import DataError
from structk.io.opener import open_text, reporting
from structk.io.source import shown

_HEADER = re.compile(r"(\d{1,12})[ \t]+(\d{1,12})")


def read_embeddings(path: str | os.PathLike[str]) -> dict[str, Floats]:
    """Each word's vector. A file that hasn't changed is not read again, so don't alter these."""
    name = os.fsdecode(path)
    with reporting(name):
        status = os.stat(name)
    return _read(name, status.st_ino, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=2)
def _read(name: str, *_version: int) -> dict[str, Floats]:
    vectors: dict[str, Floats] = {}
    promised, length, count = None, 0, 0
    with open_text(name) as text:
        for number, line in text.lines():
            line = line.strip(" \t")
            if not line:
                continue
            if promised is None and not count and (header := _HEADER.fullmatch(line)):
                promised, length = int(header[1]), int(header[2])
                continue
            # Not str.split(): a word may be a no-break space.
            fields = [field for field in line.replace("\t", " ").split(" ") if field]
            word, vector = _entry(fields, length or len(fields) - 1)
            if vector is None:
                if fields[0] == "#" and _numbers(fields[1:] or fields) is None:
                    continue  # A comment, unlike the vector of the word "#".
                raise DataError(
                    f"{name}, line {number}: expected a word and {length or 'its'} finite numbers, "
                    f"as in a word2vec or GloVe text file, not {shown(line)}"
                )
            vectors.setdefault(word, vector)
            length, count = len(vector), count + 1
    if not count or promised not in (None, count):
        expected = "" if promised is None else f", but its first line says {promised:,}"
        raise DataError(f"{name}: the file has {count:,} word vectors{expected}")
    return vectors


def _entry(fields: list[str], length: int) -> tuple[str, Floats | None]:
    # A few of GloVe's words hold spaces. One that seems to end in a number is a vector too long.
    word = fields[:-length]
    if not word or (len(word) > 1 and _numbers(word[-1:]) is not None):
        return "", None
    return " ".join(word), _numbers(fields[-length:])


def _numbers(fields: list[str]) -> Floats | None:
    try:
        vector = np.array(fields, dtype=np.float64)
    except ValueError:
        return None
    return vector if np.isfinite(vector).all() else None
