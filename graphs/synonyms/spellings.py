"""How one word may be another's spelling, or be short for a term."""

import re
from collections.abc import Iterator, Sequence

from embedtool.graphs.synonyms.words import Rule, Words

VARIANT, JOINED = "British and American spelling", "joined spelling"
_BRITISH = [
    (re.compile(british), american)
    for british, american in (
        (r"(?<=\w{3})our", "or"),
        (r"(?<=\w{3}[iy])s(?=(e[drs]?|ers|ing|able|ations?)$)", "z"),
        (r"(?<=\w[tb])re(?=s?$)", "er"),
        (r"[ao]e(?=[^s].{2})|oe(?=s\w{3})|ae(?=s\w{2})|(?<=[hn])oe(?=a)", "e"),
        (r"(?<=\w{3}[aei])ll(?=(ed|ing|[eo]rs?)$)", "l"),
        (r"(?<=fen|cen)c(?=es?$)", "s"),
        (r"(?<=alog)ue(?=s?$)", ""),
        (r"(?<=gram)me(?=s?$)", ""),
        (r"(?<=[gd]g)e(?=ments?$)", ""),
        (r"^sulph", "sulf"),
    )
]
_MAY_BE_BRITISH = re.compile("|".join(pattern.pattern for pattern, _ in _BRITISH))
_VOWELS = set("aeiouy")
_SHORTEST_MISSPELT = 7  # letters. A shorter word with one wrong is too often another word


def variant_rules(words: Words, least: float) -> Iterator[Rule]:
    """Those that the vocabulary alone shows. `filled` and `filed` are told apart by the dictionary."""
    for word in words.rows:
        if "-" in word and (other := word.replace("-", "")) in words.rows:
            is_whole = (other.isalpha() and min(map(len, word.split("-"))) > 1) or word.startswith("e-")
            if is_whole and (cosine := words.cosine(word, other) or 0) >= least:
                yield Rule((other, word.replace("-", " ")), JOINED, f"cosine {cosine:.2f}", words.count(word))
        elif words.wordnet and word.isalpha() and _MAY_BE_BRITISH.search(word):
            for other in {pattern.sub(american, word) for pattern, american in _BRITISH} - {word}:
                if other not in words.rows:
                    continue
                cosine, are_known = words.cosine(word, other) or 0, words.lemmas(word) and words.lemmas(other)
                if words.share_a_sense(word, other) if are_known else cosine >= least:
                    count = min(words.count(word), words.count(other))
                    yield Rule((other, word), VARIANT, f"cosine {cosine:.2f}", count)


def is_clipping(short: str, parts: Sequence[str]) -> bool:
    """Whether it has the start or the consonants of each part: `repo`, `ptr`, `stdlib`. Or `i18n`."""
    if not parts:
        return not short
    word, *rest = parts
    if not rest and short == f"{word[0]}{len(word) - 2}{word[-1]}":
        return True
    for size in range(1, len(short) + 1):
        piece, letters = short[:size], iter(word[1:])
        is_skeleton = size > 2 and piece[-1] == word.rstrip("aeiouy")[-1:] and _VOWELS.isdisjoint(piece[1:])
        is_skeleton = is_skeleton and all(each in letters for each in piece[1:])
        if size == len(short) == 1:  # any plural would end in a word's initial
            break
        if (
            piece[0] == word[0]
            and (word.startswith(piece) or is_skeleton)
            and is_clipping(short[size:], rest)
        ):
            return True
    return False


def is_misspelling(wrong: str, right: str) -> bool:
    """By a slip within it: two letters swapped, or a vowel or a doubled letter wrong, added or lost.

    Another consonant makes another word, as in `dysphagia` and `dysphasia`.
    """
    if (
        len(right) < _SHORTEST_MISSPELT
        or wrong[:2] != right[:2]
        or wrong[-2:] != right[-2:]
        or wrong == right
    ):
        return False
    short, long = sorted((wrong, right), key=len)
    at = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    if len(short) < len(long):
        return short[at:] == long[at + 1 :] and (long[at] in _VOWELS or long[at] == long[at - 1])
    is_swapped = short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
    return is_swapped or (short[at + 1 :] == long[at + 1 :] and {short[at], long[at]} <= _VOWELS)
