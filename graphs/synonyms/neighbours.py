"""Pairs that the vectors propose, and for which spelling, the text or WordNet gives a reason.

Nothing is expanded to an abbreviation that is not defined, since a document's `int` may stand for much else.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.search import nearest_rows
from embedtool.graphs.synonyms.spellings import JOINED, is_clipping, is_misspelling
from embedtool.graphs.synonyms.words import NOUN, Rule, Words
from embedtool.io.spelling import folded

USED, MISSPELT, ALIAS, WORDNET = "abbreviation in use", "misspelling", "also known as", "WordNet synonym"
Phrases = Counter[tuple[str, ...]]
_NEAREST, _MUTUAL = 12, 3
_LONGEST_SHORT, _LEAST_USES = 10, 8  # letters of an abbreviation, and its occurrences
_RARER = 20  # times that a misspelling is rarer than its word, and the most that a long form is
_TERM, _CUE = r"((?:[\w-]+ ){0,2}[\w-]+)", r"also (?:known as|called|termed|referred to as)|a\.?k\.?a\.?"
_ALIAS = re.compile(rf"""\b{_TERM}(?:,| \(|, which is) ?(?:{_CUE}) (?:an? |the )?["“]?{_TERM}["”]?[,.)]""")


def _nearest(
    words: Words, asked: Sequence[str], among: Array, count: int
) -> Iterator[list[tuple[int, float]]]:
    if len(asked) and len(among):
        rows, cosines = nearest_rows(among, words.units[[words.rows[word] for word in asked]], count)
        yield from (
            list(zip(*found, strict=True)) for found in zip(rows.tolist(), cosines.tolist(), strict=True)
        )
    else:
        yield from ([] for _ in asked)


def word_rules(words: Words, chosen: list[str], least: float) -> Iterator[Rule]:
    """Clippings, misspellings and WordNet's synonyms, which all take a dictionary to tell."""
    chosen = [word for word in chosen if word.isalnum()] if words.wordnet else []
    found = _nearest(words, chosen, words.units[[words.rows[word] for word in chosen]], _NEAREST + 1)
    near = {
        word: {chosen[row]: cosine for row, cosine in own if cosine >= least and chosen[row] != word}
        for word, own in zip(chosen, found, strict=True)
    }
    as_prefix = defaultdict[str, float](float)  # `bio` and `socio` are short for nothing
    for word in words.rows:
        as_prefix[word.partition("-")[0]] += words.count(word) * ("-" in word)
    for word, others in near.items():
        known = [each for each in others if words.lemmas(each) and words.stem(each) != words.stem(word)]
        count, is_everyday = words.count(word), words.is_everyday(word)
        for other in known:
            evidence = f"cosine {others[other]:.2f}"
            if not is_everyday and count * _RARER < words.count(other) and is_misspelling(word, other):
                yield Rule((other, word), MISSPELT, evidence, count)
            is_mutual = other in list(others)[:_MUTUAL] and word in list(near[other])[:_MUTUAL]
            if is_mutual and word < other and _mean_the_same(words, word, other):
                yield Rule((word, other), WORDNET, evidence, others[other])
        longs = [
            each
            for each in known
            if _is_short_for(word, [each]) and (not is_everyday or _is_listed_clipping(words, word, each))
        ]
        if longs and _is_in_use(words, word) and as_prefix[word] < count:
            long = max(longs, key=words.count)
            yield Rule((long, word), USED, f"cosine {others[long]:.2f}", others[long], is_one_way=True)


def _is_listed_clipping(words: Words, short: str, long: str) -> bool:
    """`info` is a word too, but unlike `wrap` beside `wrapper` it has hardly any other sense."""
    [lemma, *others] = words.lemmas(short) or [short]
    is_narrow = not others and len(words.senses(lemma)) <= 2 and lemma not in words.lemmas(long)
    return is_narrow and words.share_a_sense(short, long)


def _is_in_use(words: Words, short: str) -> bool:
    return words.vectors.counts is None or words.count(short) >= _LEAST_USES


