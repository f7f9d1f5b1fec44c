import csv
from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.svm import SVC

import structk
from structk.kernels import WeisfeilerLehman
from tests.cli.conftest import random_dna


def test_held_out_scores_are_scikit_learns(run):
    line = "cv corpus:mutag --kernel 'WeisfeilerLehman(5)' -C 10 --folds 10 --seed 3 --tol 1e-6"
    report = run(f"{line} --json --predictions p.tsv").json
    data = structk.datasets.load("mutag")
    expected = cross_val_predict(
        SVC(kernel="precomputed", C=10, tol=1e-6),
        WeisfeilerLehman(5)(data.X),
        data.y,
        cv=StratifiedKFold(10, shuffle=True, random_state=3),
        method="decision_function",
    )
    rows = list(csv.DictReader(Path("p.tsv").read_text().splitlines(), delimiter="\t"))
    np.testing.assert_allclose([float(row["score:1"]) for row in rows], expected, atol=1e-3)
    assert report["accuracy"] == np.mean((expected > 0) == (data.y == 1))
    assert f"{report['accuracy']:.2%}" in run(line).out


def test_a_precomputed_matrix_gives_the_same_report(run):
    run("gram corpus:questions -o K.npy")
    direct = run("cv corpus:questions -C 1 --json").json
    precomputed = run("cv K.npy --kernel precomputed -C 1 --json").json
    assert precomputed["accuracy"] == pytest.approx(direct["accuracy"], abs=0.002)


@pytest.mark.parametrize("flags", ["", "--multiclass ova", "--multiclass ova --probability"])
def test_a_class_of_no_weight_is_never_predicted(run, flags):
    motifs = {"a": "GATTACAGGC", "b": "CCCTCCCTCA", "c": "TTGTTGTTGA"}
    rows = [f"{c}\t{x}\n" for c, m in motifs.items() for x in random_dna(20, ord(c), m)]
    Path("t.tsv").write_text("".join(rows))
    line = f"t.tsv --kernel 'Spectrum(k=6)' -C 10 --class-weight a=0 {flags}"
    report = run(f"cv {line} --json").json
    assert report["recall"] == {"a": 0, "b": 1, "c": 1}
    assert list(report["confusion"]["a"]) == ["b", "c"]
    run(f"train {line} -o m")
    assert run("predict m t.tsv --json").json["recall"] == report["recall"]


def test_the_ring_in_the_picture_is_on_the_chosen_C(run, monkeypatch):
    curves, drawn = pytest.importorskip("structk.plot.curves"), []
    draw = curves.validation_curve
    monkeypatch.setattr(curves, "validation_curve", lambda *a, **k: drawn.append(draw(*a, **k)))
    Path("t.tsv").write_text("a\tACGTACGT\nb\tTTTTGGGG\n" * 5)
    assert run("cv t.tsv --plot p.svg").fact("C") == "1"  # all are as good
    assert list(drawn[0].lines[-1].get_xdata()) == [1]


def test_too_few_items(fails):
    Path("t.tsv").write_text("a\tACGTACGT\nb\tTTTTGGGG\n" * 3)
    assert "at most 3 folds" in fails("cv t.tsv --folds 5")


def test_nci1(run, data):
    line = f"cv {data}/graphs/NCI1.zip --kernel 'WeisfeilerLehman(5)' -C 10 --folds 10 --json"
    assert run(line).json["accuracy"] == pytest.approx(0.8465, abs=0.002)


def held_out(path="p.tsv"):
    return list(csv.DictReader(Path(path).read_text().splitlines(), delimiter="\t"))


@pytest.mark.parametrize("scoring", ["accuracy", "roc_auc", "balanced_accuracy", "f1"])
def test_the_search_picks_what_grid_search_picks(run, scoring):
    kernels, Cs = [WeisfeilerLehman(1), WeisfeilerLehman(3)], [0.1, 1, 30]
    flags = f"--kernel '{kernels[0]}' --kernel '{kernels[1]}' -C 0.1,1 -C 30 --scoring {scoring}"
    report = run(f"cv corpus:mutag {flags} --json --tol 1e-7").json
    data, folds = structk.datasets.load("mutag"), StratifiedKFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(SVC(kernel="precomputed", tol=1e-7), {"C": Cs}, cv=folds, scoring=scoring)
    means = [search.fit(k(data.X), data.y).cv_results_["mean_test_score"] for k in kernels]
    np.testing.assert_allclose([s["score"] for s in report["settings"]], np.ravel(means), atol=5e-3)
    best = np.argmax(means)
    assert (report["kernel"], report["C"]) == (str(kernels[best // 3]), Cs[best % 3])

    assert "optimistic" in run(f"train corpus:mutag {flags} -o m").out
    model = structk.load("m")
    assert (model.kernel, model.C, model.shape_fit_) == (kernels[best // 3], Cs[best % 3], (188,))


def test_large_data_is_searched_on_a_sample_and_judged_whole(run, monkeypatch):
    monkeypatch.setattr("structk.workflow.search._SAMPLE", 100)
    result = run("cv corpus:mutag")
    assert "of a sample of 99" in result.out
    chosen = run(f"cv corpus:mutag -C {result.fact('C')}")
    assert result.fact("Accuracy") == chosen.fact("Accuracy")
    assert "optimistic" not in chosen.out


def test_too_few_items_to_search_still_train(run):
    Path("t.tsv").write_text("a\tACGTACGT\nb\tTTTTGGGG\n")
    assert run("train t.tsv -o m").fact("C") == "1"


def test_repeats_across_folds_are_counted(run):
    X = random_dna(40, 0)
    X += X[:10]
    Path("t.tsv").write_text("".join(f"{'ab'[i % 2]}\t{x}\n" for i, x in enumerate(X)))
    line = "cv t.tsv -C 1 --kernel 'Spectrum()' --predictions p.tsv"
    report = run(f"{line} --json").json
    folds = [row["fold"] for row in held_out()]
    assert report["repeats"] == 2 * sum(folds[i] != folds[40 + i] for i in range(10)) > 0
    assert f"{report['repeats']} items repeat across folds" in run(line).out


@pytest.mark.parametrize("by_id", [False, True])
@pytest.mark.parametrize(("n_groups", "n_folds"), [(3, 3), (12, 5)])
def test_groups_stay_whole(run, dna, by_id, n_groups, n_folds):
    ids = [f"{name}{i}" for name in "ab" for i in range(30)]
    groups = [f"chr{i % n_groups}" for i in range(60)]
    lines = sorted(f"{id}\t{group}" for id, group in zip(ids, groups, strict=True))
    Path("groups").write_text("\n".join(lines if by_id else groups))
    run("cv a=a.fa b=b.fa -C 1 --kernel 'Spectrum()' --groups groups --predictions p.tsv")
    folds = [row["fold"] for row in held_out()]
    assert len(set(folds)) == n_folds
    assert len(set(zip(groups, folds, strict=True))) == n_groups


def test_groups_that_dont_fit(fails, dna):
    Path("groups").write_text("chr1\nchr2\n")
    assert "2 groups, but a=a.fa, b=b.fa has 60 items" in fails("cv a=a.fa b=b.fa --groups groups")
    Path("groups").write_text("a0\tchr1\n")
    assert "no group for the id 'a1' (a.fa, line 3)" in fails("cv a=a.fa b=b.fa --groups groups")
