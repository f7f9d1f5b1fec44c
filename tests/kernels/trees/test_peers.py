"""The numbers that SVM-light-TK and KeLP give."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import structk
from structk.kernels import PartialTree, SmoothedPartialTree, SubsetTree, Subtree
from tests.kernels.trees.samples import REFERENCE, peer_cases, real_reference

KINDS = ["ST", "SST", "PTK", "SPTK"]


def kernel_of(case):
    params = case["params"]
    shared = {"decay": params["lambda"], "normalize": case["normalize"]}
    if case["kernel"] in ("ST", "SST"):
        kind = Subtree if case["kernel"] == "ST" else SubsetTree
        return kind(leaves=params["include_leaves"], **shared)
    shared["depth_decay"], shared["terminal_factor"] = params["mu"], params["terminal_factor"]
    shared["max_subsequence"] = params["max_subseq_len"]
    if case["kernel"] == "PTK":
        return PartialTree(**shared)
    similarity = {(a, b): value for a, b, value in params["similarity"]}
    return SmoothedPartialTree(similarity, threshold=params["similarity_threshold"], **shared)


@pytest.mark.parametrize("case", peer_cases(REFERENCE, *KINDS), ids=lambda case: case["kernel"])
def test_small_trees(case):
    assert_allclose(kernel_of(case)(REFERENCE["trees"]), case["gram"], rtol=case["rtol"])


@pytest.mark.parametrize("kind", KINDS)
def test_real_trees(data, kind):
    reference = real_reference(data)
    cases = peer_cases(reference, kind)
    assert cases
    for case in cases:
        assert_allclose(kernel_of(case)(reference["trees"]), case["gram"], rtol=case["rtol"])


@pytest.mark.parametrize(
    ("kernel", "name", "total"),
    [
        (SubsetTree(), "qc_train", 321206.85),
        (SubsetTree(), "gum_long1000", 52389.52),
        (PartialTree(max_subsequence=5), "qc_train", 963801.44),
        (PartialTree(max_subsequence=5), "gum_long1000", 307509.35),
    ],
)
def test_sums_over_corpora(data, kernel, name, total):
    trees = structk.read(data / "trees" / f"{name}.tsv.gz").X[:2000]
    assert np.tril(kernel(trees)).sum() == pytest.approx(total, rel=1e-7)


@pytest.mark.parametrize("kernel", [SubsetTree(), PartialTree(max_subsequence=5)], ids=repr)
def test_questions_are_classified_as_well_as_by_the_peers(data, kernel):
    train, test = (structk.read(data / "trees" / f"qc_{part}.tsv.gz") for part in ["train", "test"])
    model = structk.SVC(kernel=kernel, C=10, multiclass="ova").fit(train.X, train.y)
    assert abs((model.predict(test.X) == test.y).sum() - 454) <= 2
