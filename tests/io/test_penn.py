import pytest

from structk import DataError, read
from structk.io import penn

TREES = ["(S (NP (D a) (N dog)) (, ,))", "(S (# #) (V ran))"]
SPREAD = "# two trees\n( (S\n    (NP (D a) (N dog))\n    (, ,) ))\n\n(S\n  (# #)\n  (V ran))\n"


@pytest.mark.parametrize("text", ["\n".join(TREES), " ".join(TREES), SPREAD])
def test_layouts(parse, text):
    data = parse(text)
    assert (data.X, data.y, data._kind) == (TREES, None, "tree")


def test_trees_are_never_cut_between_stretches(monkeypatch, parse):
    monkeypatch.setattr(penn, "_STRETCH", 7)
    data = parse(SPREAD * 5)
    assert data.X == TREES * 5
    assert data._where(9).endswith("line 38")


def test_an_unbalanced_tree_spoils_only_itself(parse):
    text = "(A b)\n(C\n  (D e)\n(F g)\n"
    with pytest.raises(DataError, match="line 2: "):
        parse(text)
    with pytest.warns(UserWarning, match="1 bad record, at line 2"):
        assert parse(text, errors="skip").X == ["(A b)", "(F g)"]


TRACED = (
    "( (S (NP-SBJ-1 (-NONE- *T*-1)) (VP=2 (VB go-go) (S (NP (-NONE- *))) (-LRB- -LRB-)) (X (a-b))))"
)


@pytest.mark.parametrize(
    ("options", "tree"),
    [
        ({"strip_traces": True}, "(S (VP=2 (VB go-go) (-LRB- -LRB-)) (X a-b))"),
        (
            {"strip_function_tags": True},
            "(S (NP (-NONE- *T*-1)) (VP (VB go-go) (S (NP (-NONE- *))) (-LRB- -LRB-)) (X a-b))",
        ),
    ],
)
def test_stripping(parse, options, tree):
    assert parse(TRACED, **options).X == parse(f"a\t{TRACED}", **options).X == [tree]


@pytest.mark.parametrize("text", ["((S(N(dog))(P(\\()))) ", "(((S (N dog) (P \\())))"])
def test_other_spellings(parse, text):
    assert parse(text).X == ["(S (N dog) (P \\())"]


def test_a_very_deep_tree(parse):
    depth = 100_000
    (tree,) = parse("(A-B " * depth + "x" + ")" * depth, strip_function_tags=True).X
    assert tree == "(A " * depth + "x" + ")" * depth


def test_a_real_file_agrees_with_nltk(data):
    import gzip

    from nltk import Tree

    path = data / "trees/gum_news_nasa.ptb.gz"
    expected = Tree.fromstring(f"(ALL {gzip.decompress(path.read_bytes()).decode()})")
    assert [Tree.fromstring(tree) for tree in read(path).X] == list(expected)
