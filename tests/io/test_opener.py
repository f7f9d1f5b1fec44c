import bz2
import gzip
import io
import lzma
import sys
import zipfile

import pytest

from structk import DataError, read
from structk.io import opener

TEXT = "pos\tun café très “fort”\nneg\tnaïve € tea\npos\tmore coffee\n"
ITEMS = ["un café très “fort”", "naïve € tea", "more coffee"]
SAVED = {
    "utf-8": TEXT.encode(),
    "marked": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16-be": b"\xfe\xff" + TEXT.encode("utf-16-be"),
    "unmarked utf-16": TEXT.encode("utf-16-le"),
    "windows": TEXT.encode("cp1252"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "unended": TEXT.rstrip().encode(),
    "blanks": ("\n" + TEXT.replace("\n", "\n \n")).encode(),
    "comments": ("# made by hand\n" + TEXT.replace("\n", "\n# a note\n")).encode(),
    "joined": b"".join(line.encode("utf-8-sig") for line in TEXT.splitlines(True)),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("saved", SAVED)
def test_every_way_of_saving_reads_alike(write, saved, pack):
    data = read(write(pack(SAVED[saved]), "données d'été.txt"))
    assert (data.X, data.y.tolist()) == (ITEMS, ["pos", "neg", "pos"])


@pytest.mark.parametrize("block", range(10, 24))
@pytest.mark.parametrize("saved", ["utf-8", "utf-16", "windows", "crlf", "cr", "unended"])
def test_blocks_may_end_anywhere(monkeypatch, saved, block):
    monkeypatch.setattr(opener, "_BLOCK", block)
    text = opener.Text(io.BytesIO(SAVED[saved]), "name")
    assert text.head.startswith("pos\tun")
    assert list(text.lines()) == list(enumerate(TEXT.splitlines(), 1))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TEXT.encode()))))
    data = read("-")
    assert (data.X, data._where(1)) == (ITEMS, "standard input, line 2")


def test_a_named_encoding(parse):
    assert parse("a\tщи\na\tящ\n".encode("koi8-r"), encoding="koi8-r").X == ["щи", "ящ"]
    with pytest.raises(ValueError, match="no text encoding"):
        parse(TEXT, encoding="zlib")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no data"),
        (b"# nothing\n\n", "holds no data"),
        (gzip.compress(TEXT.encode())[:-12], "damaged or cut short"),
        (lzma.compress(TEXT.encode())[:-20], "damaged or cut short"),
        (b"PK\x03\x04 and no more", "damaged or cut short"),
        (b"a\tbcde\n\0\0\0", "line 2: a NUL byte"),
        (TEXT.encode() + TEXT.encode("cp1252"), "line 4: not UTF-8.*encoding=NAME"),
    ],
)
def test_unreadable_files(parse, content, message):
    with pytest.raises(DataError, match=message):
        parse(content)


def test_a_missing_file(tmp_path):
    with pytest.raises(DataError, match=r"absent\.fa: No such file"):
        read(tmp_path / "absent.fa")


def test_an_endless_line_is_refused(monkeypatch, parse):
    monkeypatch.setattr(opener, "MAX_LINE", 2_000_000)
    with pytest.raises(DataError, match="line 2: longer than 2,000,000 characters"):
        parse(gzip.compress(b">a\n" + b"A" * 3_000_000))


def test_a_zip_archive_of_one_file_is_that_file(parse):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("folder/data.tsv", TEXT)
        archive.writestr("__MACOSX/folder/._data.tsv", "")
    assert parse(file.getvalue()).X == parse(gzip.compress(file.getvalue())).X == ITEMS


def test_a_long_preamble_hides_nothing(monkeypatch, parse):
    monkeypatch.setattr(opener, "_BLOCK", 1000)
    preamble = "# a line of the licence\n" * 1500
    assert parse(preamble + TEXT).X == ITEMS
    assert parse(preamble + ">a\nACGT\n").X == ["ACGT"]


def test_open_files(write):
    with write(TEXT).open(encoding="utf-8") as file:
        for stream in file, io.StringIO(TEXT), io.BytesIO(gzip.compress(SAVED["windows"])):
            assert read(stream).X == ITEMS
            assert not stream.closed
    assert read({"a": io.StringIO(">s\nACGT")}).y.tolist() == ["a"]
    with pytest.raises(DataError, match="the stream, line 2"):
        read(io.StringIO(">s\nAC?GT"))
