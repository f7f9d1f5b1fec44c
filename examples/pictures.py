"""Draws what models of DNA, questions and molecules have learned. Needs the `plot` extra.

The pictures in docs/images come from `python examples/pictures.py docs/images`.
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from structk import SVC, SVCCV, datasets, explain, plot
from structk.kernels import (
    ShortestPath,
    Spectrum,
    SubsetTree,
    VertexHistogram,
    WeightedDegree,
    WeisfeilerLehman,
)

folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")


def save(figure: Figure, name: str) -> None:
    figure.savefig(path := folder / name, dpi=110)
    Image.open(path).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(path)
    print(f"{path}: {path.stat().st_size // 1000} kB")


# Random DNA, half of it with a motif planted somewhere.
random, motif = np.random.default_rng(0), "TGACTCAGCA"
letters = random.choice(list("ACGT"), (600, 2000))
for row in letters[::2]:
    start = random.integers(10, 30)
    row[start : start + len(motif)] = list(motif)
dna = ["".join(row[:50]) for row in letters]
sites = SVC(Spectrum(5, alphabet="dna"), C=0.3).fit(dna[2:], [1, 0] * 299)

questions = datasets.load("questions")
answers = SVC(SubsetTree(), C=0.3, multiclass="ova").fit(questions.X, questions.y)
question = (
    "(SBARQ (WHADVP (WRB how) (RB often))"
    " (SQ (VBD did) (NP (DT the) (JJ old) (NN bridge)) (VP (VB flood))) (. ?))"
)

mutag = datasets.load("mutag")
for molecule in mutag.X:  # the corpus has numbers for its elements and bonds
    for _, atom in molecule.nodes(data=True):
        atom["label"] = ["C", "N", "O", "F", "I", "Cl", "Br"][atom["label"]]
    for _, _, bond in molecule.edges(data=True):
        bond["label"] = ["AROMATIC", "SINGLE", "DOUBLE", "TRIPLE"][bond["label"]]
mutagens = SVC(WeisfeilerLehman(2, edge_label="label"), C=10).fit(mutag.X, mutag.y)
molecule = next(m for m in mutag.X if (len(m), m.size()) == (22, 25))

figure = Figure((12, 5.4), layout="constrained")
axes = figure.subplot_mosaic("LL;TG", height_ratios=[1, 2.1])
plot.attribution(sites, dna[0], ax=axes["L"]).set_title("Which bases mark this sequence?")
plot.attribution(answers, question, target="number", ax=axes["T"])
axes["T"].set_title("Why does this ask for a number?")
plot.attribution(mutagens, molecule, ax=axes["G"]).set_title("Which atoms make this a mutagen?")
save(figure, "overview.png")

figure = Figure((12, 4.8), layout="constrained")
left, right = figure.subplots(1, 2)
splice = datasets.load("splice")
junctions = np.asarray(splice.y)[:900]
K = WeightedDegree(3)([sequence[20:40] for sequence in splice.X[:900]])
plot.gram(K, junctions, max_items=150, ax=left)
plot.embedding(K, junctions, ax=right)
save(figure, "matrix.png")

figure = Figure((12, 3.9), layout="constrained")
left, middle, right = figure.subplots(1, 3)
names = np.where(mutag.y == 1, "mutagen", "other")
for candidate in VertexHistogram(), WeisfeilerLehman(2), ShortestPath():
    search = SVCCV(candidate, Cs=[0.1, 1, 10, 100, 1000]).fit(mutag.X[::2], names[::2])
    scores, name = -search.decision_function(mutag.X[1::2]), type(candidate).__name__
    plot.validation_curve(search, label=name, ax=left)
    plot.roc(names[1::2], scores, positive="mutagen", label=name, ax=middle)
    plot.precision_recall(names[1::2], scores, positive="mutagen", label=name, ax=right)
save(figure, "curves.png")

figure = Figure((12, 3.2), layout="constrained")
left, right = figure.subplots(1, 2, width_ratios=[1, 4])
plot.features(explain.top_features(sites, n=10), ax=left)
plot.attribution(sites, "".join(letters[1, :1300]) + motif + "".join(letters[3, :690]), ax=right)
save(figure, "long-sequence.png")
