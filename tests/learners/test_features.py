import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from structk import DataError, FeatureMap, GramTransformer, Nystroem, datasets, load, save
from structk.kernels import (
    RBF,
    Linear,
    Pairwise,
    Sigmoid,
    Spectrum,
    SubsetTree,
    Subtree,
    WeisfeilerLehman,
)

DNA, TREES, GRAPHS = (datasets.load(name).X for name in ("splice", "questions", "mutag"))
WIDE = sparse.random_array((2500, 10**6), density=2e-6, rng=0, format="csr")


@pytest.mark.filterwarnings("ignore:.*no features")
@pytest.mark.parametrize(
    ("kernel", "X"),
    [
        (Spectrum(2), DNA),
        (Spectrum(7) + 0.5 * Spectrum(3, normalize=False), DNA),
        (Subtree(), TREES),
        (WeisfeilerLehman(2), GRAPHS),
        (Linear(), WIDE),
    ],
    ids=range(5),
)
def test_exact_features_multiply_to_the_kernel(kernel, X, tmp_path):
    save(mapping := FeatureMap(kernel).fit(X[20:]), tmp_path / "map")
    new, known = load(tmp_path / "map").transform(X[:20]), mapping.transform(X[20:])
    assert_allclose((new @ known.T).toarray(), kernel(X[:20], X[20:]), atol=1e-12)
    assert_allclose(known.power(2).sum(axis=1), kernel.diag(X[20:]))
    assert len(mapping.get_feature_names_out()) == known.shape[1]


def test_a_map_keeps_only_the_items_that_it_needs():
    mapping = FeatureMap(Spectrum(2)).fit([*DNA, "AXA"])
    assert len(mapping._items) == 1025
    assert {"AX", "XA", "GT"} < set(mapping.get_feature_names_out())


@pytest.mark.parametrize("kind", [FeatureMap, Nystroem])
def test_a_bad_item_is_named_by_its_place_in_the_whole(kind):
    with pytest.raises(DataError, match="item 3000: "):
        kind(Spectrum(alphabet="dna")).fit_transform([*DNA[:3000], "AC?T"])


def test_a_kernel_without_features_says_so():
    with pytest.raises(ValueError, match=r"no explicit features; Nystroem"):
        FeatureMap(SubsetTree()).fit(TREES)


@pytest.mark.parametrize(
    ("kernel", "X"),
    [(SubsetTree(), TREES), (RBF(base=WeisfeilerLehman()), GRAPHS), (Spectrum(1), DNA)],
    ids=range(3),
)
def test_nystroem_is_exact_against_its_landmarks(kernel, X):
    whole = Nystroem(kernel).fit(X[:80])
    assert_allclose(
        whole.transform(X[:99]) @ whole.transform(X[:80]).T, kernel(X[:99], X[:80]), atol=1e-7
    )
    part = Nystroem(kernel, n_components=10, random_state=0).fit(X[:80])
    Z = part.transform(X[:80])
    assert Z.shape == (80, 10)
    assert_allclose(Z @ Z[part.component_indices_].T, kernel(X[:80], part.components_), atol=1e-7)


def test_nystroem_keeps_the_positive_part_of_an_indefinite_kernel():
    X = np.random.default_rng(0).normal(size=(30, 2))
    values, vectors = np.linalg.eigh(Sigmoid()(X))
    Z = Nystroem(Sigmoid()).fit_transform(X)
    assert_allclose(Z @ Z.T, vectors * values.clip(min=0) @ vectors.T, atol=1e-7)


def test_templates_with_a_score_function_of_ones_own():
    scores = GramTransformer(Pairwise(lambda x, word: x.count(word)), templates=["a", "ab"])
    assert scores.fit_transform(["abab", "aaa"]).tolist() == [[2, 2], [3, 0]]


def test_a_small_feature_beside_a_huge_one_is_not_overlooked():
    items = [{"time": 1.7e9, f"word{i}": 1.0} for i in range(1500)]
    assert FeatureMap(Linear()).fit_transform(items).shape == (1500, 1501)
