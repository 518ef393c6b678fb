"""Encoding parses once into memory-mapped arrays."""

from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from embedtool.arrays import Array
from embedtool.corpus.spool import Spool
from embedtool.errors import EmbedtoolError
from embedtool.graphs.conllu import ConlluReader
from embedtool.resources import MAX_LABELS
from embedtool.settings import SynGCNSettings
from embedtool.spelling import plain

_SPAN_TOKENS = 128  # the unit that is shuffled


@dataclass(frozen=True)
class Parses:
    """`forms`, `heads` and `labels` have an entry a token."""

    words: list[str]  # what `forms` refers to, in order of appearance
    counts: Array
    label_names: list[str]
    label_counts: Array  # of arcs, so 0 for the root's label
    forms: Array
    heads: Array  # the distance from a token to its head; 0 for a root
    labels: Array
    spans: Array  # (start, end) of short runs of whole sentences
    sentences: int
    skipped: int


def encode_parses(
    files: list[Path], known: Container[str], settings: SynGCNSettings, scratch: Path | None = None
) -> Parses:
    """A form is lower-cased unless it is `known` as it stands, so cased start vectors keep their use."""
    words: dict[str, int] = {}

    def number(form: str) -> int:
        key = form if settings.keep_case or form in known else form.lower()
        return words.setdefault(key if key in known else plain(key), len(words))

    reader = ConlluReader(number, settings.encoding, skip_bad=settings.skip_bad_sentences)
    forms, heads, labels = Spool(np.int32, scratch), Spool(np.int32, scratch), Spool(np.int16, scratch)
    label_counts, starts, sentences = np.zeros(MAX_LABELS, np.int64), [], 0
    for path in files:
        for block in reader.read(path):
            if len(reader.labels) > MAX_LABELS:
                raise EmbedtoolError(
                    f"{path} has more than {MAX_LABELS:,} dependency labels. Check that column 8 is DEPREL."
                )
            label_counts += np.bincount(block.labels[block.heads != 0], minlength=MAX_LABELS)
            firsts = forms.size + block.firsts
            starts.append(firsts[np.diff(firsts // _SPAN_TOKENS, prepend=-1) > 0])
            sentences += len(firsts)
            forms.append(block.forms)
            heads.append(block.heads)
            labels.append(block.labels)
    if not label_counts.any():
        others = f" and {len(files) - 1} more" if len(files) > 1 else ""
        problem = "no sentence of two words or more" if sentences else "no parses: it is empty"
        raise EmbedtoolError(f"{files[0]}{others} holds {problem}. SynGCN needs parsed sentences in CoNLL-U.")
    bounds = np.concatenate([*starts, [forms.size]])
    return Parses(
        words=list(words),
        counts=sum((np.bincount(b, minlength=len(words)) for b in forms.blocks()), np.zeros(len(words), int)),
        label_names=reader.labels,
        label_counts=label_counts[: len(reader.labels)],
        forms=forms.mapped(),
        heads=heads.mapped(),
        labels=labels.mapped(),
        spans=np.column_stack([bounds[:-1], bounds[1:]]),
        sentences=sentences,
        skipped=reader.skipped,
    )
