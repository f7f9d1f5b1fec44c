"""Why a model scores an item as it does."""

from structk.explain.scores import Attribution, attribute, top_features
from structk.explain.variants import variant_effects

__all__ = ["Attribution", "attribute", "top_features", "variant_effects"]
