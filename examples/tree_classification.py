"""Classifies parse trees with each tree kernel: English questions, and Turkish sentences."""

from sklearn.model_selection import train_test_split

from structk import SVC, datasets
from structk.kernels import PartialTree, SmoothedPartialTree, SubsetTree, Subtree

# Tags of one word class match in part. For word vectors, pass embeddings="glove.txt" instead.
ALIKE = {("WP", "WDT"): 0.5, ("VB", "VBD"): 0.8, ("NOUN", "PRON"): 0.5}
KERNELS = [Subtree(), SubsetTree(), PartialTree(), SmoothedPartialTree(ALIKE)]

for name in ["questions", "turkish"]:
    data = datasets.load(name)
    X_train, X_test, y_train, y_test = train_test_split(
        data.X, data.y, stratify=data.y, random_state=0
    )
    print(f"{name}, such as {y_test[0]}: {X_test[0]}")
    for kernel in KERNELS:
        model = SVC(kernel=kernel, C=10, multiclass="ova").fit(X_train, y_train)
        print(f"  {type(kernel).__name__:20} {model.score(X_test, y_test):.1%} right")
