"""Recognises an unseen family of a synthetic protein superfamily.

Random folds put close relatives on both sides of the split, and so flatter the model.
"""

import numpy as np
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_score

from structk import SVC
from structk.kernels import Mismatch

LETTERS = list("ACDEFGHIKLMNPQRSTVWY")
rng = np.random.default_rng(0)


def mutate(protein: str, rate: float) -> str:
    return "".join(rng.choice(LETTERS) if rng.random() < rate else c for c in protein)


ancestor, X, y, groups = mutate("A" * 120, 1), [], [], []
for family in range(4):
    founder = mutate(ancestor, 0.65)
    X += [mutate(founder, 0.15) for _ in range(15)] + [mutate(founder, 1) for _ in range(45)]
    y += [1] * 15 + [0] * 45
    groups += [family] * 60

model = SVC(kernel=Mismatch(k=5, m=1, alphabet="protein"))
held_out = cross_val_score(model, X, y, groups=groups, cv=GroupKFold(4), scoring="roc_auc")
folds = StratifiedKFold(4, shuffle=True, random_state=0)
shuffled = cross_val_score(model, X, y, cv=folds, scoring="roc_auc")
print(f"AUROC on a held-out family {held_out.mean():.3f}; in random folds {shuffled.mean():.3f}")
