"""The blend stage."""

import os
import re
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from embedtool.blending.joint import Joint, Side
from embedtool.compute.resources import check_memory
from embedtool.corpus.encoder import EncodedCorpus
from embedtool.errors import EmbedtoolError
from embedtool.io.files import find_files, fingerprints
from embedtool.io.progress import log
from embedtool.pipeline import stages
from embedtool.pipeline.parsing import files_at_hand
from embedtool.pipeline.stages import RunLike, Source, as_run, load
from embedtool.pipeline.word2vec import encode_corpus
from embedtool.runs.checkpoint import Checkpoint
from embedtool.runs.folder import Run, Trained, load_stage
from embedtool.runs.recipe import digest, recipe
from embedtool.settings.options import given, warn_unused
from embedtool.settings.stages import BlendSettings, Word2VecSettings
from embedtool.vectors import Vectors

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_FILE_NAME = re.compile(r".*\.(vec|txt|bin|npz|tsv|kv|safetensors|gz|bz2|xz|zip)", re.IGNORECASE)
_FEWEST_SHARED = 3
_MAPPED_AT_ONCE = 20_000


def blend(
    source: Source,
    vectors: Source | None = None,
    settings: BlendSettings | None = None,
    *,
    run: RunLike | None = None,
) -> Vectors:
    """Join `vectors`, by default the run's latest earlier stage, with a pretrained `source`.

    That is a set of vectors, or the name or folder of a Hugging Face encoder.
    """
    folder = as_run(run)
    return blend_stage(source, vectors, settings or BlendSettings(), folder, folder)


def is_encoder(source: Source) -> bool:
    """A mistyped path is refused, and not asked for on the Hub."""
    if isinstance(source, Vectors) or Path(source).is_file():
        return False
    name, path = os.fspath(source), Path(source)
    may_be_path = _FILE_NAME.fullmatch(name) or (len(path.parts) > 1 and path.parent.is_dir())
    if not path.is_dir() and (may_be_path or not isinstance(source, str) or not _HUB_NAME.fullmatch(name)):
        raise EmbedtoolError(
            f"{name}: no such file or folder. Give a file of vectors, or the folder or the name of a Hugging "
            "Face encoder, such as sentence-transformers/all-MiniLM-L6-v2."
        )
    return True


def check_source(source: str) -> None:
    """Find out that an encoder cannot be had, before the stages that come first are trained."""
    if is_encoder(source):
        from embedtool.neural.contextual import load_encoder

        load_encoder(source, "--pretrained")


def pretrained_files(source: Source | None) -> list[Path]:
    is_local = source and not isinstance(source, Vectors) and Path(source).exists()
    return find_files(Path(str(source))) if is_local else []


def blend_stage(
    source: Source, vectors: Source | None, settings: BlendSettings, run: Run | None, earlier: Run | None
) -> Vectors:
    """The blend of `earlier` lends what it has encoded. If that is another run, it is one being grown."""
    stages.check_device(settings.device)
    encodes = is_encoder(source)
    rules = [(encodes, "with an encoder", ["whole_vocabulary"]), (not encodes, "with a file", ["device"])]
    warn_unused(settings, when=rules)
    begun = stages.current_stages(run, before="blend")[-1] if vectors is None else vectors
    with stages.scratch_folder(run):
        start, inputs = load(begun, run, settings), fingerprints(pretrained_files(source))
        name = os.path.realpath(str(source)) if inputs else str(source)
        facts = {"source": name, "inputs": inputs, "start": stages.origin(begun, run)}
        other = None if encodes else source if isinstance(source, Vectors) else _read(source, settings)
        text = run.record("word2vec") if run and start.record and "word2vec" in run.stages() else {}
        model = [each["sha256"] for each in inputs] or name
        key = recipe(model, [each["sha256"] for each in text.get("inputs", ())])

        def train(checkpoint: Checkpoint) -> Trained:
            started, own, arrays = time.perf_counter(), start.vectors, {}
            if other:
                side = _side_of(other, own)
            else:
                known = _encoded_before(earlier, key if earlier is run else None)
                side = _encoded(str(source), own, known, text, settings, run, checkpoint)
                arrays = {"encoded": side.matrix.astype(np.float16), "is_general": side.is_general.view("u1")}
            joined, record = _join(own, side, other if settings.whole_vocabulary else None, name, settings)
            record |= {"encoding_recipe": key, "train_seconds": time.perf_counter() - started}
            return stages.refined_from(start, Trained(joined, record, arrays))

        return stages.train_stage(run, "blend", train, settings, [key, digest(start.vectors.words)], **facts)


