"""Judging the language of a text, before any work is spent on it."""

import re
from collections import Counter
from functools import cache
from typing import Any

from embedtool.corpus.languages import language_of, same_language
from embedtool.io.progress import log

_PLAINLY_ENGLISH = 0.2  # function words, as a share of a stretch. English prose has about 0.4
_SURE = 0.9  # the classifier's probability. Made-up words and identifiers stay below it
_KIN = 3  # languages as close as Bosnian, Croatian and Serbian share that probability
_LARGE_SHARE = 0.1
_NO_LANGUAGE = "zxx"


def judged_language(sample: list[str], declared: str | None, name: str) -> str | None:
    """The language that was `declared`, or else that of most of the stretches, or None if they are in none.

    A large share of any other is reported.
    """
    found = _languages(sample)
    counts = Counter(code for code, _ in found)
    if 2 * counts["en"] < len(found):
        del counts["en"]
    language = declared or (counts.most_common(1)[0][0] if found and 2 * len(found) >= len(sample) else None)
    for other, count in Counter(code for code, is_sure in found if is_sure).most_common():
        if count >= _LARGE_SHARE * len(sample) and not same_language(other, language or "en"):
            log.warning(
                f"About {count / len(sample):.0%} of {name} seems to be in {other}, but all of it is read as "
                f"{language or 'en'}. Give that part a run of its own, or check --lang."
            )
    return language


@cache
def _classifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _languages(sample: list[str]) -> list[tuple[str, bool]]:
    """For each stretch that is in one, the likeliest and whether it is sure. Plain English needs no model."""
    english, found, doubtful = language_of("en"), [], []
    function_words = english.function_words
    for stretch in sample:
        words = re.findall(r"\w+", stretch.lower())
        if "the" in words and sum(word in function_words for word in words) > _PLAINLY_ENGLISH * len(words):
            found.append(("en", True))
        elif 2 * sum(map(str.isalpha, words)) > len(words):
            doubtful.append(stretch)
    if doubtful and len(doubtful) >= _LARGE_SHARE * len(sample):
        for ranks in map(_classifier().rank, doubtful):
            (code, chance), kin = ranks[0], dict(ranks[:_KIN])
            if code != _NO_LANGUAGE and sum(kin.values()) - kin.get("en", 0) * (code != "en") > _SURE:
                found.append((code, chance > _SURE))
    return found
