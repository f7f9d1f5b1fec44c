import numpy as np
import pytest
from nltk import Tree
from numpy.testing import assert_allclose
from scipy import sparse

from structk import DataError
from structk.structured import Alignment, Chain, Grammar, Problem
from tests.structured import slow
from tests.structured.cases import CASES


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_each_decoder_equals_exhaustive_search(case):
    problem, rng = case.problem, np.random.default_rng(1)
    assert isinstance(problem, Problem)
    for x, truth in zip(case.X, case.y, strict=True):
        outputs = case.outputs(problem, x)
        features = np.array([case.features(problem, x, y) for y in outputs])
        losses = np.array([case.loss(truth, y) for y in outputs])
        assert_allclose([problem.joint_features(x, y) for y in outputs], features, atol=1e-12)
        assert [problem.loss(truth, y) for y in outputs] == losses.tolist()
        for scale in [0, 0.3, 1, 3] * 8:
            weights = scale * rng.normal(size=features.shape[1])
            for given, scores in [(None, features @ weights), (truth, features @ weights + losses)]:
                found = outputs.index(problem.decode(x, weights, given))
                assert scores[found] == pytest.approx(scores.max())


def test_longer_sentences_with_unknown_words_equal_exhaustive_search():
    problem, rng = CASES["grammar"].problem, np.random.default_rng(2)
    x = ["sea", "lions", "eat", "to", "fish", "now"]
    outputs = slow.parses(problem, x)
    features = np.array([slow.parse_features(problem, x, y) for y in outputs])
    assert len(outputs) > 100
    for weights in rng.normal(size=(50, features.shape[1])):
        found = outputs.index(problem.decode(x, weights))
        assert features[found] @ weights == pytest.approx((features @ weights).max())


def test_sparse_tokens_may_be_narrower_or_wider():
    chain, x = Chain(tags=[0, 1], n_features=2), np.array([[1.0, 0, 5], [-1, 0, 5]])
    weights = [1, 0] + [0] * 10
    assert chain.decode(sparse.csr_array(x), weights) == [0, 1]
    assert chain.decode(sparse.coo_matrix(x[:, :1]), weights) == [0, 1]
    assert chain.decode([], weights) == []
    with pytest.raises(DataError, match="3 features, not 2"):
        chain.decode(x, weights)


def test_columns_of_two_gaps_and_empty_sequences():
    assert Alignment().loss(("A--C", "A-GC"), ("A-C", "AGC")) == 0
    assert Alignment(letters="").decode(("", ""), [1, 1, 1, 1]) == ("", "")


def test_deep_wide_and_escaped_trees_come_back():
    deep = "(A " * 3000 + "x" + ")" * 3000
    wide = Tree("S", [Tree(r"\(", [r"\("]), *(Tree("N", ["a"]) for _ in range(60))])
    grammar = Grammar().fitted_to([], [deep, wide])
    weights = np.zeros(len(grammar.rules))
    assert grammar.loss(deep, grammar.decode(["x"], weights)) == 0
    assert grammar.decode(wide.leaves(), weights) == wide
    with pytest.warns(UserWarning, match="no parse of 'a b'"):
        assert grammar.decode(["a", "b"], weights) == Tree("A", ["a", "b"])


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Chain().decode([[1]], [0]), "has no tags yet"),
        (lambda: Chain(tags=["a", "a"]), "distinct labels"),
        (lambda: Alignment(letters="A-"), "without repeats or '-'"),
        (lambda: Alignment(letters="").decode(("A", "A"), [1]), r"shape \(1,\).*has 4"),
        (lambda: Alignment(letters="").decode(("A", "A"), [np.nan] * 4), "must be finite"),
        (lambda: Grammar(rules=[("branch", "S", "A")]), "is no rule"),
        (lambda: Grammar(rules=[("tag", "S")]), "'root', 'S'"),
        (
            lambda: Grammar(rules=[("root", "S")]).joint_features(["a"], "(S a)"),
            r"needs the rule \('chain', 'S'\)",
        ),
    ],
)
def test_bad_parameters_are_refused(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()


@pytest.mark.parametrize("seed", range(10))
def test_generated_grammars_equal_exhaustive_search(seed):
    rng = np.random.default_rng(seed)

    def grow(n_words, is_root=False):
        if n_words == 1 and not is_root and rng.random() < 0.2:
            return str(rng.choice(["a", "b"]))
        cuts = np.flatnonzero(rng.random(n_words - 1) < 0.6) + 1
        sizes = np.diff([0, *(cuts if len(cuts) else [1]), n_words])
        children = list(map(grow, sizes)) if n_words > 1 else [str(rng.choice(["a", "b"]))]
        for label in rng.choice(["A", "B", "C"], rng.choice([1, 1, 1, 2, 3])).tolist():
            children = [Tree(label, children)]
        return children[0]

    trees = [grow(n_words, is_root=True) for n_words in [1, 2, 3, 3]]
    problem = Grammar().fitted_to([], trees)
    for truth in trees:
        x = truth.leaves()
        outputs = slow.parses(problem, x)
        features = np.array([slow.parse_features(problem, x, y) for y in outputs])
        losses = [slow.parse_loss(truth, y) for y in outputs]
        for weights in rng.normal(size=(10, len(problem.rules))):
            scores = features @ weights + losses
            found = outputs.index(problem.decode(x, weights, truth))
            assert scores[found] == pytest.approx(scores.max())
