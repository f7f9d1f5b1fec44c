"""Regression, novelty, probabilities and weights, each against scikit-learn."""

from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics, svm
from sklearn.datasets import dump_svmlight_file
from sklearn.model_selection import KFold, cross_val_predict

import structk
from structk.kernels import Spectrum
from tests.cli.conftest import random_dna

RBF = "--kernel 'RBF(0.5)' --tol 1e-6"


@pytest.fixture
def points(run):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(90, 3)).round(3)
    target = (X[:, 0] - X[:, 1] ** 2 + rng.normal(0, 0.3, 90)).round(3)
    classes = np.where(target > 0.3, 1, -1)
    dump_svmlight_file(X, target, "targets", zero_based=False)
    dump_svmlight_file(X, classes, "classes", zero_based=False)
    return X, target, classes


@pytest.mark.parametrize(
    ("flags", "peer"),
    [("--epsilon 0.2", svm.SVR(epsilon=0.2)), ("--nu 0.3", svm.NuSVR(nu=0.3))],
)
def test_regression(run, points, flags, peer):
    X, y, _ = points
    run(f"train targets --task regress -o m {RBF} -C 3 {flags}")
    expected = peer.set_params(C=3, gamma=0.5, tol=1e-6).fit(X, y).predict(X)
    result = run("predict m targets")
    assert list(result.rows[0]) == ["id", "prediction"]
    np.testing.assert_allclose(result.column("prediction"), expected, atol=1e-3)
    report = run("predict m targets --json").json
    assert report["mse"] == pytest.approx(metrics.mean_squared_error(y, expected), rel=1e-3)
    assert report["r2"] == pytest.approx(metrics.r2_score(y, expected), rel=1e-3)


def test_regression_on_strings_is_cross_validated_from_one_matrix(run):
    X = random_dna(60, 0)
    y = np.array([x.count("G") / 10 for x in X])
    Path("t.csv").write_text(
        "".join(f"{x};{str(t).replace('.', ',')}\n" for x, t in zip(X, y, strict=True))
    )
    report = run("cv t.csv --task regress --kernel 'Spectrum(k=1)' -C 0.01,10 --json").json
    folds = KFold(5, shuffle=True, random_state=0)
    expected = cross_val_predict(svm.SVR(kernel="precomputed", C=10), Spectrum(k=1)(X), y, cv=folds)
    assert report["C"] == 10
    assert report["mse"] == pytest.approx(metrics.mean_squared_error(y, expected), rel=0.02)


def test_quantities_are_not_taken_for_classes(fails, points):
    assert "--task regress" in fails("train targets -o m")


@pytest.mark.parametrize(
    ("flags", "peer"),
    [
        ("-C 2 --class-weight balanced", svm.SVC(C=2, class_weight="balanced")),
        ("-C 2 --class-weight +1=5,-1=0.5", svm.SVC(C=2, class_weight={1: 5, -1: 0.5})),
        ("--nu 0.3", svm.NuSVC(nu=0.3)),
    ],
)
def test_weights_and_nu(run, points, flags, peer):
    X, _, y = points
    run(f"train classes -o m {RBF} {flags}")
    expected = peer.set_params(gamma=0.5, tol=1e-6).fit(X, y).decision_function(X)
    np.testing.assert_allclose(run("predict m classes").column("score:1"), expected, atol=2e-3)
    assert run(f"cv classes {RBF} {flags} --json").json["auroc"] > 0.9


def test_novelty(run, points):
    X, _, y = points
    run(f"train classes --task novelty --positive -1 --nu 0.2 -o m {RBF}")
    expected = svm.OneClassSVM(nu=0.2, gamma=0.5, tol=1e-6).fit(X[y < 0]).decision_function(X)
    result = run("predict m classes")
    np.testing.assert_allclose(result.column("score:normal"), expected, atol=1e-3)
    assert result.rows[expected.argmin()]["prediction"] == "novel"
    auroc = run("predict m classes --json").json["auroc"]
    assert auroc == pytest.approx(metrics.roc_auc_score(y < 0, expected), abs=0.01)


def test_novelty_needs_no_labels(run, dna):
    run("train a.fa --task novelty --nu 0.1 -o m --kernel 'Spectrum(k=6)'")
    assert run("predict m normal=a_test.fa other=b_test.fa --json").json["auroc"] > 0.95


