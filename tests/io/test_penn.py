import pytest

from structk import DataError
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
