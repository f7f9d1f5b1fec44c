import pytest

from structk import DataError, read

TWO = "+1 qid:4 |BT| (A b) |BT| (C (# #)) |ET| 3:1 1:0.5 |BV| 2:2 |EV| # a note\n"


def test_a_lone_tree_is_that_tree(parse):
    data = parse("-1\t|BT| (A (b c)(d e)) |ET| \n1 |BT|(F g)|ET| |EV|\n")
    assert (data.X, data.y.tolist()) == (["(A (b c)(d e))", "(F g)"], [-1, 1])


def test_trees_and_vectors(parse):
    data = parse("0 qid:5 |BT| (E f) |BT| |ET|\n" + TWO)
    assert data.X == [
        {"tree0": "(E f)", "tree1": "()", "vector0": {}, "vector1": {}},
        {"tree0": "(A b)", "tree1": "(C (# #))", "vector0": {1: 0.5, 3: 1}, "vector1": {2: 2}},
    ]
    assert data.groups.tolist() == [5, 4]


def test_pairs(parse):
    assert parse("1 |BT| (A b) |BT| (C d) |ET|", pairs=True).X == [("(A b)", "(C d)")]
    ((first, second),) = parse(TWO, pairs=True).X
    assert first == {"tree0": "(A b)", "vector0": {1: 0.5, 3: 1}}
    assert second == {"tree0": "(C (# #))", "vector0": {2: 2}}
    with pytest.raises(DataError, match="even number of trees"):
        parse("1 |BT| (A b) |ET|", pairs=True)


def test_real_files(data):
    test = read(data / "trees/svmlighttk_NUM_test.dat.gz")
    assert (len(test), sum(test.y == 1)) == (500, 113)
    with pytest.warns(UserWarning, match="skipped 8 bad records"):
        forests = read(data / "trees/svmlighttk_forest_sample.dat.gz", errors="skip")
    assert (len(forests), forests.y) == (92, None)
    assert list(forests._fields)[:4] == ["tree0", "tree1", "tree2", "tree3"]
