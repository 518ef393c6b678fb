"""Text vectors for scikit-learn."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from embedtool.compute.arrays import Array
from embedtool.errors import EmbedtoolError
from embedtool.pipeline.stages import RunLike, Source, as_run, load
from embedtool.settings.stages import VectorFileSettings


class TextEmbedder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """`Vectors.embed` as a transformer. Fitting only opens the vectors, by default the run's last stage."""

    def __init__(self, vectors: Source | None = None, *, run: RunLike | None = None) -> None:
        self.vectors, self.run = vectors, run

    def fit(self, X: object = None, y: object = None) -> Self:
        self.vectors_ = load(self.vectors, as_run(self.run), VectorFileSettings()).vectors
        return self

    def transform(self, X: Iterable[str]) -> Array:
        if getattr(X, "ndim", 1) != 1:  # a data frame would give the names of its columns
            raise EmbedtoolError("TextEmbedder takes one column of texts. Name it as 'text', not ['text'].")
        return (self if hasattr(self, "vectors_") else self.fit()).vectors_.embed(X)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        return np.array([f"textembedder{column}" for column in range(self.vectors_.dim)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
