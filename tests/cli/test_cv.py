import csv
from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.svm import SVC

import structk
from structk.kernels import WeisfeilerLehman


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


def test_too_few_items(fails):
    Path("t.tsv").write_text("a\tACGTACGT\nb\tTTTTGGGG\n" * 3)
    assert "fewer folds" in fails("cv t.tsv")


def test_nci1(run, data):
    line = f"cv {data}/graphs/NCI1.zip --kernel 'WeisfeilerLehman(5)' -C 10 --folds 10 --json"
    assert run(line).json["accuracy"] == pytest.approx(0.8465, abs=0.002)
