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


def with_edges_shuffled(graph, random):
    edges, other = list(graph.edges(data=True)), nx.create_empty_copy(graph)
    other.add_edges_from(edges[i] for i in random.permutation(len(edges)))
    return other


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
    # A saved feature map finds its columns anew, so every kernel's order of features is kept.
    on_sequences = [
        kernels.Spectrum(4, k_min=2, reverse_complement=True),
        kernels.GappyPair(),
        kernels.Mismatch(3),
        kernels.GappedKmer(4, k=3, weighting="counts"),
        kernels.WeightedDegree(3),
        kernels.Convolution(kernels.Windows([1, 2]), kernels.Delta()),
    ]
    on_trees = [kernels.Subtree(), kernels.Convolution(kernels.Productions(), kernels.Delta())]
    on_graphs = [
        kernels.VertexHistogram(),
        kernels.EdgeHistogram(),
        kernels.WeisfeilerLehman(2, edge_label="label"),
        kernels.ShortestPath(),
        kernels.NSPDK(1, distance=2, edge_label="label"),
        kernels.Graphlet(),
        kernels.GraphHopper(node_attributes="label"),
        kernels.Convolution(kernels.Edges(), kernels.Delta()),
    ]
    shuffled = [with_edges_shuffled(graph, random) for graph in graphs[0][:5]]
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
        "FeatureMap-sequences": (
            lambda new: new(sum(on_sequences)),
            [x[:12] for x in dna[0][:6]],
            None,
        ),
        "FeatureMap-trees": (lambda new: new(sum(on_trees)), trees[0][:6], None),
        "FeatureMap-graphs": (lambda new: new(sum(on_graphs)), shuffled, None),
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
