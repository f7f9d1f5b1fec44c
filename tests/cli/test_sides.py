"""The files of --labels and --groups, as people write them."""

import io
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from structk.cli.matrices import read_precomputed
from structk.cli.options import Reading
from structk.errors import DataError


@pytest.fixture(autouse=True)
def _matrices(tmp_path, monkeypatch):
    """K.npy has the ids p, q, r and s; bare.npy has none."""
    monkeypatch.chdir(tmp_path)
    for name in "K.npy", "bare.npy":
        np.save(name, np.eye(4))
    Path("K.rows.tsv").write_text("id\np\nq\nr\ns\n")


def labels(text, matrix="K.npy", numeric=False, **flags):
    Path("y").write_text(text)
    return read_precomputed([matrix], Reading(labels="y", **flags), numeric=numeric).y.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "a\na\nb\nb\n",
        "# mine\nClass\na\n\na\nb\nb",
        "id\tlabel\ns\tb\np\ta\nr\tb\nq\ta\n",
        "s,b\np,a\nr,b\nq,a\nunused,c\n",
        "b;s\na;p\nb;r\na;q\n",
        "s b\np a\nr b\nq a\n",
        "sample,species\ns,b\np,a\nr,b\nq,a\n",
        'Labels\n"Class","Sample","Notes","ID"\n"b",1,"x, y",s\na,2,,p\nb,3,,r\na,4,,q\n',
        ",0\n0,a\n1,a\n2,b\n3,b\n",
        '"","x"\n"1","a"\n"2","a"\n"3","b"\n"4","b"\n',
    ],
)
def test_labels_find_their_rows(text):
    assert labels(text) == ["a", "a", "b", "b"]


def test_a_class_named_like_a_heading_is_a_class():
    assert labels("target\ndecoy\ntarget\ndecoy\n") == ["target", "decoy"] * 2


@pytest.mark.parametrize(
    "text",
    [
        "0.5\n1\n2.25\n-3\n",
        "0,5\n1\n2,25\n-3\n",
        "label\n0,5\n1,0\n2,25\n-3,0\n",
        "p;0,5\nq;1\nr;2,25\ns;-3\n",
    ],
)
def test_targets(text):
    assert labels(text, numeric=True) == [0.5, 1, 2.25, -3]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("p,a\nq,a\nr,b\nt,b\n", {}, "no label for the id 's' .K.npy, row 4"),
        ("p,a\nq,a\nr,b\ns,b\np,b\n", {}, "line 5: the id 'p' has both 'a' and 'b'"),
        ("p,a\nq,\nr,b\ns,b\n", {}, "line 2: the label is missing"),
        ("a\nNA\nb\nb\n", {}, "line 2: the label is missing"),
        ("a\nA\nb\nb\n", {}, "line 2: .* --label-case lower"),
        ("species\na\na\nb\nb\n", {}, "if line 1 is a header"),
        ("label\na\nb\nb\n", {}, "3 labels"),
        ("x, a\nx, a\ny, b\ny, b\n", {"matrix": "bare.npy"}, "can't tell which"),
        ("7,5\n1,5\n2,5\n3,5\n", {"numeric": True}, "decimal marks"),
    ],
)
def test_what_could_be_misread_is_refused(text, options, expected):
    with pytest.raises(DataError, match=expected):
        labels(text, **options)


def test_the_advice_works():
    assert labels("a\nA\nb\nb\n", label_case="lower") == ["a", "a", "b", "b"]
    Path("y").write_bytes("жди\nжди\nb\nb\n".encode("koi8-r"))
    assert read_precomputed(["K.npy"], Reading(labels="y", encoding="koi8-r")).y[0] == "жди"
    assert labels("a\nNA\nb\nb\n", missing=[""]) == ["a", "NA", "b", "b"]


def test_labels_on_standard_input(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"a\na\nb\nb\n")))
    assert run("info K.npy --labels -").fact("Classes") == "a (2), b (2)"


def test_awkward_ids_and_labels_survive_beside_a_matrix(run):
    Path("t.csv").write_text('id,label,text\n"a\tb","x,\\t",ACGT\n"""q",=y,ACGG\n')
    run("gram t.csv -o T.npy --kernel 'Spectrum()'")
    rows = read_precomputed(["T.npy"], Reading())
    assert (rows.ids, rows.y.tolist()) == (["a\tb", '"q'], ["x,\\t", "=y"])


@pytest.mark.parametrize("role", ["labels", "targets", "matrix"])
def test_any_text_gives_a_result_or_a_clear_error(role):
    pieces = [*'\n\n\n\n\t,,;" #pqrsa012.:', "id", "label", "group", "# ", "0:1 ", "1,5", "\\t"]
    rng, n_read = np.random.default_rng(0), 0
    for _ in range(400):
        text = "".join(rng.choice(pieces, rng.integers(20)))
        with suppress(DataError):
            if role == "matrix":
                Path("M").write_text(text)
                assert read_precomputed(["M"], Reading()).X.size > 0
            else:
                matrix = rng.choice(["K.npy", "bare.npy"])
                assert len(labels(text, str(matrix), numeric=role == "targets")) == 4
            n_read += 1
    assert role == "targets" or n_read > 0
