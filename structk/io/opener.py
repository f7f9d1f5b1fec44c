"""The one way in for every data file: compression, encoding and line ends are settled here."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import json
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import chain
from typing import IO, Any, TypeAlias

from structk.errors import DataError

File: TypeAlias = str | os.PathLike[str] | IO[Any]

#: Characters in a line or a record. The longest human chromosome fits.
MAX_LINE = 1 << 28
#: The start of a line that is neither blank nor a comment.
CONTENT = re.compile(r"^[^\S\n]*([^#\s].{0,2000})", re.MULTILINE)
_BLOCK = 1 << 20
_COMPRESSIONS: dict[str, tuple[bytes, Any]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", bz2.open),
    "xz": (rb"\xfd7zXZ\x00", lzma.open),
}
#: What the standard library raises on a damaged, encrypted or unreadable file.
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


@contextmanager
def reporting(name: str, *others: type[Exception]) -> Iterator[None]:
    """Turns a failure to read the file `name` into a DataError."""
    try:
        yield
    except DataError:
        raise
    except _DAMAGE + others as error:
        detail = str(error).partition("\n")[0][:200]
        reason = getattr(error, "strerror", None) or f"the file is damaged or cut short ({detail})"
        raise DataError(f"{name}: {reason}") from None


@contextmanager
def open_text(file: File, encoding: str | None = None) -> Iterator[Text]:
    """Opens a path, "-" for standard input, or a stream. A zip archive of one file is that file."""
    with ExitStack() as stack:
        if not isinstance(file, str | os.PathLike):
            name = str(getattr(file, "name", "the stream"))
        else:
            name = "standard input" if file == "-" else os.fsdecode(file)
        with reporting(name, ValueError):
            if isinstance(file, str | os.PathLike):
                stream = sys.stdin.buffer if file == "-" else stack.enter_context(open(file, "rb"))
            elif isinstance(file.read(0), str):
                stream, encoding = io.BytesIO(file.read().encode()), "utf-8"
            else:
                stream = file
            text = Text(stream, name, encoding)
            members = text.members() if text.is_zip else []
            if len(members) == 1:
                text = Text(stack.enter_context(text.archive.open(members[0])), name, encoding)
                text.compression = "zip"
        yield text


class _Replay(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe can't be rewound."""

    def __init__(self, start: bytes, rest: IO[bytes]) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        return self._start.read(size) or self._rest.read(size)


class Text:
    """A file's text, to be read once, in whole lines that end in a line feed."""

    def __init__(self, stream: IO[bytes], name: str, encoding: str | None = None) -> None:
        self.name, self.compression = name, ""
        #: Characters handed out so far.
        self.consumed = 0
        with reporting(name):
            start = stream.read(_BLOCK)
            for compression, (signature, unpack) in _COMPRESSIONS.items():
                if re.match(signature, start):
                    self.compression, stream = compression, unpack(_Replay(start, stream))
                    start = stream.read(_BLOCK)
                    break
        self._start, self._stream = start, stream
        self.is_zip = start.startswith((b"PK\x03\x04", b"PK\x05\x06"))
        if start.startswith(b"\xd0\xcf\x11\xe0"):
            raise DataError(f"{name} is an old or encrypted Office file; save it as .xlsx or CSV")
        self.encoding = encoding or json.detect_encoding(start)
        self._may_be_windows = encoding is None and self.encoding == "utf-8"
        self._decoder = codecs.getincrementaldecoder(self.encoding)()
        self._blocks = self._read_blocks()

    @cached_property
    def archive(self) -> zipfile.ZipFile:
        """The file as a zip archive."""
        if not self.is_zip:
            raise DataError(f"{self.name} is not a zip archive")
        with reporting(self.name, ValueError):
            if not self.compression and self._stream.seekable():
                return zipfile.ZipFile(self._stream)
            rest = self._stream.read(MAX_LINE)
            if len(rest) == MAX_LINE:
                raise DataError(f"{self.name}: a zip archive this large must be a plain file")
            return zipfile.ZipFile(io.BytesIO(self._start + rest))

    def members(self) -> list[str]:
        """The files in the archive, but for those that macOS adds."""
        names = self.archive.namelist()
        return [name for name in names if not re.search(r"/$|(^|/)(\._|\.DS_Store$)", name)]

    @cached_property
    def head(self) -> str:
        """A megabyte or so of lines from where the content starts. They aren't used up."""
        blocks, head, size = [], "", 0
        for first, text in self._blocks:
            blocks.append((first, text))
            size += len(text)
            if head or CONTENT.search(text):
                head += text
            if len(head) >= _BLOCK // 2 or size > MAX_LINE:
                break
        self._blocks = chain(blocks, self._blocks)
        return head

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Runs of lines, each with the number of its first."""
        for first, text in self._blocks:
            self.consumed += len(text)
            yield first, text

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines, without their ends."""
        for first, text in self.blocks():
            yield from enumerate(text[:-1].split("\n"), first)

    def describe(self) -> str:
        encoding = self.encoding.upper().replace("-SIG", " with a byte-order mark")
        parts = self.compression, encoding.replace("CP1252", "Windows-1252")
        return ", ".join(filter(None, parts))

    def _read_blocks(self) -> Iterator[tuple[int, str]]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        line, data, size = 1, self._start, 0
        unfinished: list[str] = []
        while True:
            text = newlines.decode(self._decode(data, line), not data)
            if "\0" in text:
                line += text.count("\n", 0, text.index("\0"))
                raise DataError(f"{self.name}, line {line}: a NUL byte; this is not a text file")
            if not data and (size or text) and not text.endswith("\n"):
                text += "\n"
            whole, newline, rest = text.rpartition("\n")
            if size + (text.index("\n") if newline else len(text)) > MAX_LINE:
                raise DataError(f"{self.name}, line {line}: longer than {MAX_LINE:,} characters")
            if newline:
                block = "".join([*unfinished, whole, newline])
                unfinished, size = [], 0
                # Files joined end to end keep their byte-order marks.
                yield line, block.removeprefix("\ufeff").replace("\n\ufeff", "\n")
                line += block.count("\n")
            unfinished.append(rest)
            size += len(rest)
            if not data:
                return
            with reporting(self.name):
                data = self._stream.read(_BLOCK)

    def _decode(self, data: bytes, line: int) -> str:
        try:
            text = self._decoder.decode(data, not data)
        except UnicodeError as error:
            held, start = getattr(error, "object", data), getattr(error, "start", 0)
            if self._may_be_windows and held[:start].isascii():
                self.encoding, self._may_be_windows = "cp1252", False
                self._decoder = codecs.getincrementaldecoder(self.encoding)()
                return self._decode(held, line)
            line += held.count(b"\n", 0, start)
            raise DataError(
                f"{self.name}, line {line}: not UTF-8, UTF-16 or Windows-1252 text throughout, "
                "nor in an encoding that was given; if it is text, pass encoding=NAME"
            ) from None
        self._may_be_windows &= text.isascii()
        return text
