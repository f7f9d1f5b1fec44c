import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from structk import DataError
from structk.io.tables.cells import split_rows

LABELS = ["pos", "neg", "pos", "neg"]
COLUMNS = {
    "trees": ['(S (`` ") (N a) (, ,))', "(S (N b) (: ;))", "(S (N c))", "(S (N d) (, ,) (N e))"],
    "dna": ["ACGTACGT", "ttgacaNN", "GGGGCCCC", "ATATATAT"],
    "prose": [
        '"Well, it is a start',
        "so; it goes on and on",
        'and so it ends"',
        '"No" he said, twice',
    ],
}


def saved(rows, delimiter=",", **dialect):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, **dialect).writerows(rows)
    return file.getvalue()


def tabbed(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


SAVERS = {
    "unquoted tabs": tabbed,
    "tabs": lambda rows: saved(rows, "\t"),
    "commas": saved,
    "semicolons": lambda rows: saved(rows, ";"),
    "all quoted": lambda rows: saved(rows, quoting=csv.QUOTE_ALL),
    "declared": lambda rows: "sep=;\n" + saved(rows, ";"),
}
HEADER = ("label", "text")
LAYOUTS = {
    "bare": lambda rows: rows,
    "swapped": lambda rows: [row[::-1] for row in rows],
    "header": lambda rows: [HEADER, *rows],
    "swapped header": lambda rows: [row[::-1] for row in [("Class", "utterance"), *rows]],
    "commented header": lambda rows: [("#label", "text"), *rows],
    "title": lambda rows: [("Our results",), (), HEADER, *rows],
    "padded title": lambda rows: [("Our results", ""), ("Exported", "today"), HEADER, *rows],
    "remarks": lambda rows: [(*HEADER, "Notes"), *[(*row, "checked") for row in rows]],
    "split title": lambda rows: [("Export", "March"), (), ("mood", "text"), *rows],
    "ids": lambda rows: [(f"s{i}", *row) for i, row in enumerate(rows)],
    "pandas": lambda rows: [("", *HEADER), *[(str(i), *row) for i, row in enumerate(rows)]],
    "R": lambda rows: [HEADER, *[(str(i), *row) for i, row in enumerate(rows)]],
    "padded": lambda rows: [(f" {a} ", f"{b}  ") for a, b in [HEADER, *rows]],
    "empty rows": lambda rows: [HEADER, *rows[:2], ("", ""), (), *rows[2:], ("", "")],
    "empty columns": lambda rows: [("", *row, "", "") for row in [HEADER, *rows]],
    "joined": lambda rows: [HEADER, *rows[:2], HEADER, *rows[2:]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("saver", SAVERS)
def test_every_layout_reads_alike(parse, saver, layout):
    for items in COLUMNS.values():
        data = parse(SAVERS[saver](LAYOUTS[layout](list(zip(LABELS, items, strict=True)))))
        assert (data.X, data.y.tolist()) == (items, LABELS)


cell = st.text('ab,;\t"\n ', min_size=1).map(lambda text: f"x{text}y")


@given(st.lists(st.lists(cell, min_size=2, max_size=3), min_size=1), st.sampled_from(",;"))
def test_cells_are_those_that_the_csv_module_wrote(rows, delimiter):
    lines = saved(rows, delimiter, lineterminator="\n").splitlines()
    assert [row.cells for row in split_rows(enumerate(lines, 1), delimiter)] == rows


def test_a_cell_of_several_lines(parse):
    for delimiter in ",\t":
        data = parse(saved([HEADER, ("a", "one\n\ntwo"), ("b", "three")], delimiter))
        assert data.X == ["one\n\ntwo", "three"]
        assert data._where(1).endswith("line 5")


def test_columns_by_name_or_number(parse):
    text = "key,fold,kind,body,note\nk,1,x,a b,-\nl,2,y,c,-\n"
    for picks in ("kind", "body", "key", "fold"), (3, "4", 1, 2):
        options = dict(zip(["label", "column", "id", "group"], picks, strict=True))
        data = parse(text, header=True, tokens=True, **options)
        assert (data.X, data.y.tolist()) == ([["a", "b"], ["c"]], ["x", "y"])
        assert (data.ids, data.groups.tolist()) == (["k", "l"], ["1", "2"])
    with pytest.raises(DataError, match="label='sort' names no column; there are 'key', 'fold'"):
        parse(text, label="sort")


def test_tables_without_labels(parse):
    assert parse("ACGT\nGGCC\n").X == parse("sequence\nACGT\nGGCC\n").X == ["ACGT", "GGCC"]
    data = parse("s1\tACGT\ns2\tGGCC\n")
    assert (data.ids, data.y) == (["s1", "s2"], None)
    assert parse("label,text\n,one\n,two\n").y is None
    assert parse("a\tACGT\n\tGGCC\n", label=False).X == ["ACGT", "GGCC"]


def test_a_label_and_a_space(parse):
    assert parse("+1 (A (B c))\n-1 (D e)\n").y.tolist() == ["+1", "-1"]
    assert parse("a one, two\na three\n", delimiter="space").X == ["one, two", "three"]


def test_a_table_of_numbers_is_a_matrix(parse):
    data = parse("length;width;species\n1,5;2;a\n3;4,25;b\n")
    assert (data.X.tolist(), data.y.tolist()) == ([[1.5, 2], [3, 4.25]], ["a", "b"])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.5", "-2e1"], [1.5, -20]),
        (["1.234", "2"], [1.234, 2]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "1,234.5"], [1234, 1234.5]),
        (["1.234,5", "\u22122"], [1234.5, -2]),
    ],
)
def test_numeric_labels(parse, cells, values):
    text = tabbed([HEADER, *[(cell, "ACGT") for cell in cells]])
    assert parse(text, numeric=True).y.tolist() == values


