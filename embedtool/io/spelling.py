"""Spellings that differ only in how a keyboard or an editor wrote them."""

import unicodedata


def plain(text: str) -> str:
    """With composed accents and straight apostrophes."""
    return unicodedata.normalize("NFC", text).replace("’", "'")


def folded(text: str) -> str:
    """The form in which words are matched regardless of case."""
    return text.lower() if text.isascii() else plain(text.casefold())
