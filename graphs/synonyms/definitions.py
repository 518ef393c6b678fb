"""Abbreviations that the text defines, as in `heart rate (HR)`, after Schwartz and Hearst (2003).

Unlike theirs, each content word of a long form must begin with a letter of the abbreviation.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher

import regex

from embedtool.graphs.synonyms.words import Rule, Words
from embedtool.io.spelling import folded
from embedtool.settings.stages import SYNONYM_COSINE

DEFINED = "defined abbreviation"
_BRACKETS = re.compile(r"\((?<= \() ?([^()\n,;:]{2,80}?) ?[),;]")  # a rare first sign is found quickly
_SHORT = regex.compile(r"""["“`]?(?=\S*\p{Lu}\S*\p{Lu})(\p{L}[\p{L}\d-]{0,8}[\p{L}\d])["”`]?""")
_PHRASE = regex.compile(r"""(?r)((?:[\p{L}\p{N}'’-]+ ){0,9}[\p{L}\p{N}'’-]+)["”`*]?\Z""")
_WORD = re.compile(r"[^\W_]+(?:'s\b|'(?=\w))?")
_BEFORE = 130  # characters in which a long form is looked for
_ONE_MEANING, _MAIN_MEANING = 0.85, 0.6  # of the definitions, to expand both ways and to the abbreviation
_SAME_MEANING = 0.8  # of their letters, which two wordings of one meaning share
_IN_CAPITALS = 0.8  # of a word's occurrences. With fewer, it is also an everyday word
_USES_A_DEFINITION, _LEAST_COSINE = 20, 0.3  # with more uses, the vectors must bear out its meaning
_WORDINGS = 3


def abbreviates(letters: str, words: Sequence[str], function_words: Container[str]) -> bool:
    """Whether the letters occur in order, with the first of each word. A function word may give none."""
    reached = {0}
    for word in words:
        after = set(reached) if word in function_words else set()
        for start in reached:
            rest, at = iter(word[1:]), start + 1
            if letters[start:at] == word[0]:
                after.add(at)
                while at < len(letters) and letters[at] in rest:
                    after.add(at := at + 1)
        reached = after
    return len(letters) in reached


def find_definitions(texts: Iterable[str], function_words: Container[str]) -> Iterator[tuple[str, str]]:
    """Each abbreviation as it is written, less a plural's `s`, and its long form."""
    for text in texts:
        for match in _BRACKETS.finditer(text):
            end, inside = match.start() - 1, match[1]
            before, is_inverted = text[max(end - _BEFORE, 0) : end], " " in inside
            word = before[before.rfind(" ") + 1 :].rpartition("\n")[2] if is_inverted else inside
            if word[1:] == word[1:].lower():  # most, without the patterns
                continue
            if not (
                (short := _SHORT.fullmatch(word))
                and (phrase := _PHRASE.search(inside if is_inverted else before))
            ):
                continue
            written, words = short[1].removesuffix("s"), _WORD.findall(folded(phrase[1]))
            letters = folded(written).replace("-", "")
            fitting = [
                long
                for long in ([words] if is_inverted else (words[-size:] for size in range(1, len(words) + 1)))
                if long and long[0] not in function_words and long[-1] not in function_words
                if len("".join(long)) > len(letters) + 2 and letters not in long
                if abbreviates(letters, long, function_words)
            ]
            if fitting:  # `code of conduct`, though `conduct` has the letters of CoC too
                yield written, " ".join(min(fitting, key=lambda long: "".join(w[0] for w in long) != letters))


def defined_rules(texts: Iterable[str], capitals: Mapping[str, int], words: Words) -> Iterator[Rule]:
    """`capitals` has how often each word is written with two capitals or more."""
    found = defaultdict[str, Counter[str]](Counter)
    for short, long in find_definitions(texts, words.function_words):
        found[folded(short)][long] += 1
    for short, longs in found.items():
        meaning, uses = _main_meaning(longs, words), max(words.count(short), capitals.get(short, 0))
        share, long = meaning.total() / longs.total(), meaning.most_common(1)[0][0]
        is_everyday = words.is_everyday(short) or not words.wordnet
        if short in words.function_words or (is_everyday and capitals.get(short, 0) < _IN_CAPITALS * uses):
            continue
        cosine = words.cosine(short, long) if short in words.rows else None
        is_doubted = uses > _USES_A_DEFINITION * longs.total() or len(short) < 3
        least = _LEAST_COSINE if len(short) > 2 or longs.total() > 2 else SYNONYM_COSINE
        if share < _MAIN_MEANING or (is_doubted and (cosine or 0) < least):
            continue
        if (size := meaning.total()) < 2 and uses + capitals.get(f"{short}s", 0) < 3:
            continue
        wordings = {
            words.gist(each.split()): each
            for each, n in reversed(meaning.most_common(_WORDINGS))
            if n > max(size // 10, 1)
        }
        terms = (short, *dict.fromkeys([long, *reversed(wordings.values())]))
        evidence = (
            f"{size:,} of {longs.total():,} definitions"
            if share < 1
            else f"{size:,} definition{'s' * (size > 1)}"
        )
        is_one_way = share < _ONE_MEANING or words.is_everyday(short) or (len(short) < 3 and size < 3)
        yield Rule(terms, DEFINED, evidence, size * share, is_one_way)


def _main_meaning(longs: Counter[str], words: Words) -> Counter[str]:
    """The commonest long form, and those that are nearly it."""
    main = words.gist(longs.most_common(1)[0][0].split())
    return Counter(
        {
            long: count
            for long, count in longs.items()
            if SequenceMatcher(None, main, words.gist(long.split())).ratio() >= _SAME_MEANING
        }
    )
