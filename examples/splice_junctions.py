"""Tells exon-intron and intron-exon junctions from other primate DNA."""

from sklearn.model_selection import train_test_split

from structk import SVC, datasets
from structk.kernels import Spectrum, WeightedDegree

splice = datasets.load("splice")
# Some sequences repeat, and a copy in the training set would flatter the test.
labels = dict(zip(splice.X, splice.y, strict=True))
X_train, X_test, y_train, y_test = train_test_split(
    list(labels), list(labels.values()), random_state=0
)

# The junction is always in the middle, so a kernel that knows positions does far better.
for kernel in Spectrum(k=6, alphabet="dna"), WeightedDegree(degree=8, alphabet="dna"):
    model = SVC(kernel=kernel, C=10).fit(X_train, y_train)
    print(f"{kernel}: {model.score(X_test, y_test):.1%} of {len(X_test)} held-out sequences right")
