"""Finding out before the work, and not after it, that its result can't be written."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterable
from pathlib import Path

from structk.cli.options import misuse


def check_writable(*outputs: Path | None, inputs: Iterable[str | Path | None]) -> None:
    read = {os.path.realpath(p) for x in inputs if x for p in (x, str(x).partition("=")[2] or x)}
    for path in outputs:
        if path is None or str(path) == "-" or (path.exists() and not path.is_file()):
            if path is not None and path.is_dir():
                raise IsADirectoryError(errno.EISDIR, "is a folder; name a file", str(path))
            continue
        if os.path.realpath(path) in read:
            misuse("the output", f"{path} is also an input; write to another file")
        folder = path.resolve().parent
        if not folder.is_dir():
            raise FileNotFoundError(errno.ENOENT, "its folder doesn't exist", str(path))
        if not os.access(folder, os.W_OK):
            raise PermissionError(errno.EACCES, "can't write in that folder", str(path))
