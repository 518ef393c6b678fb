"""Training a tagger, and tagging and scoring files."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from embedtool.errors import EmbedtoolError
from embedtool.files import (
    PathLike,
    Paths,
    check_writable,
    find_files,
    fingerprint,
    format_suffix,
    write_text,
)
from embedtool.pipeline.stages import RunLike, Source, as_run, current_stages, load
from embedtool.progress import log
from embedtool.tagger import outputs
from embedtool.tagger.inputs import COLUMN_SUFFIXES, Untagged, column_to_fill, read_untagged
from embedtool.tagger.labelled import read_labelled
from embedtool.tagger.scoring import all_scores, check_aligned
from embedtool.tagger.settings import (
    INPUT_FORMATS,
    NO_VECTORS,
    OUTPUT_FORMATS,
    RANDOM,
    TagFileSettings,
    TaggerSettings,
)
from embedtool.vectors import Vectors

if TYPE_CHECKING:
    from embedtool.tagger.model import Tagger

_BY_SUFFIX = {
    ".json": "json",
    ".html": "html",
    ".htm": "html",
    ".ann": "brat",
    **dict.fromkeys(COLUMN_SUFFIXES, "conll"),
}
_BY_INPUT = {"columns": "conll", "brat": "brat", "text": "json"}


def tagger_vectors(source: Source, run: RunLike | None, settings: TaggerSettings) -> Vectors | str:
    if isinstance(source, str) and source in (RANDOM, NO_VECTORS):
        return source
    return load(source, as_run(run), settings).vectors


def _check_no_input(outputs: list[Path], inputs: list[Path]) -> None:
    resolved = {path.resolve() for path in inputs}
    for path in outputs:
        if path.resolve() in resolved:
            raise EmbedtoolError(
                f"{path} is an input, and the output would replace it. Give -o another name."
            )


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
    from embedtool.devices import torch_device
    from embedtool.tagger.contextual import ContextualEncoder
    from embedtool.tagger.training import fit_tagger, read_training_data

    settings = settings or TaggerSettings()
    device, files = torch_device(settings.device), find_files(train) + (find_files(dev) if dev else [])
    if output is not None:
        check_writable(Path(output))
        _check_no_input(
            [Path(output)], files + ([] if isinstance(vectors, Vectors | None) else [Path(vectors)])
        )
    data = read_training_data(train, dev, settings)
    source = current_stages(as_run(run))[-1] if vectors is None else vectors
    table = tagger_vectors(source, run, settings)
    encoder = ContextualEncoder(settings.contextual, device, remember=True) if settings.contextual else None
    tagger = fit_tagger(*data, table, settings, encoder)
    if encoder:
        encoder.forget()
    tagger.record |= {"vectors": str(source), "inputs": [fingerprint(path) for path in files]}
    if output is not None:
        tagger.save(output)
        log.info(f"Wrote the model of epoch {tagger.record['best_epoch']} to {output}.")
    return tagger


def predict_tags(
    model: "Tagger | PathLike",
    input: Paths,
    settings: TagFileSettings | None = None,
    *,
    output: PathLike,
    format: str | None = None,
    input_format: str | None = None,
) -> dict[str, Any]:
    """Tag files. Without `format`, the suffix of `output` decides, and then the input's layout.

    Returns what was written: its `output`, `format`, and numbers of `documents`, `tokens` and `spans`.
    """
    from embedtool.devices import torch_scope
    from embedtool.tagger.model import Tagger

    for value, choices in ((format, OUTPUT_FORMATS), (input_format, INPUT_FORMATS)):
        if value not in (None, *choices):
            raise EmbedtoolError(f"There is no format {value!r}. Choose from {', '.join(choices)}.")
    tagger = model if isinstance(model, Tagger) else Tagger.load(model)
    settings, path = settings or TagFileSettings(), Path(output)
    found = read_untagged(input, input_format, tagger.tags, settings)
    format = format or _BY_SUFFIX.get(format_suffix(path), _BY_INPUT[found.format])
    if format != "brat":
        check_writable(path)
    paths = outputs.brat_outputs(found.documents, path) if format == "brat" else [path]
    _check_no_input(paths, found.files + ([] if isinstance(model, Tagger) else [Path(model)]))
    with torch_scope(settings.seed, settings.threads):
        found = replace(found, documents=tagger._tagged(found.documents))
    if format == "brat":
        outputs.write_brat(found.documents, paths, tagger._inventory.has_spans)
    else:
        write_text(path, _rendered(found, format, tagger, settings))
    tokens, spans = sum(len(d.tags) for d in found.documents), sum(len(d.spans) for d in found.documents)
    log.info(f"Tagged {tokens:,} tokens, read as {found.format}, and wrote {format} to {path}.")
    return {
        "output": str(path),
        "format": format,
        "documents": len(found.documents),
        "tokens": tokens,
        "spans": spans,
    }


def _rendered(found: Untagged, format: str, tagger: "Tagger", settings: TagFileSettings) -> str:
    if format == "json":
        return outputs.to_json(found.documents)
    if format == "html":
        return outputs.to_html(found.documents, tagger.tags, tagger._inventory.has_spans)
    if not found.tables:
        return outputs.to_columns(found.documents, tagger.settings.unit or "essay")
    tags, texts = (document.tags for document in found.documents), []
    for table in found.tables:
        column = column_to_fill(table, tagger.tags, settings.label_column, tagger.settings.label_column)
        texts.append(table.with_tags([next(tags) for _ in table.sequences], column))
    return "\n".join(texts)


def score_tags(gold: Paths, predicted: Paths, settings: TagFileSettings | None = None) -> dict[str, Any]:
    """Token, component and relation scores, as fractions."""
    settings = settings or TagFileSettings()
    truth = read_labelled(gold, settings)
    found = read_labelled(predicted, settings, like=truth.scheme)
    check_aligned(truth, found)
    return all_scores(truth.documents, found.documents)
