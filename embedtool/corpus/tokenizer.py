"""Splitting raw text into words.

A part is a word, a number or a sign, as dependency parsers cut them. A compound, such as IL-6, mg/kg or C++,
is a run of parts that makes one token.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import regex

from embedtool.corpus.languages import language_of
from embedtool.io.spelling import HYPHENS, composed, plain
from embedtool.settings.stages import Word2VecSettings

_CLITIC = r"(?:n['’]t|['’](?:s|m|d|re|ve|ll))(?!\w)"
_PART = rf"""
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
"""
_HYPHEN = f"[-{HYPHENS}]"
_LINK = rf"""
    (?<!\d){_HYPHEN} | {_HYPHEN}(?!\d)          # but not a range: 10-20
    | (?<=\p{{L}}\d?) / (?=\p{{L}}\w{{,2}}\b)   # units are short, and alternatives mostly long: copies/ml
    | (?<=\b\p{{L}}{{1,4}}) / (?=\p{{L}}{{4}}\b)  # mg/week
"""
_TAIL = r"(?<=\p{L}\d*) (?:\+\+\d*|[+\#]) (?![\w+\#])"  # C++  C#  CD4+
_END = r"\x00"  # which lets many texts be split in one call
_PLAIN = r'\p{L}++ (?<!cannot) (?=[\ ,)"]|\Z)'  # most words, which the full rules find far more slowly
_SIGN = r"\.{2,} | \X"


def part_pattern(lang: str) -> str:
    """It is verbose, and ignores case."""
    elided = rf"(?:{words})['’](?=\S) |" if (words := language_of(lang).elided) else ""
    return f"(?>{elided} {_PART})"


@cache
def _pattern(lang: str, compounds: bool, signs: bool) -> regex.Pattern[str]:
    language, part = language_of(lang), part_pattern(lang)
    link = f"(?!{language.detached.replace('-', _HYPHEN)})(?:{_LINK})" if language.detached else _LINK
    token = f"{part} (?:(?:{link}){part})* (?:{_TAIL})?" if compounds else part
    rules = f"{token} | {_SIGN}" if signs else token
    return regex.compile(rf"{_END} | {_PLAIN} | (?=\S) (?:{rules})", regex.VERBOSE | regex.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Tokenizer:
    """The rules that a vocabulary was made by. Stages and models store them."""

    lang: str = "en"
    compounds: bool = True
    tokenized: bool = False
    keep_case: bool = False

    @classmethod
    def of(cls, settings: Word2VecSettings) -> Self:
        return cls(**{name: getattr(settings, name) for name in cls.__annotations__})

    def offsets(self, text: str) -> list[tuple[int, int]]:
        """Where each word, number and sign of raw text starts and ends."""
        return [match.span() for match in _pattern(self.lang, self.compounds, True).finditer(text)]

    def words(self, text: str) -> list[str]:
        """The words and numbers of `text` as a vocabulary spells them, without punctuation."""
        return self._split(text, signs=False)

    def tokens(self, text: str) -> list[str]:
        """The same with the punctuation."""
        return self._split(text, signs=True)

    def _split(self, text: str, signs: bool) -> list[str]:
        text = text if self.keep_case else text.lower()
        if self.tokenized:
            return composed(text).split()
        text = plain(text.replace("\N{SOFT HYPHEN}", ""))
        found: list[str] = _pattern(self.lang, self.compounds, signs).findall(text)
        return found


PARTS = Tokenizer(compounds=False)  # all that runs and models of format 1 know


def is_word(token: str) -> bool:
    """Or else it is a sign."""
    return token[0].isalnum() or token[0] == "_" or (token[0] == "'" and token[1:].isalpha())
