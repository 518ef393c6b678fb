"""The SemGCN stage."""

import os
from itertools import chain
from pathlib import Path

from embedtool.compute.arrays import as_json
from embedtool.compute.resources import check_memory, give_back_memory
from embedtool.corpus.core import Corpus
from embedtool.corpus.phrases.terms import joinable, read_terms
from embedtool.errors import quoted
from embedtool.eval.store import Store
from embedtool.eval.suites import suite_files
from embedtool.graphs.lexicons.ontology import read_ontology
from embedtool.graphs.lexicons.reader import Lexicon, read_lexicon
from embedtool.graphs.semgcn import sources
from embedtool.graphs.semgcn.composed import with_composed, without_composed
from embedtool.graphs.semgcn.graph import EmptyGraphError, WordGraph
from embedtool.graphs.semgcn.growth import earlier_training
from embedtool.graphs.semgcn.trainer import fit_semgcn
from embedtool.graphs.synonyms.mining import sure_pairs
from embedtool.graphs.synonyms.words import Words
from embedtool.io.files import find_files
from embedtool.io.progress import log
from embedtool.runs.moved import most_moved
from embedtool.runs.stage import Job, Result, Stage
from embedtool.settings.stages import RELATIONS, SemGCNSettings
from embedtool.vectors import Vectors

_COPIES = 5  # of the layer's weights: their own, their gradients and Adam's
# A run that grows starts afresh if one of these has changed.
_OF_THE_TRAINING = ["method", "loss", "anchor", "epochs", "learning_rate", "relations", "sense_weights"]
_OF_THE_TRAINING += ["gates", "shared_weights", "self_loop"]


def train(corpus: Corpus | None, start: Vectors, settings: SemGCNSettings, job: Job) -> Result:
    _check_size(settings, start.dim)
    held_out = _held_out_pairs(settings)
    frozen = _frozen_terms(settings)
    lang = sources.language_in(start, settings)
    is_mined = corpus and settings.own_synonyms and "synonym" in settings.relations
    own, tested = sure_pairs(Words(start, lang), corpus) if corpus and is_mined else ([], [])
    give_back_memory()
    wordnet, lexicons = sources.chosen_wordnet(settings, lang, bool(own)), _lexicons(settings)
    graph = WordGraph(with_composed(start, chain(own, *(each.pairs for each in lexicons))), lang, len(start))
    sources.add_lexicons(graph, lexicons, settings)
    if found := own and graph.add_pairs("synonym", own, ()):
        log.info(f"The text itself gives {found:,} pairs of abbreviations and spellings.")
    ontologies = sources.add_ontologies(graph, lang, settings)
    if wordnet:
        graph.add_wordnet(wordnet, sources.used_relations(settings))
    if unknown := graph.freeze(frozen):
        log.warning(f"--freeze: {len(unknown):,} terms have no vector, such as {quoted(unknown[0])}.")
    facts = {"lang": lang, "ontologies": ontologies, "held_out_edges": graph.hold_out(held_out)}
    graph.hold_out(tested)
    if not (sizes := {name: size for name, size in graph.sizes().items() if size}):
        kind = "synonyms" if settings.method == "retrofit" else "related"
        raise EmptyGraphError(
            f"No two words of the vectors are {kind} in the graph, so there is nothing to refine with. "
            "Check --relations, or give --ontology or --lexicon."
        )
    log.info(f"Edges: {', '.join(f'{size:,} {name}' for name, size in sizes.items())}.")
    training, last = (
        as_json([getattr(settings, name) for name in _OF_THE_TRAINING]),
        job.growth and job.growth.last,
    )
    goes_on = (
        last and settings.method == "semgcn" and bytes(last.state.get("training", b"")) == bytes(training)
    )
    earlier = earlier_training(last, start, graph) if last and goes_on else None
    vectors, record = fit_semgcn(graph, settings, job.checkpoint, earlier)
    vectors = without_composed(vectors, start)
    vectors.state |= {"abbreviations": as_json(tested), "training": training}
    moved = most_moved(start, vectors)
    log.info(f"The frequent words that moved most: {', '.join(quoted(each['word']) for each in moved[:8])}.")
    return vectors.spelt_by(start.tokenizer, start.subwords), record | facts | {"moved": moved}


def _lexicons(settings: SemGCNSettings) -> list[Lexicon]:
    return [read_lexicon(Path(path), settings.encoding, name) for name, path in settings.lexicon_files]


def graph_terms(settings: SemGCNSettings, lang: str) -> list[str]:
    """Those of several words, which need keys of their own to take part."""
    tables = (read_ontology(Path(path), settings.lang or lang).table for path in settings.ontology)
    paired = (term for lexicon in _lexicons(settings) for pair in lexicon.pairs for term in pair)
    return joinable([*(lemma for table in tables for lemma in table.lemmas), *dict.fromkeys(paired)])


def _check_size(settings: SemGCNSettings, dim: int) -> None:
    types = 0 if settings.method == "retrofit" else 1 if settings.shared_weights else len(RELATIONS) + 1
    check_memory(
        4 * _COPIES * types * dim**2, f"SemGCN's weights of {dim} dimensions", "Use fewer dimensions."
    )


def _check(settings: SemGCNSettings, dim: int) -> None:
    _check_size(settings, dim)
    _frozen_terms(settings)
    _held_out_pairs(settings)


def _files(settings: SemGCNSettings) -> list[Path]:
    """The user's files that the graph is made from."""
    files = [*_own_files(settings), *suite_files(settings.hold_out)]
    if settings.wordnet is None or settings.wordnet == "none":
        return files
    from embedtool.graphs.lexicons.wordnet_reader import database_folder

    return files + find_files(database_folder(Path(settings.wordnet)))


def _held_out_pairs(settings: SemGCNSettings) -> list[tuple[str, str]]:
    if not settings.hold_out:
        return []
    benchmarks = Store(settings.data_dir).load_every(
        settings.hold_out, settings.encoding, settings.score_column
    )
    return [pair for benchmark in benchmarks for pairs in benchmark.item_pairs() for pair in pairs]


def _own_files(settings: SemGCNSettings) -> list[Path]:
    named = [*(path for _, path in settings.lexicon_files), *settings.ontology]
    return [Path(path) for path in (*named, *filter(_is_file_name, settings.freeze))]


def _is_file_name(entry: str) -> bool:
    return entry.lower().endswith((".txt", ".csv", ".tsv")) or os.path.isfile(entry)  # noqa: PTH113


def _frozen_terms(settings: SemGCNSettings) -> list[str]:
    lists = (
        read_terms(Path(each), settings.encoding) if _is_file_name(each) else [each]
        for each in settings.freeze
    )
    return [term for terms in lists for term in terms]


STAGE = Stage("semgcn", train, reads="documents", files=_files, check=_check)
