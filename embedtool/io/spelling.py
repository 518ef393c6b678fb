"""Spellings that differ only in how a keyboard or an editor wrote them."""

import re
import unicodedata
from collections.abc import Container, Iterable

HYPHENS = "\N{HYPHEN}\N{NON-BREAKING HYPHEN}\N{EN DASH}"
LOOKALIKES = {
    "’": "'",
    "\N{MICRO SIGN}": "\N{GREEK SMALL LETTER MU}",
    **dict.fromkeys(HYPHENS, "-"),
    **{ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄ"},
}
_GLUED = re.compile(r"_(?='\w)|(?<=\w')_")


def composed(text: str) -> str:
    """With composed accents, and without the second dot that lower-casing gives the Turkish İ."""
    return unicodedata.normalize("NFC", text).replace("i\N{COMBINING DOT ABOVE}", "i")


def plain(text: str) -> str:
    """With straight apostrophes, plain hyphens, one kind of μ and no ligatures too."""
    if not text.isascii():
        text = composed(text)
        for old, new in LOOKALIKES.items():  # `translate` takes far longer
            text = text.replace(old, new)
    return text


def typed_otherwise(text: str) -> list[str]:
    """`text`, and the common spellings that `plain` would make it of."""
    return list(dict.fromkeys([text, *(text.replace(new, old) for old, new in LOOKALIKES.items())]))


def folded(text: str) -> str:
    """The form in which words are matched regardless of case. `casefold` would make one of Maße and Masse."""
    return text.lower() if text.isascii() else plain(text.lower())


def key_in(known: Container[str], word: str) -> str | None:
    """`word` as it is known: itself, with its accents and apostrophes typed otherwise, or in lower case."""
    if word.isascii():
        return word if word in known else word.lower() if word.lower() in known else None
    for text in (word, word.lower()):
        for key in (text, composed(text), plain(text), unicodedata.normalize("NFD", text)):
            if key in known:
                return key
    return None


def key_of_phrase(words: Iterable[str]) -> str:
    """`heart_attack`, but `crohn's_disease`."""
    return _GLUED.sub("", "_".join(words))
