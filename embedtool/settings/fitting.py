"""Defaults that follow the corpus's size. A small one needs more passes, and can spare fewer of its words."""

from dataclasses import replace
from math import log
from typing import Any

from embedtool.settings.options import SomeSettings, flag, left_open, with_defaults
from embedtool.settings.stages import SynGCNSettings, Word2VecSettings

_LARGE = 16_000_000  # tokens, from which on the values no longer change
_SMALL, _SMALL_LESSON = 2_000_000, 25_000
_MOST_EPOCHS = 20  # more overfit


def _sample(least: float, tokens: int) -> float:
    return float(f"{least * max(_LARGE / tokens, 1) ** 0.5:.0e}")


def size_for_lesson(tokens: int, whole: int) -> int:
    """A part of a corpus is sampled as the whole is, unless so small that its new words would suffer."""
    return max(min(whole, max(tokens, tokens**2 // _SMALL_LESSON)), 1)


def _fitted(settings: SomeSettings, **values: Any) -> SomeSettings:
    return replace(settings, **{name: values[name] for name in left_open(settings) if name in values})


def fitted_word2vec(settings: Word2VecSettings, tokens: int, has_start: bool) -> Word2VecSettings:
    """More passes would undo a start, and take too long with the full softmax. N-grams need half as many."""
    wanted = min(5 * (_LARGE / tokens) ** 0.6, _MOST_EPOCHS) / (1 + settings.has_ngrams)
    epochs = 5 if has_start or settings.loss == "softmax" else max(round(wanted), 5)
    return _fitted(settings, epochs=epochs, sample=_sample(1e-4, tokens))


def with_subword_rate(settings: Word2VecSettings) -> Word2VecSettings:
    """fastText's default."""
    return with_defaults(settings, learning_rate=0.05) if settings.has_ngrams else settings


def fitted_syngcn(settings: SynGCNSettings, tokens: int, has_start: bool) -> SynGCNSettings:
    """From word2vec's start, two passes at these rates score nearly as well as five at the usual ones."""
    if not has_start or settings.random_start:
        return settings
    rates = {"learning_rate": 0.25, "layer_learning_rate": 8e-3}
    return _fitted(settings, epochs=2, sample=_sample(2e-5, tokens), **rates)


def passage_share(tokens: int) -> float:
    """How much a word that is not rare still needs its passages, from 0 to 1."""
    return min(log(max(_LARGE / tokens, 1), _LARGE / _SMALL), 1)


def word_share(tokens: int | None) -> float:
    """Of word vectors in a text's vector, beside 1 for its own rows. Those with no counts are general."""
    return 1 if tokens is None else min(tokens / _LARGE, 1)


def choices(asked: SomeSettings, fitted: SomeSettings) -> str:
    """A sentence on what was chosen. It is empty if all was given, or the settings were not fitted."""
    names = [name for name in ("epochs", "sample") if name in left_open(asked)]
    chosen = " and ".join(f"{flag(name)} {getattr(fitted, name):g}" for name in names)
    return f" Chose {chosen} for that size." if names and fitted is not asked else ""
