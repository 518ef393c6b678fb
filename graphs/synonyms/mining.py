"""All the rules of a corpus, the surest first."""

from collections import Counter
from collections.abc import Iterable
from zlib import crc32

from embedtool.corpus.core import Corpus
from embedtool.corpus.passages import sample_of, stretches_of
from embedtool.graphs.lexicons.opposites import Opposites
from embedtool.graphs.synonyms import neighbours
from embedtool.graphs.synonyms.definitions import DEFINED, defined_rules
from embedtool.graphs.synonyms.given import GIVEN
from embedtool.graphs.synonyms.spellings import JOINED, VARIANT, variant_rules
from embedtool.graphs.synonyms.usage import Usage, in_capitals
from embedtool.graphs.synonyms.words import Rule, Words
from embedtool.settings.stages import SYNONYM_COSINE

_KINDS = (
    GIVEN,
    VARIANT,
    DEFINED,
    JOINED,
    neighbours.MISSPELT,
    neighbours.USED,
    neighbours.ALIAS,
    neighbours.WORDNET,
)
Pair = tuple[str, str]
_FEWEST_TESTED, _MOST_TESTED = 20, 400
_SAMPLED = 60_000_000  # characters, for phrases and lists
_FEWEST_NEW, _NEW_SHARE = 2, 0.5  # passages that an expansion must add, and as a share of those it had
_LISTED = 0.02  # of the rarer word's uses. Two that are listed together more often are siblings


def sure_pairs(words: Words, documents: Corpus) -> tuple[list[Pair], list[Pair]]:
    """The pairs to train on, which are quick to find and seldom wrong, and some abbreviations to test on.

    Those are the ambiguous ones, and others by a hash, so that they mostly stay the same as the text grows.
    """
    defined = [
        rule
        for rule in defined_rules(stretches_of(documents), in_capitals(documents), words)
        if rule.terms[0] in words.rows and words.vectors.terms.find(rule.terms[1])
    ]
    defined.sort(key=lambda rule: (not rule.is_one_way, crc32(rule.terms[0].encode())))
    size = min(max(len(defined) // 3, _FEWEST_TESTED), _MOST_TESTED) * (
        2 * len(defined) >= 3 * _FEWEST_TESTED
    )
    rules = [*(rule for rule in defined[size:] if not rule.is_one_way), *variant_rules(words, SYNONYM_COSINE)]
    trained = [(rule.terms[0], term) for rule in rules for term in rule.terms[1:]]
    return trained, [(rule.terms[0], rule.terms[1]) for rule in defined[:size]]


def all_rules(
    words: Words,
    documents: Corpus | None,
    given: Iterable[Rule],
    most: int,
    least: float,
    are_opposed: Opposites,
) -> list[Rule]:
    """The `most` frequent words may be in pairs that rest on vectors, if their cosine is at `least` that."""
    chosen, lang = list(words.rows)[:most], words.lang or ""
    rules, guessed = list(variant_rules(words, least)), list(neighbours.word_rules(words, chosen, least))
    keyed = Counter(
        {tuple(word.split("_")): round(words.count(word)) for word in chosen if "_" in word[1:-1]}
    )
    phrases, capitals, listed, usage = keyed, Counter[str](), Counter[tuple[str, str]](), None
    defined = set[str]()
    if documents:
        usage, capitals = Usage(sample_of(documents, _SAMPLED, 0), lang), in_capitals(documents)
        phrases, listed = usage.phrases(), usage.coordinated()
        definitions = list(defined_rules(stretches_of(documents), capitals, words))
        defined = {rule.terms[0] for rule in definitions}
        rules += filter(None, (_as_far_as_useful(rule, usage) for rule in definitions))
        guessed += neighbours.alias_rules(words, stretches_of(documents), phrases, least)
    guessed += neighbours.phrase_rules(
        words, chosen, Counter({k: n for k, n in phrases.items() if all(k)}), capitals, least
    )
    for rule in guessed:
        one, other = sorted(rule.terms)
        are_siblings = usage and listed[one, other] > max(
            _LISTED * min(usage.count(one), usage.count(other)), 1
        )
        if not (are_siblings or (rule.kind == neighbours.USED and defined.intersection(rule.terms))):
            rules.append(rule)
    rules = [*given, *(rule for rule in rules if not are_opposed(*rule.terms[:2]))]
    return _distinct(sorted(rules, key=lambda rule: (_KINDS.index(rule.kind), -rule.strength, rule.terms)))


def _as_far_as_useful(rule: Rule, usage: Usage) -> Rule | None:
    """An expansion must find passages that its query misses. Or else it counts the same thing twice."""
    short, *longs = rule.terms
    brief, full = usage.passages_with([short, f"{short}s"]), usage.passages_with(longs)
    to_short, to_long = (
        len(a - b) >= max(_FEWEST_NEW, _NEW_SHARE * len(b)) for a, b in ((brief, full), (full, brief))
    )
    if to_short:
        return rule._replace(is_one_way=rule.is_one_way or not to_long)
    return (
        rule._replace(terms=(longs[0], short), is_one_way=True) if to_long and not rule.is_one_way else None
    )


def _distinct(rules: list[Rule]) -> list[Rule]:
    """Without those whose terms are all in an earlier one."""
    groups, kept = dict[str, list[set[str]]](), []
    for rule in rules:
        if not any(group.issuperset(rule.terms) for group in groups.get(rule.terms[0], ())):
            kept.append(rule)
            for term in rule.terms:
                groups.setdefault(term, []).append(set(rule.terms))
    return kept
