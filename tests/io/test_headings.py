import pytest

from structk import DataError, read

FIRST = "a,b,label\n1,2,x\n3,4,y\n"


@pytest.mark.parametrize("later", ["b,a,label\n6,5,x\n", "Class,B,more,A\nx,6,0,5\n", "5,6,x\n"])
def test_tables_read_together_are_matched_by_heading(write, later):
    data = read([write(FIRST), write(later)])
    assert (data.X.tolist(), data.y.tolist()) == ([[1, 2], [3, 4], [5, 6]], ["x", "y", "x"])


def test_a_missing_heading_is_refused(write):
    with pytest.raises(DataError, match="file2 lacks the column 'b'"):
        read([write(FIRST), write("a,c,label\n5,6,x\n")])


def test_a_lone_text_may_be_headed_otherwise(write):
    with pytest.warns(UserWarning, match="lacks the column 'text', so 'sentence'"):
        data = read([write("text,label\nso,x\n"), write("sentence,label\nno,y\n")])
    assert data.X == ["so", "no"]


def test_damaged_headings_are_refused(write):
    plain = read(write(FIRST))._settled["like"]
    for damaged in [], plain | {"data": [0, 9]}, plain | {"roles": 1}:
        with pytest.raises(ValueError, match="damaged"):
            read(write(FIRST), like=damaged)


@pytest.mark.parametrize(("name", "width"), [("dose", 2), ("row", 1), ("", 1)])
def test_a_feature_that_counts_up_is_no_id(parse, name, width):
    rows = "".join(f"{i},{i % 7}.5,{'xy'[i % 2]}\n" for i in range(20))
    assert parse(f"{name},weight,label\n{rows}").X.shape == (20, width)


@pytest.mark.parametrize("mark", ",;")
@pytest.mark.parametrize(
    "text",
    [
        "the film was long, but I liked it\nwe left early, as it was bad\nfine, and a bad plot\n",
        "Hello there, my friend\nWell, that is bad\nOh, what a day\n",
    ],
)
def test_sentences_keep_their_clauses(write, text, mark):
    path = write(text := text.replace(",", mark))
    for source in path, {"a": path}:
        with pytest.raises(DataError, match='delimiter="none"'):
            read(source)
        assert text.splitlines() == read(source, delimiter="none").X


def test_classes_before_a_comma_and_a_space(parse):
    assert parse("x, a fine film\ny, a dull film\n" * 2).y.tolist() == list("xyxy")


def test_later_data_is_read_like_the_first(write):
    later = read(write("label,b,a\nx,6,5\n"), like=read(write(FIRST)))
    assert later.X.tolist() == [[5, 6]]
    sparse = read(write("1 1:5\n"), like=read(write("1 0:1 1:2\n")))
    assert sparse.X.toarray().tolist() == [[0, 5]]


def test_row_numbers_are_not_taken_for_the_first_feature(write):
    like, later = read(write(FIRST)), write("".join(f"{i},{i}.5,7\n" for i in range(10)))
    with pytest.raises(DataError, match="numbers the rows or is 'a'; pass id=1 or id=False"):
        read(later, like=like)
    assert read(later, like=like, id=1, label=False).X[1].tolist() == [1.5, 7]
    assert read(later, like=like, id=False).X[1].tolist() == [1, 1.5]


def test_label_may_stand_in_for_the_heading_of_classes(write):
    like = read(write("a,b,species\n1,2,x\n3,4,y\n"))
    assert read(write("a,b,label\n5,6,y\n"), like=like).y.tolist() == ["y"]
