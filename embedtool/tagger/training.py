"""From labelled documents and vectors to a tagger."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from embedtool.annotations.document import Document, likely_unit
from embedtool.annotations.labelled import Labelled, read_labelled
from embedtool.annotations.labels import PLAIN, parse_tags, with_beginnings
from embedtool.annotations.scoring import all_scores, document_counts, token_scores
from embedtool.compute.resources import MAX_LABELS
from embedtool.errors import EmbedtoolError, quoted
from embedtool.io.files import Paths
from embedtool.io.progress import log
from embedtool.neural.characters import choose_alphabet
from embedtool.neural.contextual import ContextualEncoder
from embedtool.neural.devices import torch_device, torch_scope
from embedtool.neural.loop import fit, hold_out
from embedtool.neural.words import random_vectors, report_coverage, words_to_learn
from embedtool.runs.checkpoint import Checkpoint
from embedtool.settings.tasks import RANDOM, TaggerSettings
from embedtool.tagger.excerpts import excerpts
from embedtool.tagger.model import Tagger
from embedtool.tagger.network import Inventory
from embedtool.tagger.roles import MOST_ROLES, roles_of
from embedtool.vectors import Vectors

_LONGEST_ATTENTION = 1024
_BATCH_TOKENS, _LARGEST_BATCH, _FEWEST_BATCHES = 3000, 32, 10


class _Sequence(NamedTuple):
    tokens: list[str]
    tags: Sequence[str]
    spans: list[tuple[int, int, str]]  # the start, the end and the role


def read_training_data(
    train: Paths, dev: Paths | None, settings: TaggerSettings
) -> tuple[Labelled, Labelled]:
    data = read_labelled(train, settings)
    tokens = sum(len(document.offsets) for document in data.documents)
    log.info(f"Read {data.name} as {data.layout}: {tokens:,} tokens with {data.scheme} tags.")
    parts = (data, read_labelled(dev, settings)) if dev else _hold_out_dev(data)
    check_tags(*parts)
    return parts


def _hold_out_dev(data: Labelled) -> tuple[Labelled, Labelled]:
    train, dev = ([data.documents[i] for i in part] for part in hold_out(len(data.documents), data.name))
    return replace(data, documents=train), replace(data, documents=dev)


def check_tags(train: Labelled, other: Labelled) -> None:
    tags = {tag for document in train.documents for tag in document.tags}
    if not 2 <= len(tags) <= MAX_LABELS:
        raise EmbedtoolError(
            f"{train.name} has {len(tags):,} distinct labels, and a tagger needs from 2 to {MAX_LABELS:,}. "
            "Check that the right column is read (--label-column)."
        )
    used = {tag for document in other.documents for tag in document.tags}
    if used.isdisjoint(tags):
        raise EmbedtoolError(f"{other.name} has none of the labels of {train.name}. Check both files.")
    if unseen := sorted(used - tags):
        shown = ", ".join(map(quoted, unseen[:5]))
        log.warning(f"{other.name} has {len(unseen)} labels that training lacks, such as {shown}.")


def fit_tagger(
    train: Labelled,
    dev: Labelled,
    vectors: Vectors | str,
    settings: TaggerSettings,
    encoder: ContextualEncoder | None,
    checkpoint: Checkpoint,
    by_headline: bool = False,
) -> Tagger:
    """`vectors` may be RANDOM or NO_VECTORS.

    Macro-F1 chooses the epoch, or `by_headline` the F1 of spans, or without those the accuracy.
    """
    unit = settings.unit or likely_unit(train.documents)
    settings = replace(settings, unit=unit, contextual=encoder.name if encoder else None)
    sequences = _sequences(train, lambda document: document.sequences(unit))
    tokens, whole = [token for each in sequences for token in each.tokens], len(sequences)
    if settings.excerpts and unit == "essay":
        random = Random(settings.seed)
        sequences += _sequences(train, lambda document: excerpts(document, random))
    lengths = np.array([len(each.tokens) for each in sequences])
    roles = sorted({role for each in sequences for *_, role in each.spans})
    has_links = any(span.target is not None for document in train.documents for span in document.spans)
    if not (has_links and settings.crf and unit != "sentence" and len(roles) <= MOST_ROLES):
        roles = []
    table = _word_vectors(vectors, tokens, settings)
    made_by = table.tokenizer if table else None
    inventory = Inventory(
        tags=sorted({tag for each in sequences for tag in each.tags}),
        has_spans=train.scheme != PLAIN,
        words=table.words if table else [],
        learnt_words=words_to_learn(tokens, table, settings.tune) if table else [],
        dim=table.dim if table else 0,
        alphabet=choose_alphabet(tokens),
        contextual_dim=encoder.dim if encoder else 0,
        attention_length=min(int(lengths.max()), _LONGEST_ATTENTION),
        lang=made_by.lang if made_by and train.documents[0].is_sequence else "en",
        compounds=train.documents[0].is_sequence and _has_compounds(tokens),
        roles=roles,
    )
    numbers = {tag: number for number, tag in enumerate(inventory.tags)}
    answers = [torch.tensor([numbers[tag] for tag in each.tags]) for each in sequences]
    spans = [
        torch.tensor([(*span[:2], roles.index(span[2])) for span in each.spans if roles]).long().view(-1, 3)
        for each in sequences
    ]
    fitting = min(_BATCH_TOKENS // lengths[:whole].mean(), _LARGEST_BATCH, whole // _FEWEST_BATCHES)

    def dev_score() -> float:
        tagged = tagger._tagged(dev.documents)
        if not by_headline:
            return float(token_scores(dev.documents, tagged)["macro_f1"])
        counts = np.sum(list(map(document_counts, dev.documents, tagged)), axis=0)
        return float(counts[2] / max(counts[3], 1) if inventory.has_spans else counts[0] / counts[1])

    with torch_scope(settings.seed, settings.threads, settings.device):
        tagger = Tagger(inventory, settings, encoder)
        network = tagger._network
        if network.words and table:
            network.words.fill(table)
        if network.roles:
            network.roles.count([each[:, 2].tolist() for each in spans])
        network.to(torch_device(settings.device))
        examples = [tagger._example(each.tokens) for each in sequences]
        history = fit(
            network,
            lengths,
            settings.batch_size or max(int(fitting), 1),
            lambda batch: network.collate(
                [examples[i] for i in batch], [answers[i] for i in batch], [spans[i] for i in batch]
            ),
            network.losses,
            dev_score,
            settings,
            checkpoint,
            np.append(np.ones(whole), lengths[whole:] / lengths[:whole].mean()),
        )
        scores = all_scores(dev.documents, tagger._tagged(dev.documents))
    tagger.record = {"tokens": len(tokens), "sequences": whole, **history, "dev": scores}
    if encoder:
        tagger.record["encoder"] = {"revision": encoder.revision, "prompt": encoder.prompt}
    return tagger


def _sequences(data: Labelled, cut: Callable[[Document], list[slice]]) -> list[_Sequence]:
    """Every span starts with a B tag, even if it was cut."""
    sequences = []
    for document in data.documents:
        tokens, roles = document.tokens, roles_of(document.spans)
        for part in cut(document):
            tags, first = document.tags[part], part.start
            if data.scheme != PLAIN:
                tags = [label.tag for label in with_beginnings(parse_tags(tags))]
            spans = [
                (max(span.start, first) - first, min(span.end, part.stop) - first, role)
                for span, role in zip(document.spans, roles, strict=True)
                if first < span.end and span.start < part.stop
            ]
            sequences.append(_Sequence(tokens[part], tags, spans))
    return sequences


def _has_compounds(tokens: list[str]) -> bool:
    """Some data sets cut at every hyphen, and raw text must then be cut alike."""
    return sum("-" in token[1:-1] for token in tokens) >= tokens.count("-")


def _word_vectors(vectors: Vectors | str, tokens: list[str], settings: TaggerSettings) -> Vectors | None:
    if isinstance(vectors, Vectors):
        report_coverage(vectors, tokens)
        return vectors
    if vectors == RANDOM:
        return random_vectors(tokens, settings.dim, settings.seed)
    if not (settings.contextual or settings.characters):
        raise EmbedtoolError(
            "With --vectors none, the tagger needs --contextual or --characters as its input."
        )
    return None
