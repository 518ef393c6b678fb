"""Text vectors for scikit-learn."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from embedtool.compute.arrays import Array
from embedtool.errors import EmbedtoolError
from embedtool.pipeline.sources import RunLike, Source, as_run, for_texts, load
from embedtool.settings.stages import VectorFileSettings


class TextEmbedder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """`Vectors.embed` as a transformer. Fitting opens the vectors, by default the run's text vectors.

    With "train" for them, it trains text vectors on the texts instead.
    """

    def __init__(self, vectors: Source | None = None, *, run: RunLike | None = None) -> None:
        self.vectors, self.run = vectors, run

    @property
    def _trains(self) -> bool:
        return isinstance(self.vectors, str) and self.vectors == "train"

    def fit(self, X: Iterable[str] | None = None, y: object = None) -> Self:
        if not self._trains:
            self.vectors_ = load(
                for_texts(self.vectors, as_run(self.run)), as_run(self.run), VectorFileSettings()
            )
            return self
        if X is None:
            raise EmbedtoolError('TextEmbedder("train") has no vectors until `fit` is given texts.')
        from embedtool.pipeline.texts.training import train_texts

        texts = (f"{text}\n" if isinstance(text, str) else text for text in _column(X))  # so none is a path
        self.vectors_ = train_texts(texts)
        return self

    def fit_transform(self, X: Iterable[str], y: object = None) -> Array:
        X = list(X) if isinstance(X, Iterator) else X
        return self.fit(X).transform(X)

    def transform(self, X: Iterable[str]) -> Array:
        return (self if hasattr(self, "vectors_") else self.fit()).vectors_.embed(_column(X))

    def get_feature_names_out(self, input_features: object = None) -> Array:
        return np.array([f"textembedder{column}" for column in range(self.vectors_.dim)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _column(texts: Iterable[str]) -> Iterable[str]:
    if getattr(texts, "ndim", 1) != 1:  # a data frame would give the names of its columns
        raise EmbedtoolError("TextEmbedder takes one column of texts. Name it as 'text', not ['text'].")
    return texts
