import pytest

from structk import DataError, read
from structk.brackets import flatten

SENTENCE = """# sent_id = s1
# label = joy
1-2 Dogs'll _ _ _ _ _ _ _ _
1 Dogs Dog NOUN NNS _ 3 nsubj _ _
2 'll will AUX MD _ 3 aux _ _
3 run _ VERB VB _ 0 root _ _
3.1 go go VERB VB _ _ _ 3:conj _
4 :) :) SYM NFP _ 3 discourse _ _
"""
SENTENCE = "".join(s if s[0] == "#" else s.replace(" ", "\t") for s in SENTENCE.splitlines(True))
TREES = {
    "grct": "(SYNT##root (SYNT##nsubj (POS##NOUN LEX##dog::n)) (SYNT##aux (POS##AUX LEX##will::a))"
    r" (POS##VERB LEX##run::v) (SYNT##discourse (POS##SYM LEX##:\)::s)))",
    "lct": "(LEX##run::v (LEX##dog::n POS##NOUN SYNT##nsubj) (LEX##will::a POS##AUX SYNT##aux)"
    r" (LEX##:\)::s POS##SYM SYNT##discourse) POS##VERB SYNT##root)",
    "loct": r"(LEX##run::v LEX##dog::n LEX##will::a LEX##:\)::s)",
}


def test_the_three_trees_worked_by_hand(parse):
    for form, tree in TREES.items():
        data = parse(SENTENCE + "\n" + SENTENCE, tree=form)
        assert (data.X, data.y.tolist(), data.ids) == ([tree] * 2, ["joy"] * 2, ["s1"] * 2)
    assert parse(SENTENCE, tree=list(TREES)).X == [TREES]
    assert "(POS##MD LEX##will::m)" in parse(SENTENCE, pos="xpos").X[0]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("3\tnsubj", "9\tnsubj", "needs a head from 0 to 4"),
        ("3\tnsubj", "0\tnsubj", "one root, not 2"),
        ("3\tnsubj", "1\tnsubj", "cycle"),
        ("3\tnsubj", "x\tnsubj", "in this sentence"),
        ("3\tnsubj", "3", "line 13 of the file must have 10 fields"),
        ("2\t'll", "7\t'll", "numbered 1, 2, 3"),
    ],
)
def test_bad_sentences(parse, old, new, problem):
    with pytest.raises(DataError, match=f"line 10: .*{problem}"):
        parse(SENTENCE + "\n" + SENTENCE.replace(old, new))


def test_a_treebank_has_its_published_counts(data):
    trees = read(data / "trees/en_ewt-ud-dev.conllu.gz", tree="loct").X
    assert (len(trees), sum(len(flatten(tree)[0]) for tree in trees)) == (2001, 25147)


def test_tabs_that_an_editor_made_spaces(parse):
    with pytest.raises(DataError, match="10 fields, split by tabs"):
        parse(SENTENCE.replace("\t", "    "))
