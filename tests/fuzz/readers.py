"""Damages a small file of each format at random: `read` must give a result or a clear error.

python -m tests.fuzz.readers [ROUNDS] [SEED]
"""

import contextlib
import gzip
import io
import random
import sys
import tempfile
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pytest

from structk import DataError, read
from structk.brackets import BracketError, check_tree, flatten, write_tree
from structk.io.embeddings import read_embeddings
from structk.io.formats import FORMATS
from tests.io import test_dependencies, test_graph_files, test_kelp, test_svmlight_tk
from tests.io import test_tudataset as tudataset
from tests.io import test_workbook as workbook

MOLECULE = (
    "water\n  program\n\n  2  1  0  0  0  0  0  0  0  0999 V2000\n"
    + "".join(f"    0.0000    0.0000    0.0000 {atom}   0  0  0  0  0  0\n" for atom in "OH")
    + "  1  2  1  0\nM  END\n> <label>\nwet\n\n$$$$\n"
)
TEXTS = [
    ("fasta", "; note\n>a class=x\nACGT\nac gt 10\n>b class=y\n>c class=x\nNN*\n"),
    ("fastq", "@a\nACGT\n+\nII@I\n@b\nAC\nGT\n+b\n@I\nII\n"),
    ("libsvm", "+1 qid:1 1:0.5 3:-2e3 # note\n-1 qid:2 7:1 0:12345678901234567890\n2 qid:2\n"),
    ("trees", "( (S (NP-SBJ (-NONE- *))\n  (VP (V ran) (, ,))) )\n(A(b(c))(d \\()) (E f)\n"),
    ("table", 'Title\n\nid,label,text\n1,a,"x, ""y""\nz"\n2,b,plain words here too\n#3,a,c\n'),
    ("table", "a\t(A b)\tACGT\nb\t(C (d e))\tGGCC\na\t(F g)\tTTAA\n"),
    ("table", "x;z;target\n1,5;2;1.234,5\n3;4;5\n"),
    ("table", 'label tree\n"a b" (A (, ,) c)\nd (E f)\n"a b" (G h)\n'),
    ("table", "1,(A (, ,) c)\n0,(E f)\n"),
    ("table", "1.5 2 a\n3 4e1 b\n5 6 a\n"),
    ("table", "smiles,label\nc1ccccc1[N+](=O)[O-],1\nCC(=O)O,0\n"),
    ("kelp", test_kelp.LINE * 2),
    ("kelp", "a |<| |BQ:q| (a)(b) |EQ| |,| |BQ:q| (c) |EQ| |>| |BDV:w| 1 2 |EDV|\n" * 2),
    ("svmlight-tk", test_svmlight_tk.TWO * 2),
    ("conllu", test_dependencies.SENTENCE + "\n" + test_dependencies.SENTENCE),
    ("graphml", test_graph_files.GRAPHML),
    (
        "node-link",
        '{"nodes": [{"id": 0, "attributes": [1]}, {"id": 1, "label": [2]}], "multigraph": false, '
        '"edges": [{"source": 0, "target": 1}], "graph": {"label": 1}}\n' * 2,
    ),
    ("sdf", MOLECULE * 2),
]
EMBEDDINGS = b"3 2\ndog 1 2.5\n. . -3 4e-1\n# 0 0\n"
PIECES = [
    *(bytes([byte]) for byte in b"()[]{}<>|#@+-:;,.\"'\\ \t\n\r01e\0\xff\xe9"),
    *b'nan inf 1e999 2147483648 99999999999999999999 qid: |BT| |ET| |,| null "" () NA'.split(),
    *(text.encode() for text in ["\n\n", "\ufeff", "\u00b2", "\u2028", "\xa0", "9" * 5000]),
]
VALUES = {
    "label": [False, 1, 2, "label", "class"],
    "column": [1, 2, "t", "tree0", [1, 2]],
    "id": [False, 1],
    "group": [False, 1],
    "delimiter": ["tab", ",", "space", "spaces", "none"],
    "structure": ["sequence", "tree", "vector"],
    "decimal": [".", ","],
    "missing": [""],
    "tree": ["lct", ["grct", "loct"]],
    "pos": ["xpos"],
    "sheet": [1, 2],
    "n_features": [4],
}


