"""Learn which kernels matter for splice junctions: words at their positions, or anywhere."""

from sklearn.model_selection import train_test_split

from structk import MKLClassifier, datasets
from structk.kernels import Spectrum, WeightedDegree

splice = datasets.load("splice")
X, X_test, y, y_test = train_test_split(splice.X, splice.y, train_size=1500, random_state=0)
kernels = [WeightedDegree(degree=3), WeightedDegree(degree=8), Spectrum(k=3), Spectrum(k=6)]

for norm in (1, 2):
    model = MKLClassifier(kernels, norm=norm).fit(X, y)
    print(f"norm {norm}: {model.score(X_test, y_test):.1%} right")
    for weight, kernel in zip(model.weights_, kernels, strict=True):
        print(f"  {weight:.3f}  {kernel}")
