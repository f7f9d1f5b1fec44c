from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

import structk
from structk.kernels import Spectrum, SubsetTree

pytestmark = pytest.mark.usefixtures("dna")
KERNEL = "--kernel 'Spectrum(k=6)'"


def test_the_command_learns_what_the_library_learns(run):
    run("train a=a.fa b=b.fa -o m --kernel 'Spectrum(k=4)' -C 3")
    result = run("predict m a_test.fa b_test.fa")
    train, test = structk.read({"a": "a.fa", "b": "b.fa"}), structk.read(["a_test.fa", "b_test.fa"])
    model = structk.SVC(kernel=Spectrum(k=4), C=3).fit(train.X, train.y)
    assert list(result.rows[0]) == ["id", "prediction", "score:a"]
    assert [row["id"] for row in result.rows] == test.ids
    assert [row["prediction"] for row in result.rows] == list(model.predict(test.X))
    np.testing.assert_allclose(result.column("score:a"), -model.decision_function(test.X), 1e-6)
    assert list(structk.load("m").predict(test.X)) == list(model.predict(test.X))
    assert result.err == ""


@pytest.mark.parametrize(
    ("data", "positive"),
    [
        ("peaks=a.fa background=b.fa", "peaks"),
        ("bound=a.fa free=b.fa", "bound"),
        ("free=b.fa bound=a.fa --positive bound", "bound"),
        ("+1=a.fa -1=b.fa --class-weight -1=2", "+1"),
        ("-1=a.fa 1=b.fa", "-1"),
        ("pos=b.fa neg=a.fa --positive neg", "neg"),
    ],
)
def test_scores_rise_towards_the_positive_class(run, data, positive):
    assert run(f"train {data} -o m -C 1 {KERNEL}").fact("Positive class") == positive
    scores = run("predict m a_test.fa b_test.fa").column(f"score:{positive}")
    assert scores[:30].min() > scores[30:].mean()


@pytest.mark.parametrize(
    ("first", "second", "positive"),
    [("pos", "random", "pos"), ("1", "2", "1"), ("+1", "-1", "+1"), ("y", "x", "y")],
)
def test_the_positive_class_of_a_table(run, first, second, positive):
    Path("t.tsv").write_text(f"{first}\tACGTACGTAA\n{second}\tTTTTGGGGCC\n" * 3)
    run("train t.tsv -o m -C 1")
    assert run("predict m t.tsv --json").json["positive"] == positive


def test_the_report_agrees_with_the_table(run):
    run("train a=a.fa b=b.fa -o m --kernel 'Spectrum(k=2)' -C 1")
    shown = run("predict m a=a_test.fa b=b_test.fa")
    report = run("predict m a=a_test.fa b=b_test.fa --json").json
    truth, scores = np.arange(60) < 30, shown.column("score:a")
    assert report["accuracy"] == np.mean((scores > 0) == truth) < 1
    assert report["recall"] == {"a": np.mean(scores[:30] > 0), "b": np.mean(scores[30:] < 0)}
    assert report["auroc"] == pytest.approx(metrics.roc_auc_score(truth, scores))
    assert report["average_precision"] == pytest.approx(
        metrics.average_precision_score(truth, scores)
    )
    assert f"{report['accuracy']:.2%}" in shown.err
    hits = int(np.sum(scores[:30] > 0))
    assert ["a", str(hits), str(30 - hits), "30"] in [x.split()[:4] for x in shown.err.splitlines()]


def test_with_a_file_for_the_table_the_report_is_the_result(run):
    run("train a=a.fa b=b.fa -o m -C 1")
    result = run("predict m a=a_test.fa b=b_test.fa -o p.tsv")
    assert "AUROC" in result.out
    assert Path("p.tsv").read_text() == run("predict m a_test.fa b_test.fa").out


@pytest.mark.parametrize("multiclass", ["ovo", "ova"])
def test_several_classes(run, multiclass):
    run(f"train corpus:questions -o m --multiclass {multiclass} -C 10")
    data = structk.datasets.load("questions")
    model = structk.SVC(kernel=SubsetTree(), C=10, multiclass=multiclass).fit(data.X, data.y)
    result = run("predict m corpus:questions")
    scores = np.column_stack([result.column(f"score:{c}") for c in model.classes_])
    np.testing.assert_allclose(scores, model.decision_function(data.X), atol=1e-6)
    assert [row["prediction"] for row in result.rows] == list(model.classes_[scores.argmax(1)])


