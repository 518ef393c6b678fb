"""Choosing what the graph is made from, by the vectors' language, and filling it."""

from pathlib import Path
from typing import Any

from embedtool.corpus.languages import language_of, same_language
from embedtool.graphs.lexicons.ontology import read_ontology
from embedtool.graphs.lexicons.reader import Lexicon
from embedtool.graphs.lexicons.wordnet import WordNet
from embedtool.graphs.semgcn.graph import EmptyGraphError, WordGraph
from embedtool.io.progress import log
from embedtool.settings.stages import SemGCNSettings
from embedtool.vectors import Vectors

_JUDGED_WORDS, _FEWEST_TO_JUDGE, _LEAST_ENGLISH = 1000, 100, 0.45


def language_in(vectors: Vectors, settings: SemGCNSettings) -> str | None:
    """None for one that is unknown, but plainly not English. A run records English unless it is told."""
    tokenizer = vectors.tokenizer
    if settings.lang:
        return settings.lang
    if tokenizer and not same_language(tokenizer.lang, "en"):
        return tokenizer.lang
    words = [word.lower() for word in vectors.words[: 2 * _JUDGED_WORDS] if word.isalpha()]
    words = [word for word in words if len(word) > 3 or not word.isascii()][:_JUDGED_WORDS]
    if len(words) < _FEWEST_TO_JUDGE:
        return "en"
    wordnet, function_words = WordNet.bundled(), set(language_of("en").others.split())
    known = sum(word in function_words or any(wordnet.readings(word)) for word in words)
    return "en" if known >= _LEAST_ENGLISH * len(words) else None


def chosen_wordnet(settings: SemGCNSettings, lang: str | None, has_pairs: bool = False) -> WordNet | None:
    if settings.wordnet == "none":
        return None
    if settings.wordnet:
        from embedtool.graphs.lexicons.wordnet_reader import read_wordnet

        return read_wordnet(Path(settings.wordnet))
    if lang and same_language(lang, "en"):
        return WordNet.bundled()
    problem = (
        f"the vocabulary is {f'in {lang}' if lang else 'not English'}, and the bundled WordNet is English"
    )
    if not (settings.ontology or settings.lexicon or has_pairs):
        raise EmptyGraphError(
            f"There is nothing to refine with: {problem}. Give a wordnet of that language with "
            "--ontology FILE, or pairs with --lexicon RELATION=FILE. "
            "To use the English one all the same, give --lang en."
        )
    log.info(f"Leaving WordNet out: {problem}.")
    return None


def used_relations(settings: SemGCNSettings) -> list[str]:
    return [name for name in settings.relations if settings.method != "retrofit" or name == "synonym"]


def add_lexicons(graph: WordGraph, lexicons: list[Lexicon], settings: SemGCNSettings) -> None:
    for (relation, path), (pairs, layout) in zip(settings.lexicon_files, lexicons, strict=True):
        if settings.method == "retrofit" and relation != "synonym":
            log.warning(f"Retrofitting uses only synonyms, so {path} is ignored.")
        elif found := graph.add_pairs(relation, pairs, used_relations(settings)):
            log.info(
                f"Read {path} as {layout}: both words have a vector in {found:,} of {len(pairs):,} pairs."
            )
        else:
            log.warning(
                f"{path}, read as {layout}: none of its {len(pairs):,} pairs has both words' vectors."
            )


def add_ontologies(graph: WordGraph, lang: str | None, settings: SemGCNSettings) -> list[dict[str, Any]]:
    """Gives how much of each found vectors."""
    ontologies, facts = {path: read_ontology(Path(path), lang) for path in settings.ontology}, []
    has_phrases = any("_" in word[1:-1] for word in graph.vectors.words)
    for path, ontology in sorted(ontologies.items(), key=lambda each: each[1].is_wordnet):
        found, edges = graph.add_wordnet(ontology.table, used_relations(settings), not ontology.is_wordnet)
        terms, format = len(ontology.table.lemmas), ontology.format
        advice = f" For its terms of several words, use `build`, or `word2vec --terms {path}`."
        (log.info if edges else log.warning)(
            f"Read {path} as {format}: {found:,} of its {terms:,} terms have a vector, "
            f"and {edges:,} edges join them.{advice * (not has_phrases)}"
        )
        facts.append({"path": path, "format": format, "terms": terms, "terms_found": found, "edges": edges})
    return facts
