"""Gathering what a synonyms file is made from."""

from collections.abc import Iterator
from pathlib import Path

from embedtool.corpus.languages import same_language
from embedtool.exports.synonyms import write_synonyms
from embedtool.graphs.lexicons.ontology import read_ontology
from embedtool.graphs.lexicons.opposites import Opposites
from embedtool.graphs.lexicons.reader import read_lexicon
from embedtool.graphs.semgcn.sources import language_in
from embedtool.graphs.synonyms.given import lexicon_rules, ontology_rules
from embedtool.graphs.synonyms.mining import all_rules
from embedtool.graphs.synonyms.words import Rule, Words
from embedtool.pipeline.sources import Source, current_stages, stage_in
from embedtool.runs.documents import written_text
from embedtool.runs.folder import Run
from embedtool.runs.located import located_settings
from embedtool.settings.stages import SemGCNSettings
from embedtool.vectors import Vectors


def export_synonyms(
    found: Vectors, source: Source, run: Run | None, path: Path, most: int, least: float
) -> None:
    """Only a stage or a run folder has a text and lexicons.

    SemGCN has moved WordNet's synonyms together whatever the text says, so its start confirms them instead.
    """
    opposed = [
        (found.words[a], found.words[b]) for a, b in zip(*found.state.get("antonyms", ()), strict=True)
    ]
    if not (stage := stage_in(source)):
        run = Run(source) if not isinstance(source, Vectors) and Path(source).is_dir() else None
        stage = current_stages(run)[-1] if run else None
    settings = SemGCNSettings()
    if run and "semgcn" in run.stages():
        made = located_settings(run, record := run.record("semgcn"))
        settings = SemGCNSettings(
            **{name: made[name] for name in ("lexicon", "ontology", "lang", "encoding") if name in made}
        )
        if stage == "semgcn" and (start := (record.get("start") or {}).get("stage")):
            found = run.vectors(start)
    words = Words(found, language_in(found, settings))
    documents = (written_text(run) or run.corpus("documents")) if run else None
    rules = all_rules(
        words, documents, _given(settings, words), most, least, Opposites(words.wordnet, opposed)
    )
    is_english = same_language(words.lang or "", "en")
    write_synonyms(
        ((rule.terms, rule.kind, rule.evidence, rule.is_one_way) for rule in rules), path, is_english
    )


def _given(settings: SemGCNSettings, words: Words) -> Iterator[Rule]:
    for relation, name in settings.lexicon_files:
        if relation == "synonym":
            yield from lexicon_rules(read_lexicon(Path(name), settings.encoding).pairs, Path(name).name)
    for name in settings.ontology:
        if not (ontology := read_ontology(Path(name), words.lang)).is_wordnet:
            yield from ontology_rules(ontology.table, words, Path(name).name)
