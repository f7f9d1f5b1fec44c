import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import structk
from structk import DataError
from structk.kernels import PartialTree, Preference, SmoothedPartialTree, parse
from structk.kernels.trees import lexicons
from tests.kernels.contract import Contract, cases
from tests.kernels.trees.samples import PARTIAL_SETTINGS, TREES, text, tuples
from tests.slow_kernels.trees import gram, partial_delta

rng = np.random.default_rng(0)
VECTORS = {word: rng.normal(size=11) + 0.3 for word in ["a", "the", "dog", "cat", "S", "NP"]}
PAIRS = {("dog", "cat"): 0.6, ("the", "a"): 0.5, ("S", "NP"): 0.3, ("a", "S"): -0.2}
FORESTS = st.lists(tuples(st.sampled_from([*VECTORS, "x", "y"])), min_size=1, max_size=5)
LEAVES = {"decay": 1, "depth_decay": 1, "normalize": False}  # so that leaves score their similarity


def cosine(a, b):
    if a not in VECTORS or b not in VECTORS:
        return 0
    return VECTORS[a] @ VECTORS[b] / np.linalg.norm(VECTORS[a]) / np.linalg.norm(VECTORS[b])


def listed(a, b):
    return PAIRS.get((a, b), PAIRS.get((b, a), 0))


class TestContract(Contract):
    case = cases([SmoothedPartialTree(PAIRS), SmoothedPartialTree(embeddings=VECTORS)], TREES)


@pytest.mark.filterwarnings("ignore:.*no features")
@pytest.mark.parametrize(
    ("source", "alike"), [({"similarity": PAIRS}, listed), ({"embeddings": VECTORS}, cosine)]
)
@given(trees=FORESTS, settings=PARTIAL_SETTINGS, threshold=st.sampled_from([-1, 0.01, 0.5]))
def test_matches_the_definition(source, alike, trees, settings, threshold):
    trees = [*trees, ("x", (("dog", ()),))]
    kernel = SmoothedPartialTree(threshold=threshold, normalize=False, **source, **settings)
    delta = partial_delta(**settings, alike=lambda a, b: alike(a, b) * (alike(a, b) >= threshold))
    X, expected = list(map(text, trees)), np.array(gram(trees, trees, delta))
    assert_allclose(kernel(X), expected, rtol=1e-10, atol=1e-15)
    assert_allclose(kernel(X, X[:1]), expected[:, :1], rtol=1e-10, atol=1e-15)


def test_labels_are_looked_up_whole_and_then_bare():
    embeddings = {
        "how": [1, 0],
        "why::w": [3, 4],
        "why": [0, 1],
        "LEX##who::w": [4, 3],
        "o": [0, 0],
    }
    labels = ["LEX##how::w", "LEX##why::w", "LEX##who::w", "why::x", "SYNT##how", "o"]
    kernel = SmoothedPartialTree(embeddings=embeddings, **LEAVES)
    K = kernel(["(how)", "(why)", "(o)"], [f"({label})" for label in labels])
    assert_allclose(K, [[1, 0.6, 0.8, 0, 0, 0], [0, 0.8, 0.6, 1, 0, 0], [0, 0, 0, 0, 0, 1]])


def test_a_cosine_at_the_threshold_counts():
    kernel = SmoothedPartialTree(
        embeddings={"a": [1, 1, 0], "b": [0, 1, 1]}, threshold=0.5, **LEAVES
    )
    assert_allclose(kernel(["(a)", "(b)"]), [[1, 0.5], [0.5, 1]])


def test_cosines_without_a_threshold_keep_it_positive_semi_definite():
    K = SmoothedPartialTree(embeddings=VECTORS, threshold=-1)(TREES)
    assert np.linalg.eigvalsh(K)[0] > -1e-9


def test_keeping_cosines_changes_no_bit(monkeypatch):
    kernel = SmoothedPartialTree(embeddings=VECTORS)
    expected = kernel(TREES)
    monkeypatch.setattr(lexicons, "KEPT_COSINES", 120)
    assert_array_equal(kernel(TREES), expected)