SIX = "".join(f"{label}\tthis is some longer text\n" for label in "ababab")


@pytest.mark.parametrize(
    ("text", "given", "message", "cure", "labels"),
    [
        (
            "a\tx\tACGT\na\tx\tGGCC\n",
            {},
            "any of column 1, column 2; pass label=",
            {"label": 2, "column": 3},
            "xx",
        ),
        ("mood\tutterance\n" + SIX, {}, "line 1: .*header=True", {"header": True}, "ababab"),
        (
            "a\tACGT\nA\tGGCC\n",
            {},
            "line 2: .*only in case.*label_case",
            {"label_case": "lower"},
            "aa",
        ),
        ("1\tACGT\n1.0\tGGCC\n", {}, "same number", {"numeric": True}, [1, 1]),
        ("EU\tACGT\nNA\tGGCC\n", {}, "line 2: the label is missing", {"missing": ""}, ["EU", "NA"]),
        ("1,234\tACGT\n2\tGGCC\n", {"numeric": True}, "decimal=", {"decimal": ","}, [1.234, 2]),
        ("1.234;ACGT\n2;GGCC\n", {"numeric": True}, "decimal=", {"decimal": ","}, [1234, 2]),
        ("a\tACGT\n#b\tGGCC\n", {}, "line 2: .*comments=True", {"comments": True}, "a"),
    ],
)
def test_ambiguity_names_the_option_that_settles_it(parse, text, given, message, cure, labels):
    with pytest.raises(DataError, match=message):
        parse(text, **given)
    assert parse(text, **given, **cure).y.tolist() == list(labels)


@pytest.mark.parametrize("place", [0, 2, 4])
@pytest.mark.parametrize(
    ("row", "problem"),
    [
        (",(A b)", "label is missing"),
        ("(A b)", "expected 2 cells, but found 1"),
        ("a,(A b),c,d", "expected 2 cells, but found 4"),
        ("a,(A (B c)", "bracket"),
        ('a,"(A b)', "isn't closed"),
    ],
)
def test_bad_rows(parse, row, problem, place):
    rows = ["a,(A b)", "b,(C d)"] * 2
    text = "\n".join([*rows[:place], row, *rows[place:]])
    with pytest.raises(DataError, match=f"line {place + 1}: .*{problem}"):
        parse(text)
    with pytest.warns(UserWarning, match=f"1 bad record, at line {place + 1}"):
        assert parse(text, errors="skip").X == ["(A b)", "(C d)"] * 2


def test_several_data_columns_are_a_record(parse):
    data = parse("qid,label,question,parse,length\nq,a,Why so?,(A b),2\nq,b,How?,(C d),1\n")
    assert data.X[1] == {"question": "How?", "parse": "(C d)", "length": {"length": 1}}
    assert data._fields == {"question": "sequence", "parse": "tree", "length": "vector"}
    assert data.groups.tolist() == ["q", "q"]


def test_a_row_of_endless_cells_is_refused(parse):
    with pytest.raises(DataError, match="line 1: the row has over 100,000 cells"):
        parse("1," * 200_000)


@pytest.mark.parametrize("title", ["Our peaks\n", "Our peaks\t\n", "Our peaks\n\n"])
def test_a_title_without_a_header(parse, title):
    assert parse(title + "a\tACGT\nb\tGGCC\na\t\n").X == ["ACGT", "GGCC", ""]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "sequence,target\nACGT,1\nGGCC,2\nTotal,3\n",
            "line 4: 'Total' looks like a title or a total",
        ),
        ("Reviews\t\n" + SIX, "line 1: 'Reviews' looks like a title"),
        ("id,label\ns1,a\ns2,b\n", "no column is left for the data"),
        ("label,text\na,\nb,\n", "the data, in 'text', is empty"),
        ("pos\tACGT\npos.\tGGCC\n", "'pos' and 'pos.' are nearly the same"),
    ],
)
def test_what_is_no_item_is_not_read_as_one(parse, text, message):
    with pytest.raises(DataError, match=message):
        parse(text)


