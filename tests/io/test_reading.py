import subprocess
import sys
import tracemalloc

import pytest

from structk import DataError, read
from structk.io.reading import read_chunks


def test_classes_from_a_mapping(write):
    a, b, c = write(">x\nAC\n>y\nGT\n"), write(">z\nTT\n"), write("GGGG\n")
    data = read({"pos": a, "neg": [b, c]})
    assert data.X == ["AC", "GT", "TT", "GGGG"]
    assert (data.y.tolist(), data.ids) == (["pos", "pos", "neg", "neg"], ["x", "y", "z", "4"])
    assert data._where(1) == f"{a}, line 3"
    assert read({1: a, -1: b}).y.tolist() == [1, 1, -1]
    assert read([("0.5", b), ("2", c)], numeric=True).y.tolist() == [0.5, 2]


def test_unlike_files_are_not_mixed(write):
    with pytest.raises(DataError, match=r"has a tree, but .* has a sequence"):
        read([write(">x\nAC\n"), write("(A b)\n")])
    with pytest.raises(DataError, match=r"has no label, but .* has text"):
        read([write("a\tACGT\n"), write(">x\nAC\n")])


def test_options_are_checked(parse):
    with pytest.raises(TypeError, match="no option 'colour'"):
        parse(">x\nAC\n", colour=1)
    with pytest.raises(ValueError, match="errors must be"):
        parse(">x\nAC\n", errors="ignore")
    with pytest.raises(DataError, match="FASTA, to which n_features=3 doesn't apply"):
        parse(">x\nAC\n", n_features=3)


def test_notes_say_what_was_understood(write):
    path = write("Résumé\n\nid;class;tree\nq;a;(A b)\n".encode("cp1252"))
    assert [note.strip() for note in read(path)._notes] == [
        f"{path}: table (Windows-1252)",
        "cells split at semicolons",
        "the header is line 3",
        "left out as a title: line 1",
        "label: 'class'",
        "id: 'id'",
        "data: 'tree'",
    ]


@pytest.mark.parametrize("size", [1, 700, 5000])
@pytest.mark.parametrize("row", [">s{0}\nACGT\n", "{0}\t(A b{0})\n", "{0} 1:1 3:{0}\n"])
def test_chunks_add_up_to_the_whole(write, row, size):
    count = 20 if size == 1 else 1500
    paths = [write("".join(row.format(i * 7 % 11) for i in range(count))) for _ in range(2)]
    whole, chunks = read(paths), list(read_chunks(paths, size=size))

    def flat(data):
        X = data.X if isinstance(data.X, list) else data.X.toarray().tolist()
        y = [None] * len(data) if data.y is None else data.y.tolist()
        return list(zip(X, y, data.ids, map(data._where, range(len(data))), strict=True))

    assert max(map(len, chunks)) <= size
    assert [entry for chunk in chunks for entry in flat(chunk)] == flat(whole)


def test_chunks_take_memory_that_does_not_grow(write):
    def peak(records):
        path = write((">s\n" + "ACGT" * 500 + "\n") * records)
        tracemalloc.start()
        try:
            assert sum(map(len, read_chunks(path, size=500))) == records
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(9000) < 1.3 * peak(3000)


def test_importing_is_light():
    slow = "{'scipy', 'networkx', 'nltk', 'sklearn', 'structk.kernels'}"
    code = f"import sys, structk.io; print(*{slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("LOCUS       AB000001    8 bp    DNA\nORIGIN\n   1 acgtacgt\n//\n", "GenBank"),
        ("ID   X56734; SV 1; linear; mRNA; STD; PLN; 1859 BP.\nXX\n", "EMBL"),
        ("chr1\t100\t200\nchr2\t10\t50\n", "BED"),
        ("@RELATION iris\n@DATA\n1,2,a\n", "ARFF"),
        ("graph [\n  node [\n", "GML"),
        ("<!DOCTYPE html>\n<html>Not found</html>\n", "web page"),
        ("version https://git-lfs.github.com/spec/v1\nsize 12\n", "LFS"),
        ("{\\rtf1\\ansi\n>a\\\nACGT}\n", "RTF"),
    ],
)
def test_other_formats_do_not_pass_for_tables(parse, text, what):
    with pytest.raises(DataError, match=f'looks like .*{what}.*format="table"'):
        parse(text)


def test_regions_with_their_sequences_are_a_table(parse):
    assert parse("chr1\t10\t14\tACGT\n", column=4, label=False).X == ["ACGT"]
