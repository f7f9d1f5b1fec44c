"""Learns a binding motif from synthetic peaks, and scores a variant that breaks it."""

import numpy as np

from structk import SVC
from structk.explain import top_features
from structk.explain.variants import variant_effects
from structk.kernels import GappedKmer

MOTIF = "TGCTGAGTCAT"
rng = np.random.default_rng(0)
background = ["".join(rng.choice(list("ACGT"), 100)) for _ in range(600)]
places = rng.integers(0, 90, 300)
peaks = [x[:at] + MOTIF + x[at + 11 :] for x, at in zip(background[300:], places, strict=True)]

model = SVC(kernel=GappedKmer()).fit(peaks[1:] + background[:300], [1] * 299 + [0] * 300)
print("top words, on either strand:", *(word for word, _ in top_features(model, n=3)))

broken = peaks[0].replace(MOTIF, "TGCTGCGTCAT")
for method in "score", "deltasvm":
    (effect,) = variant_effects(model, peaks[:1], [broken], method=method)
    print(f"effect of A>C in the motif, by {method}: {effect:.2f}")
