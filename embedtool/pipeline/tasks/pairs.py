"""Training a pair ranker, and ranking and scoring files."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from embedtool.annotations.clauses import JSON_SUFFIXES, clause_format, to_ecpe, to_json_lines
from embedtool.annotations.destination import Destination, Style
from embedtool.annotations.inputs import read_untagged
from embedtool.annotations.labelled import Labelled, read_labelled
from embedtool.annotations.labels import BIO
from embedtool.annotations.scoring import check_aligned
from embedtool.errors import EmbedtoolError
from embedtool.io.files import PathLike, Paths, find_files, format_suffix, write_text
from embedtool.io.guard import check_outputs
from embedtool.io.progress import log
from embedtool.pairs.data import read_pair_data, read_sentiment_words
from embedtool.pairs.scoring import link_scores, matched, pair_scores
from embedtool.pipeline.sources import RunLike, Source, as_run, current_stages, source_files
from embedtool.pipeline.tasks.models import check_model_output, idle_with, input_vectors, train_model
from embedtool.settings.options import warn_unused
from embedtool.settings.tasks import EXTRACTION, PairSettings, TagFileSettings

if TYPE_CHECKING:
    from embedtool.pairs.model import PairRanker


def train_pairs(
    train: Paths,
    settings: PairSettings | None = None,
    *,
    dev: Paths | None = None,
    vectors: Source | None = None,
    output: PathLike | None = None,
    run: RunLike | None = None,
) -> "PairRanker":
    """Learn emotion-cause pairs from ECPE files or JSON Lines, or argument links from labelled essays.

    `vectors` may also be "random", and defaults to the run's last stage. Without `dev`, a tenth of `train`
    is held out for early stopping.
    """
    from embedtool.pairs.training import fit_ranker

    settings, files = settings or PairSettings(), find_files(train) + (find_files(dev) if dev else [])
    check_model_output(output, files, source_files(vectors), settings.lexicon, run=run)
    data, held_out = read_pair_data(train, settings), read_pair_data(dev, settings) if dev else None
    source = current_stages(as_run(run))[-1] if vectors is None else vectors
    table = input_vectors(source, run, settings)
    warn_unused(settings, when=[*idle_with([table]), (data.essays, "on links", EXTRACTION)])
    fit = partial(fit_ranker, data, held_out, table, settings)
    return train_model(
        fit, settings, files, source, output, table, settings.lexicon and Path(settings.lexicon)
    )


def predict_pairs(
    model: "PairRanker | PathLike",
    input: Paths,
    settings: TagFileSettings | None = None,
    *,
    output: PathLike,
    lexicon: PathLike | None = None,
    top: int | None = None,
    threshold: float | None = None,
) -> dict[str, Any]:
    """Find the pairs of clauses, or link the components that essays already mark.

    `lexicon`, `top` and `threshold` replace the model's own. Returns what was written: its `output`,
    `format`, and numbers of `documents` and `pairs`.
    """
    from embedtool.neural.devices import torch_scope
    from embedtool.neural.storage import model_file
    from embedtool.pairs.model import PairRanker

    ranker = model if isinstance(model, PairRanker) else PairRanker.load(model)
    settings, path, files = settings or TagFileSettings(), Path(output), find_files(input)
    data = read_pair_data(input, settings)
    data.check_task(ranker.task, "the model")
    if data.essays:
        if (lexicon, top, threshold) != (None, None, None):
            raise EmbedtoolError("--lexicon, --top and --threshold do not apply to links. Leave them out.")
        tags = sorted({tag for essay in data.essays for tag in essay.tags})
        found = read_untagged(input, None, tags, settings)
        destination = Destination(found, path, None, [model_file(ranker)])
        with torch_scope(settings.seed, settings.threads):
            essays = ranker._linked(data.essays)
        destination.write(essays, Style(tags, True, "essay", None), settings)
        format, count = destination.format, sum(s.target is not None for e in essays for s in e.spans)
    else:
        check_outputs([path], files, model_file(ranker), lexicon)
        changes: dict[str, Any] = {k: v for k, v in (("top", top), ("threshold", threshold)) if v is not None}
        words = read_sentiment_words(None if lexicon is None else str(lexicon), settings.encoding)
        with torch_scope(settings.seed, settings.threads):
            documents = ranker._ranked(data.clauses, replace(ranker.settings, **changes), words)
        is_json = (
            format_suffix(path) in JSON_SUFFIXES or clause_format(files[0], settings.encoding) == "jsonl"
        )
        write_text(path, (to_json_lines if is_json else to_ecpe)(documents))
        format, count = "jsonl" if is_json else "ecpe", sum(len(each.pairs) for each in documents)
    log.info(f"Found {count:,} pairs in {len(data):,} documents, and wrote {format} to {path}.")
    return {"output": str(path), "format": format, "documents": len(data), "pairs": count}


def score_pairs(gold: Paths, predicted: Paths, settings: TagFileSettings | None = None) -> dict[str, Any]:
    """Pair, emotion and cause scores as fractions, or for essays those of links and of two simple rules."""
    settings = settings or TagFileSettings()
    truth = read_pair_data(gold, settings)
    if truth.essays:
        essays = read_labelled(predicted, settings, like=BIO)
        check_aligned(Labelled(truth.name, list(truth.essays), BIO), essays)
        return link_scores(truth.essays, essays.documents)
    found = read_pair_data(predicted, settings)
    found.check_task(truth.task, truth.name)
    return pair_scores(truth.clauses, matched(truth.clauses, found.clauses))
