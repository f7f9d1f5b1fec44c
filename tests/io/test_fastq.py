import pytest

from structk import DataError

GOOD = "@a kind=x\nacgt\n+a\n@+#I\n"


def test_qualities_may_look_like_anything(parse):
    data = parse(GOOD + "\n@empty\n\n+\n\n@b\nAC\nGN\n+\n#I\n@I\n@c\nT\n+\n>")
    assert (data.X, data.ids) == (["ACGT", "", "ACGN", "T"], ["a", "empty", "b", "c"])
    assert parse(GOOD, label="kind").y.tolist() == ["x"]


@pytest.mark.parametrize(
    ("record", "problem"),
    [
        ("@b\nACGT\n+\nII\n", "the record has 4 letters but 2 qualities"),
        ("@b\nAC\n+\nIIII\n", "the record has 2 letters but 4 qualities"),
        ("@b\nACGT\n", "the record has no '\\+' line"),
        ("b\nAC\n+\nII\n", "expected an '@' line"),
    ],
)
def test_a_bad_record_spoils_only_itself(parse, record, problem):
    with pytest.raises(DataError, match=f"line 5: {problem}"):
        parse(GOOD + record + GOOD)
    with pytest.warns(UserWarning, match="1 bad record, at line 5"):
        assert parse(GOOD + record + GOOD, errors="skip").X == ["ACGT", "ACGT"]


def test_a_long_wrapped_read(parse):
    assert parse("@a\n" + "ACGT\n" * 100 + "+\n" + "IIII\n" * 100).X == ["ACGT" * 100]
