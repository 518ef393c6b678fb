"""Spellings that differ only in how a keyboard or an editor wrote them."""

import unicodedata
from collections.abc import Container


def composed(text: str) -> str:
    """With composed accents, and without the second dot that lower-casing gives the Turkish İ."""
    return unicodedata.normalize("NFC", text).replace("i\N{COMBINING DOT ABOVE}", "i")


def plain(text: str) -> str:
    """With straight apostrophes too."""
    return composed(text).replace("’", "'")


def folded(text: str) -> str:
    """The form in which words are matched regardless of case. `casefold` would make one of Maße and Masse."""
    return text.lower() if text.isascii() else plain(text.lower())


def key_in(known: Container[str], word: str) -> str | None:
    """`word` as it is known: itself, with its accents and apostrophes typed otherwise, or in lower case."""
    for text in (word, word.lower()):
        for key in (text, composed(text), plain(text), unicodedata.normalize("NFD", text)):
            if key in known:
                return key
    return None
