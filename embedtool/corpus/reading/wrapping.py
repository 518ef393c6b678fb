"""Hard-wrapped text: telling it, joining its lines, and mending the words that their ends cut."""

import re
from itertools import pairwise

from embedtool.io.spelling import plain

_LOOKED_AT, _WIDEST = 500, 132  # lines, and characters in one
_FULL = 2 / 3  # of the width. The lines of a proportional font differ that much
_SENTENCES = re.compile(r"""[^\W\d][.!?]["'”’)]* +([^\W\d])""")
_LINE_BREAKS = re.compile(r"\n\s*")
_HYPHEN = "-\N{HYPHEN}\N{SOFT HYPHEN}"
_CUT = re.compile(rf"\b(\w++)([{_HYPHEN}])[ \t]*+\n[ \t]*+(\w+)")
_WORD = re.compile(r"\w+(?:-\w+)*")
_HYPHENATED = ("half", "ill", "non", "self", "well")  # these seldom join the next word
_CONJUNCTIONS = ("and", "or", "und", "oder")  # as in `pre- and post-war`


def is_wrapped(text: str) -> bool:
    """Its lines mostly stop within a sentence, and just where the next word would not have fitted."""
    lines = [line.strip() for line in text.split("\n", _LOOKED_AT)[:_LOOKED_AT]]
    lengths = sorted(filter(None, map(len, lines)))
    if len(lengths) < 3 or (width := lengths[len(lengths) * 9 // 10]) > _WIDEST:
        return False
    stops = [(line, after) for line, after in pairwise(lines) if line and after and line[-1] not in ".!?:"]
    full = [after for line, after in stops if len(line) + len(after.split()[0]) >= _FULL * width]
    return (
        len(full) >= 0.7 * len(stops)
        and sum(after[0].islower() for after in full) >= 0.3 * len(lengths)
        and any(first.isupper() for line in lines for first in _SENTENCES.findall(line))
    )


def unwrapped(text: str) -> str:
    """With LF only where there was a blank line."""
    if _CUT.search(text):
        words = set(_WORD.findall(plain(_CUT.sub(" ", text).lower())))
        text = _CUT.sub(lambda cut: _mended(cut[1], cut[2], cut[3], words), text)
    return _LINE_BREAKS.sub(lambda breaks: "\n" if breaks[0].count("\n") > 1 else " ", text)


def _mended(start: str, hyphen: str, end: str, words: set[str]) -> str:
    """As the text spells it elsewhere. Failing that, the hyphen stays only between two words."""
    first, second = plain(start.lower()), plain(end.lower())
    if f"{first}-{second}" in words:
        return f"{start}-{end}"
    if first + second in words or hyphen == "\N{SOFT HYPHEN}":
        return start + end
    if second in _CONJUNCTIONS:
        return f"{start}- {end}"
    is_one_word = (start + end).isalpha() and (end.islower() or (start + end).isupper())
    are_two = first in _HYPHENATED or (first in words and second in words)
    return start + end if is_one_word and not are_two else f"{start}-{end}"
