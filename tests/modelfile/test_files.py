"""Whole models, saved and loaded."""

import numpy as np
import pytest
from nltk import Tree
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.svm import SVC as TheirSVC

import structk
from structk import SVC, GramTransformer, datasets
from structk.kernels import (
    RBF,
    Convolution,
    Delta,
    Linear,
    Pairwise,
    SmoothedPartialTree,
    Spectrum,
    SubsetTree,
    WeisfeilerLehman,
    Windows,
)
from structk.modelfile import is_model_file, read_model, write_model

POINTS = np.random.default_rng(0).normal(size=(30, 4))
CLASSES = np.arange(30) % 3


def reloaded(model, tmp_path):
    structk.save(model, tmp_path / "model")
    return structk.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("name", "kernel", "convert"),
    [
        ("splice", Spectrum(k=4), str),
        ("splice", Spectrum(k=4), str.encode),
        ("splice", Spectrum(k=2) + 0.5 * Spectrum(k=3), list),
        ("questions", SubsetTree(), str),
        ("questions", RBF(base=SubsetTree()), Tree.fromstring),
        ("mutag", WeisfeilerLehman(3), lambda graph: graph),
    ],
)
@pytest.mark.parametrize("multiclass", ["ovo", "ova"])
def test_a_model_of_structures_scores_as_before(name, kernel, convert, multiclass, tmp_path):
    corpus = datasets.load(name)
    X = [convert(x) for x in corpus.X[:120]]
    model = SVC(kernel=kernel, C=3, multiclass=multiclass).fit(X[:80], corpus.y[:80])
    back = reloaded(model, tmp_path)
    assert back.get_params() == model.get_params()
    np.testing.assert_array_equal(back.decision_function(X), model.decision_function(X))
    np.testing.assert_array_equal(back.predict(X), model.predict(X))


@pytest.mark.parametrize("kernel", ["rbf", "linear", "precomputed", Linear()])
@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_a_model_of_vectors_scores_as_before(kernel, convert, tmp_path):
    X = POINTS @ POINTS.T if kernel == "precomputed" else convert(POINTS)
    model = SVC(kernel=kernel, class_weight={0: 2.0}).fit(X, CLASSES)
    back = reloaded(model, tmp_path)
    np.testing.assert_array_equal(back.decision_function(X), model.decision_function(X))
    np.testing.assert_array_equal(back.support_, model.support_)


def test_a_transformer(tmp_path):
    model = GramTransformer(Spectrum(k=2, normalize=False)).fit(["abab", "bb"])
    assert reloaded(model, tmp_path).transform(["abb"]).tolist() == [[2, 1]]


def test_metadata(tmp_path):
    metadata = {"positive": "peak", "read": {"tokens": True}}
    write_model(SVC().fit(POINTS, CLASSES), tmp_path / "model", metadata)
    assert read_model(tmp_path / "model")[1] == metadata
    assert is_model_file(tmp_path / "model")
    assert not is_model_file(tmp_path)
    assert not is_model_file(datasets.path("splice"))


def test_text_that_packs_very_well_still_loads(tmp_path):
    metadata = {"text": "A" * 30_000_000 + "\ud800"}
    write_model(SVC().fit(POINTS, CLASSES), tmp_path / "model", metadata)
    assert read_model(tmp_path / "model")[1] == metadata


def test_a_refusal_leaves_the_old_file(tmp_path):
    path = tmp_path / "model"
    path.write_text("old")
    with pytest.raises(NotFittedError):
        structk.save(SVC(), path)
    with pytest.raises(TypeError, match="pickle"):
        structk.save(TheirSVC().fit(POINTS, CLASSES), path)
    with pytest.raises(TypeError, match="lambda"):
        write_model(SVC().fit(POINTS, CLASSES), path, {"f": lambda: 0})
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_file_of_embeddings_goes_into_the_model(tmp_path):
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("cat 1 0\ndog 0.8 0.6\ncar 0 1\n")
    X = ["(S (N cat))", "(S (N car))", "(S (N dog))"]
    model = SVC(RBF(base=SmoothedPartialTree(embeddings=vectors))).fit(X[:2], ["pet", "thing"])
    expected = model.decision_function(X)
    structk.save(model, tmp_path / "model")
    vectors.unlink()
    np.testing.assert_array_equal(structk.load(tmp_path / "model").decision_function(X), expected)


def heights(a, b):
    return a.height() * b.height()


def test_a_function_is_given_the_items_as_they_were(tmp_path):
    X = [Tree.fromstring(text) for text in ["(a b)", "(a (b c))"]]
    structk.save(GramTransformer(Pairwise(heights)).fit(X), tmp_path / "model")
    back = structk.load(tmp_path / "model", functions={"heights": heights})
    assert back.transform(X).tolist() == [[4, 6], [6, 9]]


def test_a_decomposition_and_pairs(tmp_path):
    kernel = structk.kernels.PairSum(Convolution(Windows([2]), [Delta()]))
    X = [("abab", "bb"), ("ab", "abb")]
    back = reloaded(GramTransformer(kernel).fit(X), tmp_path)
    assert back.kernel == kernel
    np.testing.assert_allclose(back.transform(X), kernel(X))
