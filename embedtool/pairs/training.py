"""From documents with pairs, and vectors, to a ranker."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from embedtool.annotations.document import likely_unit
from embedtool.annotations.segmented import Segmented
from embedtool.errors import EmbedtoolError
from embedtool.io.progress import log
from embedtool.neural.characters import choose_alphabet
from embedtool.neural.devices import torch_device, torch_scope
from embedtool.neural.loop import fit, hold_out
from embedtool.neural.words import random_vectors, report_coverage, words_to_learn
from embedtool.pairs.arguments import links_stay_in_paragraphs, to_segmented
from embedtool.pairs.batch import collate
from embedtool.pairs.data import PairData, read_sentiment_words
from embedtool.pairs.examples import Inventory
from embedtool.pairs.losses import total_loss
from embedtool.pairs.model import PairRanker
from embedtool.pairs.scoring import link_scores, pair_scores
from embedtool.runs.checkpoint import Checkpoint
from embedtool.settings.tasks import PairSettings
from embedtool.vectors import Vectors


def scores_on(ranker: PairRanker, data: PairData) -> dict[str, Any]:
    if data.essays:
        return link_scores(data.essays, ranker._linked(data.essays))
    return pair_scores(data.clauses, ranker._ranked(data.clauses))


def fit_ranker(
    train: PairData,
    dev: PairData | None,
    vectors: Vectors | str,
    settings: PairSettings,
    checkpoint: Checkpoint,
) -> PairRanker:
    """Without `dev`, a tenth of `train` is held out. `vectors` may be RANDOM."""
    log.info(f"Read {train.name} as {train.layout}: {len(train):,} documents for the {train.task} task.")
    if dev is None:
        train, dev = map(train.subset, hold_out(len(train), train.name))
    dev.check_task(train.task, train.name)
    settings = replace(settings, loss=settings.loss or ("softmax" if train.essays else "cross-entropy"))
    unit = _unit(train)
    documents = [*train.clauses, *(part for essay in train.essays for part in to_segmented(essay, unit))]
    _check_pairs(train.name, documents, settings.max_distance)
    tokens = [token for document in documents for segment in document.segments for token in segment]
    table = vectors if isinstance(vectors, Vectors) else random_vectors(tokens, settings.dim, settings.seed)
    if isinstance(vectors, Vectors):
        report_coverage(vectors, [token for text in train.texts() for token in text])
    inventory = _inventory(documents, tokens, table, unit, settings)
    with torch_scope(settings.seed, settings.threads, settings.device):
        ranker = PairRanker(inventory, settings)
        network = ranker._network
        network.words.fill(table)
        network.to(torch_device(settings.device))
        examples = list(map(ranker._example, documents))
        lengths = np.array([len(example.tokens) for example in examples])
        history = fit(
            network,
            lengths,
            settings.batch_size,
            lambda places: collate([examples[i] for i in places], network.characters, bool(train.essays)),
            lambda batch: [total_loss(network(batch), batch, settings)],
            lambda: scores_on(ranker, dev)["pair"]["f1"],
            settings,
            checkpoint,
        )
        ranker.record = {
            "task": train.task,
            "documents": len(train),
            **history,
            "dev": scores_on(ranker, dev),
        }
    return ranker


def _unit(train: PairData) -> str:
    """What the ranker reads at once in raw text and brat."""
    if train.essays and train.essays[0].is_sequence:
        return "essay" if likely_unit(train.essays) == "essay" else "paragraph"
    return "paragraph" if train.essays and links_stay_in_paragraphs(train.essays) else "essay"


def _check_pairs(name: str, documents: Sequence[Segmented], reach: int) -> None:
    distances = [abs(first - second) for document in documents for first, second in document.pairs]
    if not distances:
        raise EmbedtoolError(f"{name} has no pairs or links to learn from. Give data that has them.")
    if far := sum(distance > reach for distance in distances):
        log.warning(
            f"{far:,} of the {len(distances):,} pairs of {name} are over {reach} segments apart, and can "
            "never be predicted. See --max-distance."
        )


def _inventory(
    documents: Sequence[Segmented], tokens: list[str], table: Vectors, unit: str, settings: PairSettings
) -> Inventory:
    """Labels are listed from the most frequent down."""
    typed = [document for document in documents if document.types]
    linked = sorted({(d.types[first], d.types[second]) for d in typed for first, second in d.pairs})
    return Inventory(
        words=table.words,
        learnt_words=words_to_learn(tokens, table, settings.tune),
        dim=table.dim,
        alphabet=choose_alphabet(tokens),
        sentiment_words=read_sentiment_words(settings.lexicon, settings.encoding),
        unit=unit,
        types=sorted({kind for document in typed for kind in document.types}),
        targets={source: [target for kind, target in linked if kind == source] for source, _ in linked},
        link_labels=[x for x, _ in Counter(x for d in typed for x in d.pairs.values()).most_common()],
        stance_types=sorted({d.types[place] for d in typed for place in d.stances}),
        stance_labels=[x for x, _ in Counter(x for d in typed for x in d.stances.values()).most_common()],
    )
