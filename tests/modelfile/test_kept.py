"""Files of format 1 open for good, and every learner has one."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator

import structk
from structk.modelfile import read_model
from structk.modelfile.container import MAGIC
from tests.modelfile.keep import FOLDER, answers, fit, recipes

KEPT = sorted(FOLDER.glob("*.model"))


def check(model, expected):
    found = answers(model, expected["X"])
    assert expected["answers"]
    for method, values in expected["answers"].items():
        if isinstance(values, np.ndarray) and values.dtype.kind == "f":
            np.testing.assert_allclose(found[method], values, rtol=1e-6, atol=1e-9)
        else:
            assert list(found[method]) == list(values)


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.stem)
def test_a_kept_model_answers_as_it_did_and_saves_again(path, tmp_path):
    assert path.read_bytes().startswith(MAGIC + b"\1\0\0\0")
    model, expected = read_model(path)
    assert type(model).__name__ == path.stem.partition("-")[0]
    check(model, expected)
    structk.save(model, tmp_path / "again")
    check(structk.load(tmp_path / "again"), expected)


def test_every_learner_has_a_kept_model():
    exported = {name: getattr(structk, name) for name in structk.__all__}
    learners = {
        n for n, x in exported.items() if isinstance(x, type) and issubclass(x, BaseEstimator)
    }
    missing = learners - {path.stem for path in KEPT}
    assert not missing, "give each a line in keep.py, and run python -m tests.modelfile.keep"


@pytest.mark.parametrize("name", [name for name in recipes() if name.startswith("FeatureMap")])
def test_features_keep_their_columns_and_names_through_a_file(name, tmp_path):
    model, X = fit("FeatureMap", *recipes()[name])
    structk.save(model, tmp_path / "model")
    loaded = structk.load(tmp_path / "model")
    assert loaded.get_feature_names_out().tolist() == model.get_feature_names_out().tolist()
    assert (loaded.transform(X) != model.transform(X)).nnz == 0