def test_a_model_saved_from_python(run):
    data = structk.read({"neg": "b.fa", "pos": "a.fa"})
    structk.save(structk.SVC(kernel=Spectrum(k=6)).fit(data.X, data.y), "m")
    assert run("predict m pos=a_test.fa neg=b_test.fa --json").json["auroc"] > 0.95


def test_sparse_test_data_of_another_width(run):
    Path("train").write_text("+1 1:1 3:1\n-1 2:1\n+1 1:2\n-1 2:2 3:1\n")
    run("train train -o m --kernel 'Linear()' -C 1")
    for text in "1 1:1\n-1 2:1\n", "1 1:1 9:1\n-1 2:1\n":
        Path("test").write_text(text)
        assert [row["prediction"] for row in run("predict m test").rows] == ["1", "-1"]


def test_the_model_remembers_to_split_words(run):
    Path("t.tsv").write_text("good\ta fine film\nbad\ta dull film\n" * 3)
    run("train t.tsv -o m --tokens -C 10")
    assert run("predict m t.tsv --json").json["accuracy"] == 1


def test_warnings_are_plain_lines(run):
    Path("short.fa").write_text(">long\nACGTACGTAGGA\n>short\nAC\n")
    result = run("train a=a.fa b=b.fa b=short.fa -o m -C 1")
    assert result.err.startswith("structk: warning: 1 item has no features")
    assert "short.fa, line 3" in result.err
    assert result.err.count("\n") == 1


def test_classes_that_are_never_predicted_or_unknown(run):
    Path("few.fa").write_text(">x\nACGTACGTAGGA\n")
    run("train a=a.fa b=few.fa -o m -C 0.01")
    assert "warning: never predicted: b" in run("predict m a=a.fa b=b.fa --json").err
    assert "can't be predicted" in run("predict m a=a.fa c=b.fa --json").err


def test_labels_and_ids_stay_text(run):
    Path("t.csv").write_text(
        'id,label,text\n"a\tb",[red]x[/red],ACGTACGTAA\n=1+1,\x1b[2Jy,TTTTGGGGCC\n-3,\x1b[2Jy,TTTTGGGGCA\n'
    )
    summary = run("train t.csv -o m -C 10").out
    result = run("predict m t.csv")
    assert "[red]x[/red]" in summary
    assert "\x1b" not in summary + result.out + result.err
    assert [line.split("\t")[0] for line in result.out.splitlines()] == [
        "id",
        r"a\tb",
        "=1+1",
        "-3",
    ]
    run("predict m t.csv -o p.csv")
    ids = [line.split(",")[0] for line in Path("p.csv").read_text().splitlines()]
    assert ids == ["id", r"a\tb", "'=1+1", "-3"]


def test_info(run):
    run("train a=a.fa b=b.fa -o m --kernel 'Spectrum(k=4)' -C 3")
    assert "Spectrum(k=4)" in run("info m").out
    shown = run("info a=a.fa b=b.fa").out
    assert "60 sequences of 40 letters" in shown
    assert "a (30), b (30)" in shown
    assert "GappedKmer(" in shown
    assert "edge_label='label'" in run("info corpus:mutag").out


def test_questions(run, data):
    run(f"train {data}/trees/qc_train.tsv.gz -o m -C 10 --multiclass ova")
    report = run(f"predict m {data}/trees/qc_test.tsv.gz --json").json
    assert report["accuracy"] * 500 == pytest.approx(454, abs=2)


def test_ctcf(run, data):
    files = f"bound={data}/sequences/ctcf.SET.pos.fa.gz free={data}/sequences/ctcf.SET.neg.fa.gz"
    run(f"train {files.replace('SET', 'train')} -o m -C 1 --kernel 'Spectrum(k=8)'")
    report = run(f"predict m {files.replace('SET', 'test')} --json").json
    assert report["auroc"] == pytest.approx(0.937, abs=0.001)
