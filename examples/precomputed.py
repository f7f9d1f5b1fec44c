"""Compute a Gram matrix once, and give it to any estimator that takes kernel="precomputed"."""

from sklearn.model_selection import GridSearchCV, train_test_split

from structk import SVC, datasets
from structk.kernels import WeisfeilerLehman

molecules = datasets.load("mutag")
train, test, y_train, y_test = train_test_split(
    molecules.X, molecules.y, test_size=0.25, stratify=molecules.y, random_state=0
)

kernel = WeisfeilerLehman(n_iter=3)
K_train = kernel(train)  # the training items against themselves
K_test = kernel(test, train)  # a row for each test item, a column for each training item

search = GridSearchCV(SVC(kernel="precomputed"), {"C": [0.1, 1, 10, 100]}).fit(K_train, y_train)
C = search.best_params_["C"]
print(f"precomputed, C={C}: {search.score(K_test, y_test):.1%} right")

# Given the kernel itself, SVC computes only the rows that it needs, and learns the same model.
direct = SVC(kernel=kernel, C=C).fit(train, y_train)
print(f"from the graphs, C={C}: {direct.score(test, y_test):.1%} right")
