"""Why a model scores an item as it does."""

from structk.explain.scores import Attribution, attribute, top_features

__all__ = ["Attribution", "attribute", "top_features"]
