"""Writing a file so that it is either whole or, as before, untouched."""

from __future__ import annotations

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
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
    draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.part")
    try:
        draft.touch(exist_ok=False)
    except OSError as error:
        raise type(error)(error.errno, f"can't write there: {error.strerror}", str(path)) from None
    try:
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
