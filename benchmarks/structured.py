"""StructuredSVM: chunking against CRFsuite, and parsing against the same grammar untrained."""

import harness  # isort: skip

import tempfile
from itertools import pairwise
from typing import Any

import numpy as np
from nltk import Tree

from structk import StructuredSVM, read
from structk.structured import Chain, Grammar


def sentences(name: str) -> tuple[list[Any], list[list[str]]]:
    tokens = read(harness.data_folder() / "vectors" / name)
    starts = np.flatnonzero(tokens.groups[1:] != tokens.groups[:-1]) + 1
    spans = list(pairwise([0, *starts, len(tokens.y)]))
    return [tokens.X[a:b] for a, b in spans], [list(map(str, tokens.y[a:b])) for a, b in spans]


def named(x: Any) -> list[list[str]]:
    """A sentence's features, which are all 0 or 1, as CRFsuite takes them."""
    return [list(map(str, x.indices[a:b])) for a, b in pairwise(x.indptr)]


def chunking() -> None:
    (X, y), (X_test, y_test) = sentences("conll2000.gz"), sentences("conll2000.t.gz")
    ours, model = harness.timed(lambda: StructuredSVM(Chain()).fit(X, y))
    share, job = model.score(X_test, y_test), "train `Chain` on `conll2000`"
    try:
        import pycrfsuite
    except ImportError:
        harness.report(job, ours, "CRFsuite, L-BFGS", None, 1)
    else:
        trainer, tagger = pycrfsuite.Trainer(verbose=False), pycrfsuite.Tagger()
        for x, tags in zip(X, y, strict=True):
            trainer.append(named(x), tags)
        with tempfile.TemporaryDirectory() as folder:
            theirs, _ = harness.timed(lambda: trainer.train(f"{folder}/model"))
            tagger.open(f"{folder}/model")
            tagged = np.concatenate([tagger.tag(named(x)) for x in X_test])
        assert np.mean(tagged == np.concatenate(model.predict(X_test))) > 0.95
        harness.report(job, ours, "CRFsuite, L-BFGS", theirs, 1)
        harness.remark(f"CRFsuite tags {np.mean(tagged == np.concatenate(y_test)):.2%} right")
    missed = " (missed)" if share < 0.937 else ""
    harness.remark(f"`Chain` tags {share:.2%} of test tokens right; target 93.7%{missed}")


def parsing() -> None:
    texts = read(harness.data_folder() / "trees" / "qc_train.tsv.gz").X[:1200]
    y = [Tree.fromstring(text) for text in texts]
    X = [tree.leaves() for tree in y]
    seconds, model = harness.timed(lambda: StructuredSVM(Grammar()).fit(X[:1000], y[:1000]), 1)
    learned = model.score(X[1000:], y[1000:])
    model.coef_ = np.zeros_like(model.coef_)
    harness.remark(
        f"`Grammar` learns from the first 1,000 of `qc_train` in {seconds:.3g} s ({model.n_iter_} "
        f"passes); F1 on the next 200 is {learned:.1%}, and untrained "
        f"{model.score(X[1000:], y[1000:]):.1%}"
    )


if __name__ == "__main__":
    harness.main(chunking, parsing)
