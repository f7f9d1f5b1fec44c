"""The bytes of a model file: a header, packed text, the arrays' bytes and a checksum."""

from __future__ import annotations

import hashlib
import os
import struct
import zlib
from collections.abc import Sequence
from pathlib import Path

from structk.atomic import replacing
from structk.errors import DataError

#: As in PNG, the odd bytes reveal a transfer in text mode.
MAGIC = b"\x89structk\r\n\x1a\n"
FORMAT = 1
MAX_TEXT = 2**31
# Magic, format, and the sizes of the packed text, the unpacked text and the arrays.
_HEADER = struct.Struct(f"<{len(MAGIC)}sIQQQ")
_DIGEST_SIZE = hashlib.sha256().digest_size


def is_model_file(path: str | os.PathLike[str]) -> bool:
    """Whether `path` is a regular file that begins as a model file does."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def write_parts(path: str | os.PathLike[str], text: bytes, arrays: Sequence[memoryview]) -> None:
    if len(text) > MAX_TEXT:
        raise ValueError(f"the model's items take over {MAX_TEXT:,} bytes, a model file's limit")
    packed = zlib.compress(text, 1)
    if len(text) > _text_limit(len(packed)):
        packed = zlib.compress(text, 0)
    header = _HEADER.pack(MAGIC, FORMAT, len(packed), len(text), sum(a.nbytes for a in arrays))
    digest = hashlib.sha256()
    with replacing(path) as draft, draft.open("wb") as file:
        for part in [memoryview(header), memoryview(packed), *arrays]:
            digest.update(part)
            file.write(part)
        file.write(digest.digest())


def read_parts(path: str | os.PathLike[str]) -> tuple[bytes, memoryview]:
    """The text and the arrays' bytes, once the file is known to be whole."""
    with Path(path).open("rb") as file:
        header = file.read(_HEADER.size)
        if not header or not MAGIC.startswith(header[: len(MAGIC)]):
            raise DataError("this isn't a structk model; those come from `structk train` or `save`")
        if len(header) < _HEADER.size:
            raise damaged("it is cut short")
        _, version, n_packed, n_text, n_arrays = _HEADER.unpack(header)
        if version > FORMAT:
            raise DataError(
                f"the model has format {version}, and this structk reads up to format {FORMAT}; "
                "upgrade structk"
            )
        body = memoryview(file.read())
    if len(body) < n_packed + n_arrays + _DIGEST_SIZE:
        raise damaged("it is cut short")
    content = body[: n_packed + n_arrays]
    digest = hashlib.sha256(header)
    digest.update(content)
    if digest.digest() != body[len(content) :]:
        raise damaged("its checksum doesn't match")
    if n_text > _text_limit(n_packed):
        raise damaged(f"it would unpack to {n_text:,} bytes, over the limit for a file of its size")
    unpacker = zlib.decompressobj()
    try:
        text = unpacker.decompress(content[:n_packed], n_text + 1)
    except zlib.error:
        raise damaged("it doesn't unpack") from None
    if len(text) != n_text or not unpacker.eof:
        raise damaged("it doesn't unpack to the size that it states")
    return text, content[n_packed:]


def damaged(problem: str) -> DataError:
    return DataError(f"the model file is damaged ({problem}); copy it again, or train again")


def _text_limit(n_packed: int) -> int:
    # Tied to the file's size, so that a small file can't claim much memory.
    return min(MAX_TEXT, 2**23 + 100 * n_packed)