@pytest.mark.parametrize("corpus", ["mutag", "questions"])
def test_probabilities_and_rejection(run, corpus):
    run(f"train corpus:{corpus} -o m --probability -C 1")
    model, data = structk.load("m"), structk.datasets.load(corpus)
    expected = model.predict_proba(data.X)
    cut = float(np.median(expected.max(axis=1))) + 1e-7
    result = run(f"predict m corpus:{corpus} --reject-below {cut}")
    shown = np.column_stack([result.column(f"probability:{c}") for c in model.classes_])
    np.testing.assert_allclose(shown, expected, atol=1e-8)
    sure, predicted = expected.max(axis=1) >= cut, model.predict(data.X)
    assert [row["prediction"] for row in result.rows] == list(
        np.where(sure, predicted.astype(str), "rejected")
    )
    report = run(f"predict m corpus:{corpus} --reject-below {cut} --json").json
    assert report["rejected"] == pytest.approx(1 - sure.mean())
    assert report["accepted_accuracy"] == pytest.approx(np.mean((predicted == data.y)[sure]))


def test_flags_that_dont_fit(run, fails, points):
    assert "doesn't apply to SVC" in run("train classes -o m --epsilon 1", code=2).err
    assert "doesn't apply to NuSVC" in run("train classes -o m --nu 0.5 -C 1", code=2).err
    assert "mse, mae, r2" in run("cv targets --task regress --scoring auroc", code=2).err
    assert "the classes are -1, 1" in fails("train classes -o m -C 1 --class-weight 2=3")
    run("train classes -o m -C 1")
    assert "--probability" in fails("predict m classes --reject-below 0.9")


def test_features_of_uneven_scale_draw_a_warning(run):
    Path("v").write_text("1 1:0.1 2:5000\n-1 1:0.9 2:100\n")
    assert "scale them first" in run("train v -o m").err


@pytest.fixture
def queries(points):
    X, target, _ = points
    grades, groups = np.digitize(target, [-1, 0, 1]), np.arange(90) // 9
    dump_svmlight_file(X, grades, "queries", zero_based=False, query_id=groups)
    return X, grades, groups


def test_ranking(run, queries):
    X, grades, groups = queries
    run("train queries --task rank -o m -C 0.1")
    model = structk.RankSVM("linear", C=0.1).fit(X, grades, groups=groups)
    result = run("predict m queries")
    np.testing.assert_allclose(result.column("prediction"), model.predict(X), atol=1e-2)
    report, scores = run("predict m queries --json").json, result.column("prediction")
    better = (grades[:, None] > grades) & (groups[:, None] == groups)
    assert report["pairwise_accuracy"] == pytest.approx(np.mean((scores[:, None] > scores)[better]))
    assert {"ndcg", "map", "mrr"} < set(report)


def test_ranking_keeps_groups_whole(run, queries):
    run("gram queries -o K.npy --kernel 'Linear()'")
    direct = run("cv queries --task rank --predictions p.tsv --json").json
    folds = [line.split("\t")[-1] for line in Path("p.tsv").read_text().splitlines()[1:]]
    assert len(set(zip(queries[2], folds, strict=True))) == 10
    precomputed = run(f"cv K.npy --kernel precomputed --task rank -C {direct['C']} --json").json
    assert precomputed["pairwise_accuracy"] == pytest.approx(direct["pairwise_accuracy"], abs=0.02)


def test_ranking_trees_in_a_table(run, fails, points):
    rows = [f"q{i // 2}\t{i % 2}\t(S (N {'xy'[i % 2]}) (V v{i}))\n" for i in range(20)]
    Path("t.tsv").write_text("request\tlabel\ttree\n" + "".join(rows))
    run("train t.tsv --task rank --group request -o m")
    assert run("predict m t.tsv --json").json["mrr"] == 1
    assert "--group COLUMN" in fails("train classes --task rank -o m")


def test_learned_kernel_weights_are_printed(run, dna):
    kernels = [Spectrum(k=1), Spectrum(k=6)]
    flags = f"--mkl --mkl-norm 1 --kernel '{kernels[0]}' --kernel '{kernels[1]}'"
    shown = run(f"train a=a.fa b=b.fa -o m {flags} -C 1").out
    data = structk.read({"a": "a.fa", "b": "b.fa"})
    weights = structk.MKLClassifier(kernels, norm=1).fit(data.X, data.y).weights_
    for weight, kernel in zip(weights, kernels, strict=True):
        assert f"{weight:.4f}  {kernel}" in shown
    assert run("predict m a=a_test.fa b=b_test.fa --json").json["auroc"] > 0.95
    assert run(f"cv a=a.fa b=b.fa {flags} --json").json["kernel"] == list(map(str, kernels))
    assert "two or more" in run("cv a=a.fa b=b.fa --mkl", code=2).err


@pytest.mark.parametrize("flags", ["", "--n-components 40"])
def test_primal(run, dna, flags):
    assert run(f"train a=a.fa b=b.fa -o m --primal {flags}").fact("Learner") == "PrimalSVC"
    assert run("predict m a=a_test.fa b=b_test.fa --json").json["auroc"] > 0.95
    assert run(f"cv a=a.fa b=b.fa --primal {flags} --json").json["auroc"] > 0.95
