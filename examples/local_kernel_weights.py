"""Let kernel weights vary with the item, where two regions of the data follow different rules."""

import numpy as np

from structk import LocalizedMKLClassifier, MKLClassifier
from structk.kernels import RBF, Field, Linear

rows = np.random.default_rng(0).normal(size=(1000, 4))
X = [{"side": row[0], "line": row[1], "ring": row[2:]} for row in rows]
y = [x["line"] > 0 if x["side"] < 0 else x["ring"] @ x["ring"] > 1.4 for x in X]
kernels = [Field("line", Linear()), Field("ring", RBF(0.5))]

everywhere = MKLClassifier(kernels).fit(X[:400], y[:400])
gated = LocalizedMKLClassifier(kernels, gate=Field("side", Linear())).fit(X[:400], y[:400])
print(f"one set of weights: {everywhere.score(X[400:], y[400:]):.1%} right")
print(f"gated weights: {gated.score(X[400:], y[400:]):.1%} right")
for side in (-1, 0, 1):
    line, ring = gated.local_weights([X[0] | {"side": side}])[0]
    print(f"  at side {side:2}: line {line:.2f}, ring {ring:.2f}")
