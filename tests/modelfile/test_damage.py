"""Files that are cut, altered, newer or made up."""

import json
import pickle
import struct
import zlib
from hashlib import sha256

import numpy as np
import pytest

import structk
from structk import DataError
from structk.modelfile.container import MAGIC, write_parts


@pytest.fixture
def path(tmp_path):
    model = structk.SVC().fit([[0.0, 1.0], [1.0, 0.0]], ["a", "b"])
    structk.save(model, tmp_path / "my.model")
    return tmp_path / "my.model"


def refusal(path, content):
    path.write_bytes(content)
    with pytest.raises(DataError, match=r"my\.model: ") as caught:
        structk.load(path)
    return str(caught.value)


def test_every_cut(path):
    whole = path.read_bytes()
    for size in range(1, len(whole)):
        assert "cut short" in refusal(path, whole[:size])


def test_every_altered_byte(path):
    whole = path.read_bytes()
    for i in range(len(whole)):
        refusal(path, whole[:i] + bytes([whole[i] ^ (1 << i % 8)]) + whole[i + 1 :])
    assert "checksum" in refusal(path, whole + b"\n")


def test_a_newer_format(path):
    newer = path.read_bytes().replace(MAGIC + b"\1", MAGIC + b"\2")
    assert "format 2, and this structk reads up to format 1; upgrade" in refusal(path, newer)


@pytest.mark.parametrize("content", [b"", b">peak\nACGT\n", pickle.dumps([1])])
def test_other_files(path, content):
    assert "isn't a structk model" in refusal(path, content)


@pytest.mark.parametrize(("stated", "message"), [(20_000_000, "limit"), (1000, "size")])
def test_a_small_file_cannot_unpack_to_a_large_one(path, stated, message):
    packed = zlib.compress(bytes(20_000_000))
    content = MAGIC + struct.pack("<IQQQ", 1, len(packed), stated, 0) + packed
    assert message in refusal(path, content + sha256(content).digest())


def array(dtype, *shape):
    return {"array": [dtype, list(shape)]}


def csr(indices, indptr):
    parts = [array("<f8", 2), array("<i8", len(indices)), array("<i8", len(indptr))]
    return {"csr": [True, [2, 3], *parts]}, np.array([0, 0, *indices, *indptr], "<i8").tobytes()


def params(**values):
    return {"dict": [list(values), list(values.values())]}


@pytest.mark.parametrize(
    ("value", "arrays", "message"),
    [
        (*csr([0, 2], [0, 1, 2]), "no fitted model"),
        (*csr([0, 3], [0, 1, 2]), "sparse"),
        (*csr([-1, 2], [0, 1, 2]), "sparse"),
        (*csr([0, 2], [0, 9, 2]), "sparse"),
        (*csr([0, 2], [1, 1, 2]), "sparse"),
        (*csr([0, 2], [0, 1, 3]), "sparse"),
        (*csr([0, 2], [0, 2]), "sparse"),
        (array("<f8", 10**12), b"", "larger than the file"),
        (array("<f8", 10**12, 0), b"", "too many rows"),
        (array("<f8", -1), bytes(8), "sizes"),
        (array("|O8", 1), bytes(8), "type of array"),
        (array("<U1", 1), b"\xff" * 4, "Unicode"),
        (None, bytes(8), "more arrays"),
        ({"objects": [[10**12], []]}, b"", "shape"),
        ({"tree": ["Tree", ["a"], [10**12]]}, b"", "children"),
        ({"tree": ["__builtins__", ["a"], [0]]}, b"", "kind"),
        ({"graph": ["Graph", params(), [0], [], [0], [-1], None, []]}, b"", "lacks"),
        ({"estimator": ["save", params(), None]}, b"", "the class 'save'"),
        ({"estimator": ["SVC", params(), params()]}, b"", "damaged"),
        ({"estimator": ["MinimumRiskClassifier", params(estimator=1), None]}, b"", "no fitted"),
        ({"parameters": ["Kernel", params()]}, b"", "the class 'Kernel'"),
        ({"parameters": ["RBF", params(gamma=-1)]}, b"", "gamma must be"),
        ({"parameters": ["RBF", params(width=1)]}, b"", "'width' of RBF.*upgrade"),
        ({"parameters": ["SmoothedPartialTree", params(embeddings="a")]}, b"", "another file"),
        ({"function": ["print"]}, b"", "hand it back"),
        ({"random": ["MT19937", array("<u4", 624), 10**6, 0, 0.0]}, bytes(2496), "range"),
        ({"tensor": []}, b"", "upgrade"),
    ],
)
def test_made_up_content_with_a_right_checksum(tmp_path, value, arrays, message):
    write_parts(tmp_path / "m", json.dumps([value, params()]).encode(), [memoryview(arrays)])
    with pytest.raises(DataError, match=message):
        structk.load(tmp_path / "m")


def test_deep_nesting(tmp_path):
    write_parts(tmp_path / "m", b"[" * 1_000_000, [])
    with pytest.raises(DataError, match="damaged"):
        structk.load(tmp_path / "m")
