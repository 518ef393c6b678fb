"""Training a tagger, and tagging and scoring files."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from embedtool.annotations.destination import Destination, Style
from embedtool.annotations.inputs import read_untagged
from embedtool.annotations.labelled import read_labelled
from embedtool.annotations.scoring import all_scores, check_aligned
from embedtool.errors import EmbedtoolError
from embedtool.io.files import PathLike, Paths, find_files
from embedtool.io.progress import log
from embedtool.pipeline.sources import RunLike, Source, as_run, current_stages, source_files
from embedtool.pipeline.tasks.models import check_model_output, idle_with, input_vectors, train_model
from embedtool.settings.options import warn_unused
from embedtool.settings.tasks import (
    INPUT_FORMATS,
    NO_VECTORS,
    OUTPUT_FORMATS,
    RANDOM,
    TagFileSettings,
    TaggerSettings,
)

if TYPE_CHECKING:
    from embedtool.pairs.model import PairRanker
    from embedtool.tagger.model import Tagger


def train_tagger(
    train: Paths,
    settings: TaggerSettings | None = None,
    *,
    dev: Paths | None = None,
    vectors: Source | None = None,
    output: PathLike | None = None,
    run: RunLike | None = None,
) -> "Tagger":
    """`vectors` may also be "random" or "none", and defaults to the run's last stage.

    Without `dev`, a tenth of `train` is held out for early stopping.
    """
    from embedtool.neural.contextual import ContextualEncoder
    from embedtool.neural.devices import torch_device
    from embedtool.tagger.training import fit_tagger, read_training_data

    settings = settings or TaggerSettings()
    device, files = torch_device(settings.device), find_files(train) + (find_files(dev) if dev else [])
    check_model_output(output, files, source_files(vectors), settings.contextual, run=run)
    data = read_training_data(train, dev, settings)
    source = current_stages(as_run(run))[-1] if vectors is None else vectors
    table = input_vectors(source, run, settings, (RANDOM, NO_VECTORS))
    warn_unused(settings, when=idle_with([table]))
    encoder = ContextualEncoder(settings.contextual, device, remember=True) if settings.contextual else None
    tagger = train_model(
        partial(fit_tagger, *data, table, settings, encoder),
        settings,
        files,
        source,
        output,
        table,
        encoder and encoder.revision,
    )
    if encoder:
        encoder.forget()
    return tagger


def predict_tags(
    model: "Tagger | PathLike",
    input: Paths,
    settings: TagFileSettings | None = None,
    *,
    output: PathLike,
    format: str | None = None,
    input_format: str | None = None,
    links: "PairRanker | PathLike | None" = None,
) -> dict[str, Any]:
    """Tag files. Without `format`, the suffix of `output` decides, and then the input's layout.

    `links` is a ranker trained on essays, which adds each premise's target and each claim's stance.
    Returns what was written: its `output`, `format`, and numbers of `documents`, `tokens` and `spans`.
    """
    from embedtool.neural.devices import torch_scope
    from embedtool.neural.storage import model_file
    from embedtool.tagger.model import Tagger

    for value, choices in ((format, OUTPUT_FORMATS), (input_format, INPUT_FORMATS)):
        if value not in (None, *choices):
            raise EmbedtoolError(f"There is no format {value!r}. Choose from {', '.join(choices)}.")
    tagger = model if isinstance(model, Tagger) else Tagger.load(model)
    ranker = None if links is None else _link_ranker(links, tagger)
    settings, path = settings or TagFileSettings(), Path(output)
    found = read_untagged(input, input_format, tagger.tags, settings, tagger._tokenizer)
    destination = Destination(found, path, format, [model_file(tagger), model_file(ranker)])
    style = Style(
        tagger.tags,
        tagger._inventory.has_spans,
        tagger.settings.unit or "essay",
        tagger.settings.label_column,
    )
    with torch_scope(settings.seed, settings.threads):
        documents = tagger._tagged(found.documents)
        if ranker:  # a link may cross sequences, so columns then hold whole texts
            documents, style = ranker._linked(documents), style._replace(unit="essay")
    destination.write(documents, style, settings)
    tokens, spans = sum(len(d.tags) for d in documents), sum(len(d.spans) for d in documents)
    format = destination.format
    log.info(f"Tagged {tokens:,} tokens, read as {found.format}, and wrote {format} to {path}.")
    return {
        "output": str(path),
        "format": format,
        "documents": len(found.documents),
        "tokens": tokens,
        "spans": spans,
    }


def _link_ranker(links: "PairRanker | PathLike", tagger: "Tagger") -> "PairRanker":
    from embedtool.pairs.model import PairRanker

    ranker = links if isinstance(links, PairRanker) else PairRanker.load(links, device=tagger.settings.device)
    if not any(f"B-{kind}" in tagger.tags for kind in ranker._inventory.targets):
        raise EmbedtoolError(
            "The --links model links none of the types that this tagger finds. Give one that "
            "`embedtool pairs train` learnt from the same kind of essays."
        )
    return ranker


def score_tags(gold: Paths, predicted: Paths, settings: TagFileSettings | None = None) -> dict[str, Any]:
    """Token, component and relation scores, as fractions."""
    settings = settings or TagFileSettings()
    truth = read_labelled(gold, settings)
    found = read_labelled(predicted, settings, like=truth.scheme)
    check_aligned(truth, found)
    return all_scores(truth.documents, found.documents)
