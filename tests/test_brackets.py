import nltk
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from structk.brackets import BracketError, check_tree, flatten, split_trees, to_text, write_tree
from tests.kernels.trees.samples import tuples

PIECES = [*"ab()\\ \n\0é\xa0\u2003\u2013\ud800", "u0020", "u005c", "##"]
LABELS = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
SOUP = st.lists(st.sampled_from([*PIECES, *"((()))"]), max_size=12).map("".join)


def lists_of(tree, parent=-1, labels=None, parents=None):
    labels, parents = labels or [], parents or []
    number = len(labels)
    labels.append(tree[0])
    parents.append(parent)
    for child in tree[1]:
        lists_of(child, number, labels, parents)
    return labels, parents


@pytest.mark.parametrize(
    ("text", "labels", "parents"),
    [
        ("(NN (dog))", ["NN", "dog"], [-1, 0]),
        ("(((S\n a)))", ["S", "a"], [-1, 0]),
        ("( ((A a)(B b)))", ["", "A", "a", "B", "b"], [-1, 0, 1, 0, 3]),
        ("(((A a)) b)", ["", "", "A", "a", "b"], [-1, 0, 1, 2, 0]),
        ("(##(LEX##how::w)(#))", ["##", "LEX##how::w", "#"], [-1, 0, 0]),
        (r"(A \( -RRB- 1\/2 \ )", ["A", "(", "-RRB-", r"1\/2", "\\"], [-1, 0, 0, 0, 0]),
    ],
)
def test_spellings(text, labels, parents):
    assert flatten(text) == (labels, parents)


@settings(max_examples=200)
@given(tuples(LABELS))
def test_any_labels_survive_writing(tree):
    expected = lists_of(("root", (tree,)))
    text = write_tree(*expected)
    assert flatten(text) == expected
    assert flatten(nltk.Tree.fromstring(text)) == expected
    assert "\n" not in text


@settings(max_examples=500)
@given(SOUP | SOUP.map("({})".format))
def test_accepts_exactly_what_nltk_accepts(text):
    try:
        tree = nltk.Tree.fromstring(text)
    except ValueError:
        for read in (check_tree, flatten):
            with pytest.raises(BracketError):
                read(text)
    else:
        check_tree(text)
        assert flatten(text) == flatten(tree)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" ", "empty"),
        ("\n(S (N dog", "lacks 2 closing brackets"),
        ("(S a)\n\n b)", "closing bracket too many"),
        ("(S a) (S b)", "one tree at a time"),
        (r"(S \)", "backslash"),
    ],
)
def test_faults_say_what_is_wrong(text, message):
    with pytest.raises(BracketError, match=message):
        check_tree(text)


def test_splitting_keeps_lines_and_isolates_faults():
    assert split_trees("\n(A\n(B b))\n\n(C c)") == [(2, "(A\n(B b))"), (5, "(C c)")]
    assert split_trees("(A a))\n(B\n b)\n") == [(1, "(A a))\n"), (2, "(B\n b)")]


def test_depth_is_no_limit():
    tree = nltk.Tree("A", ["x"])
    for _ in range(20_000):
        tree = nltk.Tree("A", [tree])
    assert flatten(tree)[1] == list(range(-1, 20_001))


def test_shared_nodes_are_copied_and_cycles_refused():
    noun = nltk.Tree("N", [("dog", "NN"), 1])
    tree = nltk.Tree("S", [noun, noun])
    assert to_text(tree) == "(S (N dog/NN 1) (N dog/NN 1))"
    noun.append(tree)
    with pytest.raises(BracketError, match="contains itself"):
        to_text(tree)
