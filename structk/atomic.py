"""Writing a file so that it is either whole or, as before, untouched."""

from __future__ import annotations

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a path to write to, which takes the place of `path` if the block succeeds."""
    given = Path(path)
    if given.is_dir():
        raise IsADirectoryError(errno.EISDIR, "is a folder; name a file", str(path))
    is_stream = os.path.abspath(given).startswith(("/dev/std", "/dev/fd/", "/proc/"))
    if is_stream or (given.exists() and not given.is_file()):  # these can't be replaced
        yield given
        return
    target = given.resolve()
    with _draft_beside(given) as (draft, descriptor, hidden):
        yield draft
        os.fsync(descriptor)
        if draft != hidden:
            # Only with a descriptor, which an absolute path ignores, does it follow the link.
            os.link(draft, hidden, src_dir_fd=descriptor, follow_symlinks=True)
        if target.exists():
            shutil.copymode(target, hidden)
        hidden.replace(target)


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """Yields the path of an empty file on the same disk, which lasts as long as the block."""
    with _draft_beside(path) as (draft, _, _):
        yield draft


@contextmanager
def _draft_beside(path: Path) -> Iterator[tuple[Path, int, Path]]:
    """A new file's path and descriptor, and the hidden name that it has or may be given."""
    target = path.resolve()
    hidden = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.part")
    try:
        draft, descriptor = _create(hidden)
    except OSError as error:
        raise type(error)(error.errno, f"can't write there: {error.strerror}", str(path)) from None
    try:
        yield draft, descriptor, hidden
    finally:
        os.close(descriptor)
        hidden.unlink(missing_ok=True)


def _create(hidden: Path) -> tuple[Path, int]:
    """Without a name where the system allows it, so that not even a kill leaves the file."""
    with suppress(AttributeError, OSError):
        descriptor = os.open(hidden.parent, os.O_TMPFILE | os.O_RDWR, 0o666)
        if os.access(draft := Path(f"/proc/self/fd/{descriptor}"), os.W_OK):
            return draft, descriptor
        os.close(descriptor)
    return hidden, os.open(hidden, os.O_CREAT | os.O_EXCL | os.O_RDWR, 0o666)