def _read(path: Any, settings: BlendSettings) -> Vectors:
    return load(Path(path), None, settings).vectors


def _side_of(other: Vectors, own: Vectors) -> Side:
    rows = np.array([other.index.get(other._terms.key(word) or "", -1) for word in own.words])
    return Side(other.matrix[rows] * (rows >= 0)[:, None], rows >= 0)


def _encoded_before(run: Run | None, key: str | None) -> Trained | None:
    """The run's blend, stale or not, if it is of this model and this text."""
    if not run or "blend" not in run.stages(include_stale=True):
        return None
    record = run.record("blend")
    is_usable = key in (None, record["encoding_recipe"]) and (run.path / record["file"]).is_file()
    return load_stage(run, "blend", may_be_stale=True) if is_usable else None


def _encoded(
    name: str,
    own: Vectors,
    known: Trained | None,
    text: dict[str, Any],
    settings: BlendSettings,
    run: Run | None,
    checkpoint: Checkpoint,
) -> Side:
    """`text` is the record of the word2vec stage whose corpus gives the contexts."""

    def read_corpus() -> EncodedCorpus | None:
        if not run or not (files := files_at_hand(text.get("inputs", []), run)):
            log.info("The corpus is not at hand, so each word is encoded alone.")
            return None
        reading = replace(Word2VecSettings(**text["settings"]), phrases=False)
        return encode_corpus(files, reading, run.path, own.index)

    rows = known.vectors.index if known else {}
    parts = [(known.arrays["encoded"], known.arrays["is_general"])] if known else []
    if known:
        log.info(f"{len(rows.keys() & own.index.keys()):,} words were encoded before.")
    if new := [word for word in own.words if word not in rows]:
        from embedtool.blending.encoding import encode_words

        log.info(f"Encoding {len(new):,} words with {name}. If it is stopped, the same command resumes it.")
        side = encode_words(name, new, read_corpus, settings, checkpoint)
        parts.append((side.matrix.astype(np.float16), side.is_general))
        rows = rows | {word: row for row, word in enumerate(new, len(rows))}
    matrix, is_general = (
        np.concatenate(part)[[rows[word] for word in own.words]] for part in zip(*parts, strict=True)
    )
    return Side(matrix.astype(np.float32), is_general.astype(bool))


def _join(
    own: Vectors, side: Side, whole: Vectors | None, name: str, settings: BlendSettings
) -> tuple[Vectors, dict[str, Any]]:
    shared, most = side.is_known, own.dim + side.matrix.shape[1]
    if shared.sum() < _FEWEST_SHARED:
        raise EmbedtoolError(f"{name} has {shared.sum()} of the vectors' words. Check its language.")
    if settings.dim > most and "dim" in given(settings):
        raise EmbedtoolError(f"The two sides have {most} dimensions together, so --dim can be no higher.")
    added = [word for word in whole or () if word not in own]
    dim, counts = min(settings.dim, most), own._counts_or_ranks
    check_memory(
        4 * (6 * len(own) * most + 2 * len(added) * dim), f"Blending {len(own) + len(added):,} words"
    )
    joint, share = Joint(own, side, dim), counts[shared].sum() / counts.sum()
    (log.info if share > 0.5 else log.warning)(
        f"{name} has {shared.sum():,} of the {len(own):,} words, {share:.0%} of the text. "
        f"{joint.own_senses:,} frequent words keep a sense of their own."
    )
    parts = [joint.matrix]
    if whole:
        rows = np.array([whole.index[word] for word in added], np.int64)
        parts += [
            joint.mapped(whole.matrix[some])
            for some in np.array_split(rows, len(rows) // _MAPPED_AT_ONCE + 1)
        ]
    all_counts = None if own.counts is None else np.pad(own.counts, (0, len(added)))
    record = {"shared_words": int(shared.sum()), "added_words": len(added)}
    return Vectors([*own.words, *added], np.concatenate(parts), all_counts), record
