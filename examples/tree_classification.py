"""Classifies parse trees with the subset-tree kernel: English questions, then Turkish sentences."""

from sklearn.model_selection import train_test_split

from structk import SVC, datasets
from structk.kernels import SubsetTree

for name in ["questions", "turkish"]:
    data = datasets.load(name)
    X_train, X_test, y_train, y_test = train_test_split(
        data.X, data.y, stratify=data.y, random_state=0
    )
    model = SVC(kernel=SubsetTree(), C=10, multiclass="ova").fit(X_train, y_train)
    print(f"{name}: {model.score(X_test, y_test):.1%} of {len(X_test)} held-out trees are right")
    print(f"  {model.predict(X_test[:1])[0]} <- {X_test[0]}")