def _is_short_for(short: str, parts: Sequence[str]) -> bool:
    """A plural is short for a plural."""
    if short.endswith("s") and parts[-1].endswith("s") and len(short) > 3 and is_clipping(short[:-1], parts):
        short, parts = short[:-1], [*parts[:-1], parts[-1][:-1]]
    elif parts[-1].endswith(("ed", "ing", "ly", "s")) and not parts[-1].endswith(("ss", "us", "is")):
        return False
    return 3 <= len(short) <= min(len("".join(parts)) - 3, _LONGEST_SHORT) and is_clipping(short, parts)


def _mean_the_same(words: Words, first: str, second: str) -> bool:
    """Whether they are nouns that have the same first sense, and hardly any other."""
    one, other = words.senses(first), words.senses(second)
    shared = (synset for synset in one.keys() & other.keys() if one[synset] == other[synset] == (NOUN, 0))
    are_forms = not set(words.lemmas(first)).isdisjoint(words.lemmas(second))
    return len(one) + len(other) <= 4 and any(shared) and not are_forms


def phrase_rules(
    words: Words, chosen: list[str], phrases: Phrases, capitals: Mapping[str, int], least: float
) -> Iterator[Rule]:
    """Words that are a phrase written as one, or that are short for one."""
    known = [parts for parts in phrases if words.rows.keys() >= set(parts)]
    for parts in known:
        word, long = "".join(parts), " ".join(parts)
        if (
            word in words.rows
            and min(map(len, parts)) > 2
            and (cosine := words.cosine(word, long) or 0) >= least
        ):
            evidence = f"{phrases[parts]:,} uses apart, cosine {cosine:.2f}"
            yield Rule((word, long), JOINED, evidence, min(phrases[parts], words.count(word)))
    shorts = [
        word for word in chosen if word.isalpha() and len(word) <= _LONGEST_SHORT and _is_in_use(words, word)
    ]
    shorts = [word for word in shorts if not words.is_everyday(word)]
    units = np.array([words.unit(" ".join(parts)) for parts in known])
    for letter in {word[0] for word in shorts}:
        places = [place for place, parts in enumerate(known) if parts[0][0] == letter]
        asked = [word for word in shorts if word[0] == letter]
        for short, found in zip(asked, _nearest(words, asked, units[places], _NEAREST), strict=True):
            is_acronym = 2 * capitals.get(short, 0) > words.count(short)
            fitting = {
                parts: cosine
                for parts, cosine in ((known[places[row]], cosine) for row, cosine in found)
                if cosine >= least and not any(short in part for part in parts)
                if (is_acronym and short == "".join(part[0] for part in parts) and len(short) > 2)
                or (
                    len(short) > len(parts) + 1
                    and all(map(words.lemmas, parts))
                    and _is_short_for(short, parts)
                )
                if phrases[parts] >= max(_LEAST_USES, words.count(short) / _RARER)
            }
            if fitting:
                parts = max(fitting, key=phrases.__getitem__)
                evidence = f"{phrases[parts]:,} uses in full, cosine {fitting[parts]:.2f}"
                yield Rule((" ".join(parts), short), USED, evidence, fitting[parts], is_one_way=True)


def alias_rules(words: Words, texts: Iterable[str], phrases: Phrases, least: float) -> Iterator[Rule]:
    """The first term is the longest phrase that ends there, and the second has to be one too."""

    def is_term(parts: list[str]) -> bool:
        return tuple(parts) in phrases or (len(parts) == 1 and parts[0] in words.rows)

    for text in texts:
        for match in _ALIAS.finditer(text) if re.search(_CUE, text) else ():
            before, other = (folded(each).replace("-", " ").split() for each in match.groups())
            while len(before) > 1 and words.function_words.intersection(before):
                del before[0]
            terms, are_nested = (
                (" ".join(before), " ".join(other)),
                {*before, *other} in ({*before}, {*other}),
            )
            cosine = (words.cosine(*terms) or 0) if is_term(before) and is_term(other) else 0
            if cosine >= least and not are_nested:
                yield Rule(terms, ALIAS, f"cosine {cosine:.2f}", cosine)