def damage(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        start = rng.randrange(len(content) + 1)
        stop = start + rng.choice([0, 1, 1, 3, 20, 500])
        elsewhere = rng.randrange(len(content) + 1)
        copied = content[elsewhere : elsewhere + rng.randrange(40)]
        content[start:stop] = rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES), copied])
    return bytes(content)


def archive(members, rng):
    victim, file = rng.choice(sorted(members)), io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in members.items():
            zipped.writestr(name, damage(content, rng) if name == victim else content)
    return damage(file.getvalue(), rng) if rng.random() < 0.2 else file.getvalue()


def cases(rounds, seed):
    """Yields a file's content and the options with which to read it."""
    rng = random.Random(seed)
    with zipfile.ZipFile(io.BytesIO(workbook.workbook(data=workbook.ROWS))) as book:
        archives = [("xlsx", {name: book.read(name) for name in book.namelist()})]
    archives += [("tudataset", {f"T_{k}.txt": v.encode() for k, v in tudataset.FILES.items()})]
    for _ in range(rounds):
        format, original = rng.choice(TEXTS + archives)
        if isinstance(original, dict):
            content = archive(original, rng)
        elif rng.random() < 0.05:
            content = damage(
                rng.choice([gzip.compress(original.encode()), original.encode("utf-16")]), rng
            )
        else:
            content = damage(original.encode(), rng)
        names = [
            name for name in [*FORMATS[format].options.split(), "numeric"] if rng.random() < 0.1
        ]
        options = {name: rng.choice(VALUES.get(name, [True, False])) for name in names}
        options["format"] = rng.choice([None, format])
        yield content, options | {"errors": rng.choice(["raise", "skip"])}


def check(path, options):
    """Whether the file was read. Anything but a sound result or a one-line DataError raises."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            data = read(path, **options)
    except DataError as error:
        message = str(error)
    else:
        assert len(data) == len(data.ids) == len(data._lines) > 0
        for values in data.y, data.groups:
            assert values is None or (len(values) == len(data) and values.dtype.kind in "Ubif")
            assert values is None or values.dtype.kind != "f" or np.isfinite(values).all()
        if data._kind == "tree":
            for tree in data.X:
                check_tree(tree)
        if hasattr(data.X, "check_format"):
            data.X.check_format(full_check=True)
            assert np.isfinite(data.X.data).all()
        return True
    assert message.startswith(str(path)), message
    assert "\n" not in message, message
    assert len(message) < 1000, message
    return False


def check_tree_text(text):
    """Kernels read trees that no file's reader has checked, so the two parsers must agree."""
    try:
        check_tree(text)
    except BracketError:
        with pytest.raises(BracketError):
            flatten(text)
    else:
        assert flatten(write_tree(*flatten(text))) == flatten(text)


def check_embeddings(path):
    with contextlib.suppress(DataError):
        assert np.isfinite(np.stack(list(read_embeddings(path).values()))).all()


def fuzz(rounds, seed):
    """Returns how many of the damaged files could still be read."""
    count = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "case")
        for content, options in cases(rounds, seed):
            path.write_bytes(content)
            try:
                count += check(path, options)
            except Exception as error:
                error.add_note(f"reading {content!r} with {options}")
                raise
        rng = random.Random(seed)
        for number in range(rounds // 10):
            check_tree_text(damage(b"( (S (A \\( b)(C(d)) \\u0020))", rng).decode(errors="replace"))
            path = path.rename(path.with_name(str(number)))  # Embeddings are cached by name.
            path.write_bytes(damage(EMBEDDINGS, rng))
            check_embeddings(path)
    return count


if __name__ == "__main__":
    rounds = int(sys.argv[1]) if sys.argv[1:] else 100_000
    seed = int(sys.argv[2]) if sys.argv[2:] else random.randrange(1 << 32)
    print(f"seed {seed}", flush=True)
    print(f"{fuzz(rounds, seed)} of {rounds} damaged files were read, and the rest refused")
