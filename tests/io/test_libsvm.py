import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from structk import DataError, read
from structk._ext.svmlight import parse_rows
from structk.io.reading import read_chunks

DENSE = [[0.5, 0, -2], [0, 0, 0], [0, 1e-3, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "1 1:0.5 3:-2\n-1\n2 2:0.001\n",
        "# made by hand\n+1 3:-2 1:.5 # a: b\n\n-1.0 #none\n2\t2:1E-3  \n",
        "1 0:0.5 2:-2\n-1 1:0\n2 1:+0.001",
    ],
)
def test_spellings_of_one_matrix(parse, text):
    data = parse(text)
    assert data.X.format == "csr"
    assert (data.X.toarray().tolist(), data.X.nnz) == (DENSE, 3)
    assert (data.y.tolist(), data.groups) == ([1, -1, 2], None)


def test_queries_and_absent_labels(parse):
    assert parse("2 qid:7 1:1\n0 qid:9 2:1\n").groups.tolist() == [7, 9]
    assert parse("1:1\n2:1\n").y is None


def test_width(parse):
    assert parse("1 2:1\n", n_features=5).X.shape == (1, 5)
    assert parse("1 2000000000:1\n").X.shape == (1, 2_000_000_000)
    with pytest.raises(DataError, match="line 2: index 6 is beyond n_features=5"):
        parse("1 5:1\n1 6:1\n", n_features=5)


def test_files_read_together_share_their_numbering(write):
    data = read([write("1 1:5\n"), write("1 0:7 2:9\n")])
    assert data.X.toarray().tolist() == [[0, 5, 0], [7, 0, 9]]
    assert read(write("1 1:5\n"), **data._settled).X.toarray().tolist() == [[0, 5]]
    with pytest.raises(DataError, match=r"line 1: index 0.*zero_based=True"):
        list(read_chunks([write("1 1:5\n"), write("1 0:7\n")]))


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("1 1:nan", "finite number"),
        ("1 1:1e999", "finite number"),
        ("1 1:0,5", "finite number"),
        ("1 1:", "finite number"),
        ("1 2:1 1:1 2:3", "index 2 occurs twice"),
        ("1 -1:1", "index must be"),
        ("1 2147483648:1", "index must be"),
        ("1,2 1:1", "label must be one"),
        ("1 1:1 5", "expected index:value"),
        ("1 qid:x 1:1", "qid must be"),
        ("1:1", "has no label, unlike others"),
    ],
)
def test_bad_rows(parse, row, problem):
    text = f"1 1:1\n{row}\n2 1:2\n"
    with pytest.raises(DataError, match=f"line 2: .*{problem}"):
        parse(text)
    with pytest.warns(UserWarning, match="1 bad record, at line 2"):
        assert parse(text, errors="skip").X.toarray().tolist() == [[1], [2]]


@given(
    st.from_regex(r"[-+]?([0-9]{1,18}\.?[0-9]{0,18}|\.[0-9]{1,18})(e-?[0-9]{1,2})?", fullmatch=True)
)
def test_numbers_are_rounded_as_python_rounds_them(number):
    labels, _, _, _, values, _, _ = parse_rows(f"{number} 1:{number}".encode())
    assert labels[0] == values[0] == float(number)


@pytest.mark.parametrize("name", ["heart_scale", "mq2008_fold1.t", "cadata"])
def test_real_files_agree_with_scikit_learn(data, name):
    from sklearn.datasets import load_svmlight_file

    path = data / f"vectors/{name}.gz"
    X, y, queries = load_svmlight_file(path, query_id=True)
    ours = read(path)
    assert np.array_equal(ours.X.toarray(), X.toarray())
    assert np.array_equal(ours.y, y)
    assert np.array_equal([] if ours.groups is None else ours.groups, queries)


@pytest.mark.parametrize("text", ["1 good:1 film:2\n-1 bad:1\n", "1 1: 0.5 2: 3\n2 1: 3\n"])
def test_near_misses_do_not_pass_for_text(parse, text):
    with pytest.raises(DataError, match=r"line 1: an? (index|value) must be"):
        parse(text)
