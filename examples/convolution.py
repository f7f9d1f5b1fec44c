"""A convolution kernel of one's own: equal words of DNA count more the nearer their positions."""

from collections.abc import Iterator

from sklearn.model_selection import train_test_split

from structk import SVC, datasets
from structk.kernels import RBF, Convolution, Delta, Spectrum, check_gram


def placed_words(sequence: str) -> Iterator[tuple[str, int]]:
    for position in range(len(sequence) - 2):
        yield sequence[position : position + 3], position


placed = Convolution(placed_words, [Delta(), RBF(gamma=1.0)])

data = datasets.load("splice")
X_train, X_test, y_train, y_test = train_test_split(
    data.X, data.y, train_size=1000, test_size=500, random_state=0
)
print(check_gram(placed(X_train[:200])))
for name, kernel in [("words anywhere", Spectrum(k=3)), ("words near their place", placed)]:
    model = SVC(kernel=kernel, C=10).fit(X_train, y_train)
    print(f"{name}: {model.score(X_test, y_test):.1%} of held-out sequences are right")
