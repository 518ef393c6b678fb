"""The blend stage."""

import os
from typing import Any

import numpy as np

from embedtool.blending.growth import turned_onto
from embedtool.blending.joint import Joint, Side
from embedtool.compute.resources import check_memory
from embedtool.corpus.core import Corpus
from embedtool.errors import EmbedtoolError
from embedtool.io.files import fingerprints
from embedtool.io.progress import log
from embedtool.runs.recipe import recipe
from embedtool.runs.stage import Job, Result, Stage
from embedtool.settings.options import given
from embedtool.settings.stages import BlendSettings
from embedtool.stages import encoders
from embedtool.vectors import Vectors

_FEWEST_SHARED = 3
_MAPPED_AT_ONCE = 20_000


def train(
    corpus: Corpus | None, start: Vectors, settings: BlendSettings, job: Job, other: Vectors | None = None
) -> Result:
    """The pretrained side is `other`, or what the settings name. The corpus gives an encoder contexts."""
    name, files, state, facts = (
        str(other or settings.pretrained),
        encoders.files(settings),
        {},
        dict[str, Any](),
    )
    if other is None and not encoders.is_encoder(name):
        other = Vectors.load(
            name, encoding=settings.encoding, ignore_header_count=settings.ignore_header_count
        )
    if other:
        side = _side_of(other, start)
    else:
        last, record = job.stored() or (None, {})
        revision = record.get("revision") if job.growth else encoders.revision(settings)
        model = [each["sha256"] for each in fingerprints(files)] or name
        facts = {"revision": revision, "encoding_recipe": recipe(model, revision, corpus and corpus.digest)}
        is_usable = "revision" in record if job.growth else facts.items() <= record.items()
        side = _encoded(corpus, start, last if is_usable else None, revision, settings, job)
        state = {"encoded": side.matrix.astype(np.float16), "is_general": side.is_general.view("u1")}
    name = os.path.realpath(name) if files else name
    joined, record = _join(start, side, other if settings.whole_vocabulary else None, name, settings)
    matrix = turned_onto(job.growth.last, joined) if job.growth else joined.matrix
    vectors = Vectors(joined.words, matrix, joined.counts, state=state)
    return vectors.spelt_by(start.tokenizer, start.subwords), record | facts | {"source": name}


def _side_of(other: Vectors, own: Vectors) -> Side:
    rows = np.array([other.index.get(other.terms.key(word) or "", -1) for word in own.words])
    return Side(other.matrix[rows] * (rows >= 0)[:, None], rows >= 0)


def _encoded(
    corpus: Corpus | None,
    own: Vectors,
    known: Vectors | None,
    revision: str | None,
    settings: BlendSettings,
    job: Job,
) -> Side:
    """`known` is an earlier blend of this model, whose words need not be encoded again."""
    name, rows = str(settings.pretrained), known.index if known else {}
    parts = [(known.state["encoded"], known.state["is_general"])] if known else []
    if known:
        log.info(f"{len(rows.keys() & own.index.keys()):,} words were encoded before.")
    if new := [word for word in own.words if word not in rows]:
        from embedtool.blending.encoding import encode_words

        log.info(f"Encoding {len(new):,} words with {name}. If it is stopped, the same command resumes it.")
        side = encode_words(name, new, corpus, own, settings, job.checkpoint, revision)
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
    dim, counts = min(settings.dim, most), own.counts_or_ranks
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


STAGE = Stage(
    "blend", train, reads="text", files=encoders.files, version=encoders.revision, check=encoders.check
)
