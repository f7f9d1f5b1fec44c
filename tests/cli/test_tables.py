"""Tables of numbers, and files given to the wrong command."""

from pathlib import Path

import pandas as pd
import pytest
from sklearn.datasets import load_iris


@pytest.fixture
def iris(run):
    X, y = load_iris(return_X_y=True)
    frame = pd.DataFrame(X, columns=["sl", "sw", "pl", "pw"]).assign(label=y)
    frame.to_csv("iris.csv", index=False)
    return frame


def test_numbers_still_count_beside_a_column_of_text(run, iris):
    iris.assign(sex=["M", "F"] * 75).to_csv("mixed.csv", index=False)
    assert run("cv mixed.csv -C 1 --json").json["accuracy"] > 0.9


def test_a_default_kernel_takes_more_fields_than_a_sum_may_nest(run, iris):
    copies = [iris.iloc[:, :4].add_suffix(str(i)) for i in range(30)]
    pd.concat([*copies, iris.assign(sex="M")], axis=1).to_csv("wide.csv", index=False)
    run("train wide.csv -C 1 -o model")
    assert run("predict model wide.csv --json").json["accuracy"] > 0.9


def test_columns_are_called_by_their_headings(run, iris):
    trained = run("train iris.csv --kernel Linear() -C 1 --multiclass ova -o model")
    assert trained.fact("Label column") == "label"
    features = [row["feature"] for row in run("explain model --target 2").rows]
    assert sorted(features) == ["pl", "pw", "sl", "sw"]


def test_a_matrix_keeps_its_labels_when_a_namesake_is_written(run, fails, iris):
    iris[::-1].to_csv("backwards.csv", index=False)
    run("gram iris.csv -o K.npy")
    run("gram backwards.csv -o K.npy")
    run("gram backwards.csv -o K.csv")
    assert "K.rows.tsv would no longer describe K.npy" in fails("gram iris.csv -o K.csv")


def test_each_kind_of_model_is_sent_to_its_own_command(run, fails):
    Path("data").write_text("1 1:1\n-1 1:-1\n")
    run("svm-train data theirs")
    run("train data -C 1 -o ours")
    assert "apply it with `structk svm-predict`" in fails("info theirs")
    assert "apply it with `structk predict`" in run("svm-predict data ours out", code=1).err
