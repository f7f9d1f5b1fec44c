"""Adds the model files that tests/modelfile/kept/ lacks: python -m tests.modelfile.keep

Those files show that format 1 still opens, so once released they are never changed or removed.
Each carries, as its metadata, some items and what the model said of them when it was saved.
A new learner needs a line in `recipes`.
"""

from pathlib import Path

import networkx as nx
import numpy as np
from nltk import Tree
from scipy import sparse

import structk
from structk import datasets, kernels
from structk.modelfile import write_model

FOLDER = Path(__file__).with_name("kept")
METHODS = ["predict", "decision_function", "predict_proba", "transform"]


def recipes():
    """File names, each beginning with its learner's, with a function of that class and X and y."""
    random = np.random.RandomState(0)
    points = random.normal(size=(24, 3))
    heights, sides = points @ [1, 2, 0], np.where(points[:, 0] > 0, "right", "left")
    corpora = (datasets.load(name) for name in ["splice", "questions", "mutag"])
    dna, trees, graphs = ((corpus.X[:20], corpus.y[:20]) for corpus in corpora)
    words = kernels.Spectrum(k=3, alphabet="dna")
    records = [
        {"tree": Tree.fromstring(tree), "tokens": tree.split(), "graph": nx.MultiDiGraph(graph)}
        for tree, graph in zip(trees[0], graphs[0], strict=True)
    ]
    mixed = [kernels.Linear(), kernels.RBF(0.5)]
    chains = list(points.reshape(6, 4, 3)), sides.reshape(6, 4).tolist()
    return {
        "SVC": (lambda new: new(kernels.SubsetTree(), multiclass="ova"), *trees),
        "SVC-graphs": (lambda new: new(kernels.WeisfeilerLehman(2), probability=True), *graphs),
        "SVC-precomputed": (lambda new: new("precomputed"), points @ points.T, sides),
        "NuSVC": (lambda new: new(words, nu=0.2), *dna),
        "SVR": (lambda new: new("poly"), sparse.csr_array(points), heights),
        "NuSVR": (lambda new: new(), points, heights),
        "OneClassSVM": (lambda new: new(words), dna[0], None),
        "SVDD": (lambda new: new(), points, None),
        "SVCCV": (lambda new: new(kernels.RBF(0.5), cv=2), points, sides),
        "RankSVM": (lambda new: new(), points, heights.round(), {"groups": np.arange(24) // 6}),
        "MKLClassifier": (lambda new: new(mixed), points, sides),
        "LocalizedMKLClassifier": (lambda new: new(mixed, kernels.Linear()), points, sides),
        "StructuredSVM": (lambda new: new(structk.structured.Chain()), *chains),
        "StructuredSVM-grammar": (
            lambda new: new(structk.structured.Grammar()),
            [Tree.fromstring(tree).leaves() for tree in trees[0][:5]],
            trees[0][:5],
        ),
        "StructuredSVM-alignment": (
            lambda new: new(structk.structured.Alignment()),
            [("ACGT", "AGT"), ("GGA", "GGCA")],
            [("ACGT", "A-GT"), ("GG-A", "GGCA")],
        ),
        "PrimalSVC": (lambda new: new(words), *dna),
        "PrimalSVC-nystroem": (lambda new: new(kernels.SubsetTree(), n_components=8), *trees),
        "GramTransformer": (lambda new: new(kernels.WeisfeilerLehman(1)), *graphs),
        "FeatureMap": (lambda new: new(words), *dna),
        "Nystroem": (lambda new: new(words, n_components=8), *dna),
        "ParzenClassifier": (lambda new: new(kernels.RBF(0.5)), points, sides),
        "KernelSmoother": (lambda new: new(kernels.RBF(0.5)), points, heights),
        "MinimumRiskClassifier": (
            lambda new: new(structk.SVC(probability=True), reject_cost=0.2, reject_label="?"),
            points,
            sides,
        ),
        "SVC-records": (
            lambda new: new(
                kernels.Field("tree", kernels.PartialTree())
                + 0.5 * kernels.Field("tokens", kernels.Spectrum(k=2))
            ),
            records,
            trees[1],
        ),
    }


def answers(model, X):
    found = {name: getattr(model, name)(X) for name in METHODS if hasattr(model, name)}
    return {name: a.toarray() if sparse.issparse(a) else a for name, a in found.items()}


def fit(learner, make, X, y, arguments=None):
    """The fitted model, and a few items to ask it about."""
    return make(getattr(structk, learner)).fit(X, y, **(arguments or {})), X[:5]


if __name__ == "__main__":
    for name, recipe in recipes().items():
        learner, path = name.partition("-")[0], FOLDER / f"{name}.model"
        if learner in structk.__all__ and not path.exists():
            model, X = fit(learner, *recipe)
            write_model(model, path, {"X": X, "answers": answers(model, X)})
            print("wrote", path)
