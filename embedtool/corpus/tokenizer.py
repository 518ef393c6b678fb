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
    | (?=/) (?<=\p{{L}}\d?) / (?=\p{{L}}\w{{,2}}(?!\w))  # units are short, and alternatives long: copies/ml
    | (?=/) (?<=(?:\A|[^\w])\p{{L}}{{1,4}}) / (?=\p{{L}}{{4}}(?!\w))  # mg/week
"""
_TAIL = r"(?=[+\#]) (?<=\p{L}\d*) (?:\+\+\d*|[+\#]) (?![\w+\#])"  # C++  C#  CD4+
_END = r"\x00"  # which lets many texts be split in one call
_PLAIN = r'\p{L}++ (?<!cannot) (?=[\ \n,)"]|\Z)'  # most words, which the full rules find far more slowly
_SIGN = r"\.{2,} | \X"


def token_pattern(lang: str, compounds: bool, signs: bool) -> str:
    """It is verbose, and ignores case. The model2vec export gives it to Oniguruma too."""
    language = language_of(lang)
    elided = rf"(?:{language.elided})['’](?=\S) |" if language.elided else ""
    part = f"(?>{elided} {_PART})"
    link = f"(?!{language.detached.replace('-', _HYPHEN)})(?:{_LINK})" if language.detached else _LINK
    token = f"{part} (?:(?:{link}){part})* (?:{_TAIL})?" if compounds else part
    rules = f"{token} | {_SIGN}" if signs else token
    return rf"{_PLAIN} | (?=\S) (?:{rules})"


@cache
def _pattern(lang: str, compounds: bool, signs: bool) -> regex.Pattern[str]:
    return regex.compile(f"{_END} | {token_pattern(lang, compounds, signs)}", regex.VERBOSE | regex.I)


@cache
def _with_gaps(lang: str, compounds: bool) -> regex.Pattern[str]:
    words = f"{_END} | {token_pattern(lang, compounds, False)}"
    return regex.compile(rf"({words}) | [^\w\s{_END}]+", regex.VERBOSE | regex.I)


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

    @property
    def is_verbatim(self) -> bool:
        """Whether tokens are taken as they are, as those of lists are."""
        return self.tokenized and self.keep_case

    def offsets(self, text: str) -> list[tuple[int, int]]:
        """Where each word, number and sign of raw text starts and ends."""
        return [match.span() for match in _pattern(self.lang, self.compounds, True).finditer(text)]

    def as_written(self, text: str) -> list[str]:
        """The same stretches of raw text."""
        found: list[str] = _pattern(self.lang, self.compounds, True).findall(text)
        return found

    def words(self, text: str) -> list[str]:
        """The words and numbers of `text` as a vocabulary spells them, without punctuation."""
        return self._split(text, signs=False)

    def tokens(self, text: str) -> list[str]:
        """The same with the punctuation."""
        return self._split(text, signs=True)

    def words_and_gaps(self, text: str) -> list[str]:
        """The words, with an empty string for each run of signs."""
        if self.tokenized:
            return self.words(text)
        found: list[str] = _with_gaps(self.lang, self.compounds).findall(self.spelt(text))
        return found

    def spelt(self, text: str) -> str:
        """Raw text in the case and with the characters that its tokens have."""
        return plain((text if self.keep_case else text.lower()).replace("\N{SOFT HYPHEN}", ""))

    def _split(self, text: str, signs: bool) -> list[str]:
        if self.tokenized:
            return composed(text if self.keep_case else text.lower()).split()
        found: list[str] = _pattern(self.lang, self.compounds, signs).findall(self.spelt(text))
        return found


PARTS = Tokenizer(compounds=False)  # all that runs and models of format 1 know


def is_word(token: str) -> bool:
    """Or else it is a sign."""
    return token[0].isalnum() or token[0] == "_" or (token[0] == "'" and token[1:].isalpha())
