"""Compares the graph kernels on MUTAG, each from one Gram matrix."""

from sklearn.model_selection import StratifiedKFold, cross_val_score

from structk import SVC, datasets
from structk.kernels import (
    NSPDK,
    Graphlet,
    RandomWalk,
    ShortestPath,
    Tanimoto,
    VertexHistogram,
    WeisfeilerLehman,
    WeisfeilerLehmanAssignment,
)

mutag = datasets.load("mutag")
folds = StratifiedKFold(10, shuffle=True, random_state=0)

for kernel in [
    VertexHistogram(),
    WeisfeilerLehman(3),
    WeisfeilerLehmanAssignment(3),
    ShortestPath(),
    Tanimoto(ShortestPath(normalize=False)),
    RandomWalk(0.1),
    Graphlet(5),
    NSPDK(edge_label="label"),
]:
    scores = cross_val_score(SVC(kernel="precomputed", C=10), kernel(mutag.X), mutag.y, cv=folds)
    print(f"{scores.mean():.1%} ± {scores.std():.1%}  {kernel}")
