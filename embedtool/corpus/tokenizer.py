"""Splitting raw text into words, as English dependency parsers do for ordinary words."""

from collections.abc import Callable

import regex

from embedtool.io.spelling import composed, plain

_CLITIC = r"(?:n['’]t|['’](?:s|m|d|re|ve|ll))(?!\w)"
_TOKEN = regex.compile(
    rf"""
    (?:\p{{L}}\.){{2,}}(?!\w)                   # U.S.  e.g.
    | (?<=\w){_CLITIC}                          # n't  's
    | can(?=not(?!\w))
    | [\p{{L}}\p{{N}}_]
      (?: (?!{_CLITIC})
          (?: \w
            | (?<=\d)[.,:](?=\d)                # 3.14  1,000  12:30
            | (?<=\p{{L}})['’&](?=\p{{L}})      # o'clock  AT&T
          )
      )*
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_ANY_TOKEN = regex.compile(_TOKEN.pattern + r"| \.{2,} | (?=\S)\X", _TOKEN.flags)


def token_offsets(text: str) -> list[tuple[int, int]]:
    """Where each word, number and sign of `text` starts and ends."""
    return [match.span() for match in _ANY_TOKEN.finditer(text)]


def all_tokens(text: str) -> list[str]:
    """The words, numbers and signs of `text`, as they are spelt there."""
    tokens: list[str] = _ANY_TOKEN.findall(text)
    return tokens


def tokenize(text: str) -> list[str]:
    """The words and numbers of `text`, in their plain spelling, without punctuation."""
    words: list[str] = _TOKEN.findall(plain(text.replace("\N{SOFT HYPHEN}", "")))
    return words


def word_splitter(tokenized: bool, keep_case: bool) -> Callable[[str], list[str]]:
    split: Callable[[str], list[str]] = (lambda text: composed(text).split()) if tokenized else tokenize
    return split if keep_case else lambda text: split(text.lower())
