"""The SemGCN stage."""

import os
from pathlib import Path

from embedtool.corpus.phrases.terms import read_terms
from embedtool.errors import quoted
from embedtool.eval.store import Store
from embedtool.eval.suites import suite_files
from embedtool.graphs.lexicons.reader import read_lexicon
from embedtool.graphs.semgcn import sources
from embedtool.graphs.semgcn.composed import with_composed, without_composed
from embedtool.graphs.semgcn.graph import EmptyGraphError, WordGraph
from embedtool.graphs.semgcn.trainer import fit_semgcn
from embedtool.io.files import find_files, fingerprint
from embedtool.io.progress import log
from embedtool.pipeline import stages
from embedtool.pipeline.stages import RunLike, Source, as_run, load
from embedtool.runs.checkpoint import Checkpoint
from embedtool.runs.folder import Trained
from embedtool.runs.moved import most_moved
from embedtool.settings.options import warn_unused
from embedtool.settings.stages import SemGCNSettings
from embedtool.vectors import Vectors


def train_semgcn(
    vectors: Source | None = None, settings: SemGCNSettings | None = None, *, run: RunLike | None = None
) -> Vectors:
    """Refine `vectors`, by default the run's latest earlier stage, over WordNet, ontologies and lexicons."""
    settings, folder = settings or SemGCNSettings(), as_run(run)
    source = stages.current_stages(folder, before="semgcn")[-1] if vectors is None else vectors
    warn_unused(settings)
    held_out, frozen = _held_out_pairs(settings), frozen_terms(settings)
    with stages.scratch_folder(folder):
        start = load(source, folder, settings)
        lang = sources.language_in(start.vectors, settings)
        wordnet = sources.chosen_wordnet(settings, lang)
        lexicons = [
            read_lexicon(Path(path), settings.encoding, name) for name, path in settings.lexicon_files
        ]
        graph = WordGraph(with_composed(start.vectors, (pair for each in lexicons for pair in each.pairs)))
        sources.add_lexicons(graph, lexicons, settings)
        ontologies = sources.add_ontologies(graph, lang, settings)
        if wordnet:
            graph.add_wordnet(wordnet, sources.used_relations(settings))
        if unknown := graph.freeze(frozen):
            log.warning(f"--freeze: {len(unknown):,} terms have no vector, such as {quoted(unknown[0])}.")
        facts = {
            "lang": lang,
            "ontologies": ontologies,
            "held_out_edges": graph.hold_out(held_out),
            "inputs": [fingerprint(path) for path in _own_files(settings)],
            "start": stages.origin(source, folder),
        }
        sizes = {name: size for name, size in graph.sizes().items() if size}
        if not sizes:
            kind = "synonyms" if settings.method == "retrofit" else "related"
            raise EmptyGraphError(
                f"No two words of the vectors are {kind} in the graph, so there is nothing to refine with. "
                "Check --relations, or give --ontology or --lexicon."
            )
        log.info(f"Edges: {', '.join(f'{size:,} {name}' for name, size in sizes.items())}.")

        def train(checkpoint: Checkpoint) -> Trained:
            trained = without_composed(fit_semgcn(graph, settings, checkpoint), start.vectors)
            trained.record["moved"] = moved = most_moved(start.vectors, trained.vectors)
            words = ", ".join(quoted(each["word"]) for each in moved[:8])
            log.info(f"The frequent words that moved most: {words}.")
            return stages.refined_from(start, trained)

        return stages.train_stage(
            folder, "semgcn", train, settings, [graph.vectors, graph.pairs(), graph.frozen], **facts
        )


def graph_files(settings: SemGCNSettings) -> list[Path]:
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


def frozen_terms(settings: SemGCNSettings) -> list[str]:
    lists = (
        read_terms(Path(each), settings.encoding) if _is_file_name(each) else [each]
        for each in settings.freeze
    )
    return [term for terms in lists for term in terms]