@pytest.mark.parametrize("source", [{"similarity": PAIRS}, {"embeddings": VECTORS}])
def test_no_match_at_all_is_an_error(source):
    kernel, unknown = SmoothedPartialTree(**source), ["(X Dog)", "(X Cat)"]
    for Y in (None, unknown[:1]):
        with pytest.raises(DataError, match=r"no label.*'Dog'.*'dog'"):
            kernel(unknown, Y)
    with pytest.raises(DataError, match="no label"):
        structk.SVC(kernel=kernel).fit(unknown, [0, 1])
    assert_allclose(kernel(["(X dog)"], unknown), PartialTree()(["(X dog)"], unknown))
    assert_allclose(kernel(unknown, ["(X dog)"]), PartialTree()(unknown, ["(X dog)"]))


def test_a_file_of_embeddings_is_saved_with_the_model(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("".join(f"{w} {' '.join(map(str, v))}\n" for w, v in VECTORS.items()))
    kernel = parse(f"2 * SmoothedPartialTree(embeddings={str(path)!r})")
    assert_array_equal(kernel(TREES), 2 * SmoothedPartialTree(embeddings=VECTORS)(TREES))
    model = structk.SVC(kernel=kernel).fit(TREES[:60], ["dog" in tree for tree in TREES[:60]])
    structk.save(model, tmp_path / "model")
    path.unlink()
    loaded = structk.load(tmp_path / "model")
    assert_array_equal(loaded.decision_function(TREES), model.decision_function(TREES))
    assert model.kernel.base.embeddings == str(path)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({}, "needs similarity"),
        ({"similarity": PAIRS, "embeddings": VECTORS}, "not both"),
        ({"similarity": "vectors.txt"}, "pass embeddings="),
        ({"similarity": {"ab": 1}}, "pairs of labels"),
        ({"similarity": {("a", "b"): np.nan}}, "finite"),
        ({"similarity": {("a", "b"): 0.1, ("b", "a"): 0.2}}, "differs"),
        ({"embeddings": np.eye(2)}, "map words to vectors"),
        ({"embeddings": {}}, "no label"),
        ({"embeddings": {"a": [1, 2], "dog": [1]}}, "'dog'"),
        ({"embeddings": {"dog": [1, np.inf]}}, "'dog'"),
        ({"embeddings": {"dog": "bark"}}, "'dog'"),
        ({"embeddings": "missing.txt"}, "missing.txt"),
        ({"embeddings": VECTORS, "threshold": 2}, "threshold"),
    ],
)
def test_bad_parameters_are_refused(params, message):
    with pytest.raises(ValueError, match=message):
        SmoothedPartialTree(**params)(TREES[:5])


def test_the_few_trees_that_a_model_keeps_need_not_have_a_known_word():
    trees = ["(S (V ran))", "(S (V sat))", "(S (N dog) (V ran))"]
    kernel = SmoothedPartialTree({("dog", "cat"): 0.5})
    model = structk.SVR(kernel, epsilon=0.3).fit(trees, [0, 1, 0.3])
    assert model.support_.tolist() == [0, 1]
    assert_allclose(model.predict(trees[:1]), model.predict(trees)[:1])
    for seed in range(4):
        mapping = structk.Nystroem(kernel, n_components=1, random_state=seed).fit(trees)
        assert_allclose(mapping.transform(trees), kernel(trees)[:, mapping.component_indices_])


def test_nor_need_every_run_of_pairs():
    trees = ["(N dog)", *(f"(N w{i})" for i in range(599))]
    kernel = SmoothedPartialTree({("dog", "cat"): 0.5})
    pairs, K = list(zip(trees[::2], trees[1::2], strict=True)), kernel(trees)
    assert_allclose(Preference(kernel).diag(pairs), 2 - 2 * K.diagonal(1)[::2])
