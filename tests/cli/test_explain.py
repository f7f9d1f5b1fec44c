from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import structk

pytestmark = pytest.mark.usefixtures("dna")
TRAIN = "train a=a.fa b=b.fa -o m -C 1 --kernel 'Spectrum(k=5, alphabet=\"dna\")'"


def totals(result):
    sums = defaultdict(float)
    for row in result.rows:
        sums[row["id"]] += float(row["share"])
    return np.array(list(sums.values()))


def test_the_top_words_are_the_planted_motifs(run):
    run(TRAIN)
    rows = run("explain m --top 4").rows
    assert [row["target"] for row in rows] == ["a"] * 4
    assert all(row["feature"] in "GATTACAGGC" for row in rows)
    assert not any(row["feature"] in "GATTACAGGC" for row in run("explain m --target b").rows)


def test_shares_add_up_to_the_score(run):
    run(TRAIN)
    result = run("explain m a_test.fa")
    np.testing.assert_allclose(totals(result), run("predict m a_test.fa").column("score:a"), 1e-6)
    letters = [row["label"] for row in result.rows[1:41]]
    assert "".join(letters) == structk.read("a_test.fa").X[0]


@pytest.mark.parametrize("multiclass", ["ovo", "ova"])
def test_an_item_is_explained_towards_its_predicted_class(run, multiclass):
    run(f"train corpus:questions -o m -C 10 --multiclass {multiclass}")
    Path("few").write_text("\n".join(structk.datasets.load("questions").X[:8]))
    result = run("explain m few")
    targets = [row["target"].split(" vs ")[0] for row in result.rows if row["position"] == "0"]
    assert targets == [row["prediction"] for row in run("predict m few").rows]
    assert (totals(result) > 0).all()
    assert len(run("explain m --top 1").rows) == {"ovo": 10, "ova": 5}[multiclass]


def test_every_words_score(run):
    run(TRAIN)
    run("explain m --weights w.tsv")
    scores = dict(line.split("\t") for line in Path("w.tsv").read_text().splitlines())
    assert len(scores) == 4**5
    Path("word.fa").write_text(">word\nTTACA\n")
    assert float(scores["TTACA"]) == pytest.approx(run("predict m word.fa").column("score:a")[0])


def test_what_cant_be_explained(run, fails):
    run("train a=a.fa b=b.fa -o m -C 1 --kernel 'RBF(base=Spectrum())'")
    assert "can't be explained" in fails("explain m")
    assert "can't be explained" in fails("explain m a.fa -o shares.tsv")
    assert "no class 'c'" in fails("explain m --target c")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("gram $x$=a.fa b=b.fa --kernel 'Spectrum()'", ["$x$"]),
        ("cv a=a.fa b=b.fa --kernel 'Spectrum()'", ["Spectrum(k=3)", "recision"]),
        ("predict m a=a_test.fa b=b_test.fa", ["recision"]),
        ("explain m", ["GATTA"]),
        ("explain m one.fa", ["item only, towards a"]),
    ],
)
def test_plots(run, line, words):
    pytest.importorskip("matplotlib")
    Path("one.fa").write_text(">only\nACGATTACAGGCTT\n")
    run(TRAIN)
    run(f"{line} --plot p.svg")
    for word in words:
        assert word in Path("p.svg").read_text()
    assert ".png" in run(f"{line} --plot p.txt", code=2).err
