"""Classifies sentences by two views, tree and text, and lets cross-validation weigh them."""

import re

from sklearn.model_selection import GridSearchCV, train_test_split

from structk import SVC, datasets
from structk.kernels import Field, Spectrum, SubsetTree

data = datasets.load("turkish")
records = [{"tree": tree, "text": " ".join(re.findall(r"([^ ()]+)\)", tree))} for tree in data.X]
X_train, X_test, y_train, y_test = train_test_split(records, data.y, random_state=0)

kernel = 1.0 * Field("tree", SubsetTree()) + Field("text", Spectrum(k=4, k_min=1))
weights = [0, 0.1, 1]
search = GridSearchCV(SVC(kernel=kernel, C=10), {"kernel__k1__factor": weights}, cv=3)
search.fit(X_train, y_train)
for weight, score in zip(weights, search.cv_results_["mean_test_score"], strict=True):
    print(f"with the tree's weight at {weight}: {score:.1%} right in cross-validation")
print(f"{search.best_estimator_.kernel}: {search.score(X_test, y_test):.1%} of held-out items")
