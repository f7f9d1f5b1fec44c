import pytest

from structk import DataError, read

LINE = "a |BS:text| Is it ? |ES| |BV:bow| it:1.0 ::2 |EV||BT:t|(S##x(y::z))|ET|\n"
RECORD = {"text": "Is it ?", "bow": {"it": 1, ":": 2}, "t": "(S##x(y::z))"}


def test_views_keep_their_names(parse):
    data = parse(LINE + LINE.replace("|BV:bow| it:1.0 ::2 |EV|", ""))
    assert (data.X, data.y.tolist()) == ([RECORD, RECORD | {"bow": {}}], ["a", "a"])
    assert data._fields == {"text": "sequence", "bow": "vector", "t": "tree"}
    assert [RECORD["t"]] == parse(LINE, column="t").X
    assert parse(LINE, column=["text", "bow"], tokens=True).X[0]["text"] == ["Is", "it", "?"]
    with pytest.raises(DataError, match="column='x' names no view; there are text, bow, t"):
        parse(LINE, column="x")


def test_dense_vectors_and_sequences(parse):
    (record,) = parse("|BDV:w| 0.5,-1 2 |EDV| |BQ:q| (a b) (c)|EQ|").X
    assert (record["w"].tolist(), record["q"]) == ([0.5, -1, 2], ["a b", "c"])


def test_pairs(parse):
    pair = "same |<| |BT:t| (A b) |ET| |,| x |BT:t| (C d) |ET| |>|"
    members = {"t": "(A b)"}, {"t": "(C d)"}
    data = parse(pair)
    assert (data.X, data._kind, data.y.tolist()) == ([members], "pair", ["same"])
    assert parse(pair, column="t").X == [("(A b)", "(C d)")]
    assert [{"pair": members, "v": {"f": 1}}] == parse(pair + " |BV:v| f:1 |EV|").X


def test_several_labels(parse):
    text = "a b size:2.5 |BT:t| (A b) |ET|\nb size:1 |BT:t| (A b) |ET|\n"
    with pytest.raises(DataError, match=r"line 1: the line has 3 labels.*label=NAME"):
        parse(text)
    assert parse(text, label="a").y.tolist() == [1, -1]
    assert parse(text, label="size").y.tolist() == [2.5, 1]
    assert parse("size:2.5 |BT:t| (A b) |ET|", numeric=True).y.tolist() == [2.5]
    with pytest.raises(DataError, match="label='c' names no label"):
        parse(text, label="c")


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("|ET|", "", "is not closed by"),
        ("z))", "z)", "in the view 't': unbalanced"),
        ("it:1.0", "it:nan", "not a finite number"),
        ("it:1.0", "it", "expected feature:value"),
        ("|ES|", "|ES| stray", "outside any view"),
        ("BS:text", "BS:t", "two views are named"),
        ("|BT:t|(S##x(y::z))|ET|", "", "no tree named 't'"),
        ("a ", "", "has no label"),
        ("a ", "a |<| ", "a pair is written"),
    ],
)
def test_bad_lines(parse, old, new, problem):
    with pytest.raises(DataError, match=f"line 2: .*{problem}"):
        parse(LINE + LINE.replace(old, new) + LINE)


def test_the_questions(data):
    questions = read(data / "trees/kelp_qc_test.klp.gz")
    assert list(questions._fields) == ["quest", "bow", "grct", "lct", "loct", "cgrct", "clct"]
    assert questions.y.tolist() == read(data / "trees/qc_test.tsv.gz").y.tolist()
