"""A command's results: checked before the work, and put in place together after it."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from structk.atomic import replacing
from structk.cli.endings import uninterrupted
from structk.cli.options import misuse
from structk.cli.sheets import Sheet

#: Characters that standard output is spared until the command succeeds. Beyond them it streams.
_HELD_BACK = 4 << 20


def is_standard(path: Path | None) -> bool:
    """Whether a name stands for standard output."""
    return str(path) in ("-", "/dev/stdout")


def check_files(*outputs: Path | None, inputs: Iterable[str | Path | None]) -> None:
    """Refuses outputs that can't be written, and files that would be used twice."""
    names = [name for x in inputs if x for name in {str(x), str(x).partition("=")[2]} if name]
    if names.count("-") > 1:
        misuse("-", "only one file can be standard input")
    taken = dict.fromkeys(map(os.path.realpath, map(os.path.expanduser, names)), "an input")
    for path in filter(None, outputs):
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "is a folder; name a file", str(path))
        if is_standard(path) or (path.exists() and not path.is_file()):
            continue
        if (real := os.path.realpath(path)) in taken:
            misuse("the output", f"{path} is also {taken[real]}; write to another file")
        taken[real] = "another output"
        if not os.path.isdir(folder := os.path.dirname(real)):
            raise FileNotFoundError(errno.ENOENT, "its folder doesn't exist", str(path))
        if not os.access(folder, os.W_OK):
            raise PermissionError(errno.EACCES, "can't write in that folder", str(path))


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Says which file couldn't be written, which the system's word of a full disk doesn't."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO):
            error.filename = str(path)
        raise


class Outputs:
    """Files that replace the old ones only once all are whole, since they belong together.

    One that replaces itself, as a picture does, is to be written last within the `with` block.
    """

    def __init__(self) -> None:
        self._drafts = ExitStack()
        self._screen: Sheet | None = None

    def __enter__(self) -> Outputs:
        return self

    def __exit__(self, *failure: Any) -> None:
        with uninterrupted():
            self._drafts.__exit__(*failure)
        if failure[0] is None and self._screen is not None:
            self._screen.flush()

    @contextmanager
    def file(self, path: Path) -> Iterator[Path]:
        """A path to write to in its stead."""
        with naming(path):
            yield (draft := self._drafts.enter_context(replacing(path)))
            if draft.is_file():  # Some file systems tell of a full disk only now.
                with draft.open("rb") as written:
                    os.fsync(written.fileno())

    @contextmanager
    def sheet(self, path: Path | None, *, header: bool = True) -> Iterator[Sheet]:
        """A table, by default for standard output."""
        if path is None or is_standard(path):
            self._screen = Sheet(sys.stdout, held_back=_HELD_BACK, header=header)
            yield self._screen
        else:
            with self.file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
                yield Sheet(file, commas=path.suffix.lower() == ".csv", header=header)