def test_a_query_is_a_group_unless_it_is_text(parse):
    assert parse("query,label,text\nq1,2,a b\nq1,0,c\n").groups.tolist() == ["q1", "q1"]
    assert parse("query,label,text\nwhy so,2,a b\n").X == [{"query": "why so", "text": "a b"}]


def test_short_phrases_are_not_the_label(parse):
    assert parse("hello world\tpos\nbad day\tneg\n").y.tolist() == ["pos", "neg"]


def test_remarks_beside_numbers_are_not_data(parse):
    data = parse("length,width,species,Remarks\n1.5,2,a,checked\n3,4,b,\n")
    assert (data.X.tolist(), data.y.tolist()) == ([[1.5, 2], [3, 4]], ["a", "b"])
    reviews = parse("comment,votes,age,label\nit was a fine film,2,30,a\n")
    assert reviews.X[0]["comment"] == "it was a fine film"


@pytest.mark.parametrize("amount", ["({})", "{}-", "{}%", "${}", "{} €"])
def test_amounts_are_not_taken_for_text(parse, amount):
    rows = "".join(f"{i}.5,{amount.format(i / 4)},a\n" for i in range(3))
    with pytest.raises(DataError, match=r"line 2: .* is not a finite number"):
        parse("size,change,label\n" + rows)


def test_a_missing_sequence_is_not_the_sequence_na(parse):
    text = "label,sequence\na,ACGTACGT\nb,NA\n"
    with pytest.raises(DataError, match="line 3: the sequence is missing"):
        parse(text)
    assert parse(text, missing="").X == ["ACGTACGT", "NA"]


def test_unquoted_decimal_commas_make_no_row_names(parse):
    with pytest.raises(DataError, match="line 2: expected 2 cells, but found 3"):
        parse("sequence,target\nACGTACGT,1,5\nGGCCGGCC,2,5\n", numeric=True)


def test_an_accent_is_one_class_however_it_is_encoded(parse):
    assert parse("caf\xe9\tACGT\ncafe\u0301\tGGCC\n").y.tolist() == ["caf\xe9"] * 2


def test_a_first_row_that_lies_beside_a_lone_column(parse):
    with pytest.raises(DataError, match="line 1: expected 1 cell, but found 2"):
        parse(",x\none\ntwo\nthree\n", delimiter=",")


@pytest.mark.parametrize(
    ("text", "options", "X"),
    [
        ("0,1,2,3,4\n.5,1,2,3,7\n.1,2,3,4,8\n", {"label": 5}, [[0.5, 1, 2, 3], [0.1, 2, 3, 4]]),
        ("0,1\nso it goes,a\nand on it goes,b\n", {}, ["so it goes", "and on it goes"]),
        ("# a,b,label\n1,2,0\n3,4,1\n", {"header": True, "label": 3}, [[1, 2], [3, 4]]),
        ("sequence,label\nACGT,a\nSequence,Label\nGGCC,b\n", {}, ["ACGT", "GGCC"]),
        ("10 reasons why\n2 hours lost\n", {"label": False}, ["10 reasons why", "2 hours lost"]),
        (
            "1 it is so good\n1 it is so fine\n",
            {"label": False},
            ["it is so good", "it is so fine"],
        ),
    ],
)
def test_headers_and_labels_are_told_from_items(parse, text, options, X):
    found = parse(text, **options).X
    assert (found if isinstance(found, list) else found.tolist()) == X


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2\n5,1,2\n1,2,3\n",
        "CDR3\nGKADACCKN\nRDKPCKIWC\nKIWCGKADA\nPCKIWCRDK\nACCKNGKAD\n",
        "review\n" + "".join(f"film number {i}\n" for i in range(9)),
    ],
)
def test_a_first_row_unlike_the_others_is_asked_about(parse, text):
    with pytest.raises(DataError, match="pass header=True or header=False"):
        parse(text, label=False)
    assert len(parse(text, label=False, header=True)) == text.count("\n") - 1


@pytest.mark.parametrize("label", ["<NA>", "#VALUE!"])
def test_what_programs_write_for_no_value_is_no_class(parse, label):
    with pytest.raises(DataError, match="line 3: the label is missing"):
        parse(f"sequence,label\nACGT,a\nGGCC,{label}\n")
