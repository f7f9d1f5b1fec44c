"""Models pass both ways between us and libsvm-official, and the fits agree."""

import ctypes
import re
from pathlib import Path

import numpy as np
import pytest

svm = pytest.importorskip("libsvm.svm")
svmutil = pytest.importorskip("libsvm.svmutil")

DATA = ["four", "four", "aside", "real", "real"]  # for each -s


def their_fit(options, name, capfd):
    y, X = svmutil.svm_read_problem(name)
    problem = svmutil.svm_problem(y, X, isKernel="-t 4" in options)
    model = svmutil.svm_train(problem, svmutil.svm_parameter(options))
    svmutil.svm_save_model("theirs", model)
    ctypes.CDLL(None).fflush(None)
    return capfd.readouterr().out


def their_predictions(path, name, probability=False):
    """Labels, with scores or probabilities. svmutil's own loop overruns a buffer for nu-SVC."""
    model = svmutil.svm_load_model(path)
    k = model.get_nr_class()
    predict = svm.libsvm.svm_predict_probability if probability else svm.libsvm.svm_predict_values
    labels, values = [], []
    for row in svmutil.svm_read_problem(name)[1]:
        nodes, _ = svm.gen_svm_nodearray(row, isKernel=model.param.kernel_type == 4)
        values.append((ctypes.c_double * (k if probability else k * (k - 1) // 2))())
        labels.append(predict(model, nodes, values[-1]))
    return np.array(labels), np.array(values)


def figures(summary, name):
    return np.array(re.findall(rf"\b{name} = ([-+.\de]+)", summary), dtype=float)


def header(path):
    lines = Path(path).read_text().partition("\nSV\n")[0].splitlines()
    return {key: values for key, *values in map(str.split, lines)}


@pytest.mark.parametrize("t", range(5))
@pytest.mark.parametrize("s", range(5))
def test_every_type_with_every_kernel(s, t, ours, capfd):
    name, options = DATA[s] + ".k" * (t == 4), f"-s {s} -t {t} -c 2 -n 0.6 -r 0.5 -d 2 -e 1e-6"
    expected = their_fit(options, name, capfd)
    summary = ours(f"svm-train {options} {name} ours").out
    for model in ["ours", "theirs"]:
        ours(f"svm-predict {name}.t {model} {model}.out")
        labels, values = their_predictions(model, f"{name}.t")
        clear = np.abs(values).min(axis=1) > 1e-9 if s < 3 else slice(None)
        np.testing.assert_allclose(np.loadtxt(f"{model}.out")[clear], labels[clear], atol=1e-9)
    assert list(header("ours")) == list(header("theirs"))
    for key in header("ours").keys() - {"rho", "nr_sv", "total_sv"}:
        assert header("ours")[key] == header("theirs")[key]
    if t == 3:  # not convex, so the two may end at different points
        return
    for figure in ["obj", "nu", "C", "epsilon"]:
        np.testing.assert_allclose(
            figures(summary, figure), figures(expected, figure), rtol=1e-4, atol=2e-6
        )
    np.testing.assert_allclose(np.loadtxt("ours.out"), np.loadtxt("theirs.out"), atol=1e-3)


@pytest.mark.parametrize(
    ("options", "name"),
    [("-s 0", "two"), ("-s 0", "four"), ("-s 1", "four"), ("-t 4", "four.k"), ("-s 2", "two")],
)
def test_probabilities(options, name, ours, capfd):
    their_fit(f"-b 1 {options}", name, capfd)
    ours(f"svm-train -b 1 {options} {name} ours")
    assert list(header("ours")) == list(header("theirs"))
    tables = []
    for model in ["ours", "theirs"]:
        ours(f"svm-predict -b 1 {name}.t {model} out")
        labels, shares = their_predictions(model, f"{name}.t", probability=True)
        tables.append(np.loadtxt("out", skiprows=1))
        np.testing.assert_allclose(tables[-1], np.column_stack([labels, shares]), rtol=1e-5)
    assert np.abs(tables[0] - tables[1])[:, 1:].mean() < 0.05  # the inner folds differ


def test_one_class_marks(ours, capfd):
    their_fit("-s 2 -b 1 -e 1e-9", "two", capfd)
    ours("svm-train -s 2 -b 1 -e 1e-9 two ours")
    mine, expected = (np.float64(header(m)["prob_density_marks"]) for m in ["ours", "theirs"])
    # Rounding decides the side of the rows that lie on the boundary, and so moves the quintiles.
    np.testing.assert_allclose(mine, expected, atol=0.1 * np.ptp(expected))
    ours("svm-predict -b 1 two.t ours out")
    assert Path("out").read_text().startswith("label normal outlier\n")


def test_the_noise_of_a_regression(ours, capfd):
    their_fit("-s 3 -b 1", "real", capfd)
    ours("svm-train -s 3 -b 1 real ours")
    scales = [svmutil.svm_load_model(m).get_svr_probability() for m in ["ours", "theirs"]]
    assert scales[0] == pytest.approx(scales[1], rel=0.15)


def test_class_weights(ours, capfd):
    options = "-w7 2 -w-2 3 -w7 1.5 -w5 9 -e 1e-6"
    expected = their_fit(options, "four", capfd)
    ending = ours(f"svm-train {options} four")
    for figure in ["obj", "nu", "nBSV"]:
        np.testing.assert_allclose(figures(ending.out, figure), figures(expected, figure), 1e-4)
    assert ending.err == "WARNING: class label 5 specified in weight is not found\n"
