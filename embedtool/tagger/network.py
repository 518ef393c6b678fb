"""The tagger's network: inputs → attention → BiLSTM → softmax or CRF."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from embedtool.annotations.labels import find_spans, parse_tags, tags_of
from embedtool.neural import characters
from embedtool.neural.devices import moved
from embedtool.neural.dropout import dropped
from embedtool.neural.lstm import BiLSTM
from embedtool.neural.words import WordInput
from embedtool.settings.tasks import TaggerSettings
from embedtool.tagger import repeats
from embedtool.tagger.attention import Attention
from embedtool.tagger.crf import best_paths, bio_constraints, crf_loss
from embedtool.tagger.roles import Roles
from embedtool.tagger.sentences import SentenceLayer, sentence_numbers

_POSITION_FEATURES = 8
_TOKEN_LOSS = 0.3  # beside the CRF, which can explain a long span by its first tag alone


@dataclass(frozen=True)
class Inventory:
    """What the data and the vectors decide about a network."""

    tags: list[str]
    has_spans: bool
    words: list[str]  # none without vectors
    learnt_words: list[str]
    dim: int
    alphabet: str
    contextual_dim: int
    attention_length: int
    lang: str = "en"  # this and the next say how raw text is cut
    compounds: bool = False
    roles: Sequence[str] = ()  # none unless the spans have links


class Example(NamedTuple):
    tokens: Sequence[str]
    word_ids: Tensor | None
    contextual: Tensor | None
    repeats: Tensor | None


class Batch(NamedTuple):
    mask: Tensor  # (batch, time): whether a token is real, and not padding
    word_ids: Tensor | None  # this and the next two are of the real tokens, one sequence after another
    spellings: characters.Spellings | None
    contextual: Tensor | None
    repeats: Tensor | None  # this and the next two are padded
    sentences: Tensor | None
    tags: Tensor | None
    spans: Tensor | None  # (batch, spans, 3): the start, the end and the role, padded with zeros


class Output(NamedTuple):
    scores: Tensor  # of each token's tags
    attention: Tensor | None
    tokens: Tensor  # each token's own state
    context: Tensor  # and that of its sentence


class Network(nn.Module):
    constraints: Tensor

    def __init__(self, inventory: Inventory, settings: TaggerSettings) -> None:
        super().__init__()
        self.settings, tags, outputs = settings, inventory.tags, 2 * settings.hidden
        self.words = (
            WordInput(inventory.words, inventory.learnt_words, inventory.dim, settings.word_dropout)
            if inventory.words
            else None
        )
        self.characters = characters.CharacterCNN(inventory.alphabet) if settings.characters else None
        features = inventory.dim + inventory.contextual_dim + characters.FEATURES * settings.characters
        attended = features if settings.attention_position == "before" else outputs
        self.attention = (
            Attention(settings.attention, settings.activation, attended, inventory.attention_length)
            if settings.attention != "none"
            else None
        )
        features += _POSITION_FEATURES * settings.position + repeats.FEATURES * settings.repeats
        sizes = [features, *[outputs] * (settings.layers - 1)]
        self.layers = nn.ModuleList(BiLSTM(size, settings.hidden) for size in sizes)
        self.sentences = SentenceLayer(settings.hidden) if settings.sentences else None
        self.tags, self.output = tags, nn.Linear(outputs, len(tags))
        self.roles = None
        if inventory.roles:
            self.roles = Roles(inventory.roles, outputs, settings.hidden, settings.dropout)
            self.mixed = nn.Sequential(
                nn.Linear(2 * outputs, settings.hidden), nn.Tanh(), nn.Linear(settings.hidden, len(tags))
            )
        shape = (len(tags) + 1, len(tags) + 1)
        self.transitions = nn.Parameter(torch.zeros(shape), requires_grad=settings.crf)
        self.register_buffer(
            "constraints", bio_constraints(tags) if inventory.has_spans else torch.zeros(shape)
        )

    def forward(self, batch: Batch, inputs: Tensor) -> Output:
        mask, scales = batch.mask, None
        lengths, steps = mask.sum(dim=1), torch.arange(mask.shape[1], device=mask.device)
        hidden, rate = inputs, self.settings.dropout * self.training
        if self.attention and self.settings.attention_position == "before":
            scales = self.attention(hidden, mask)
            hidden = hidden * scales[..., None]
        hidden = dropped(hidden, rate)
        if self.settings.position:
            waves = torch.pi * torch.arange(1, _POSITION_FEATURES + 1, device=lengths.device)
            hidden = torch.cat(
                [hidden, torch.cos(((steps + 0.5) / lengths[:, None])[..., None] * waves)], dim=2
            )
        if batch.repeats is not None:
            hidden = torch.cat([hidden, batch.repeats], dim=2)
        for layer in self.layers:
            hidden = dropped(layer(hidden, lengths), rate)
        context = hidden.new_zeros(()).expand_as(hidden)
        if self.sentences:
            context = dropped(self.sentences(hidden, mask, batch.sentences), rate)
        if self.attention and self.settings.attention_position == "after":
            scales = self.attention(hidden + context, mask)
            hidden, context = hidden * scales[..., None], context * scales[..., None]
        if self.roles:  # their training fills the context with what would blur the edges of spans
            scores = self.output(hidden) + self.mixed(torch.cat([hidden, context], dim=2))
        else:
            scores = self.output(hidden + context)
        return Output(scores, scales, hidden, context)

    def collate(
        self, examples: Sequence[Example], tags: Sequence[Tensor] = (), spans: Sequence[Tensor] = ()
    ) -> Batch:
        def padded(rows: Iterable[Tensor | None]) -> Tensor | None:
            present = [row for row in rows if row is not None]
            return pad_sequence(present, batch_first=True) if present else None

        lengths = torch.tensor([len(example.tokens) for example in examples])
        word_ids = [e.word_ids for e in examples if e.word_ids is not None]
        contextual = [e.contextual for e in examples if e.contextual is not None]
        return Batch(
            torch.arange(int(lengths.max())) < lengths[:, None],
            torch.cat(word_ids) if word_ids else None,
            self.characters.spell(t for e in examples for t in e.tokens) if self.characters else None,
            torch.cat(contextual) if contextual else None,
            padded(e.repeats for e in examples),
            padded(sentence_numbers(e.tokens) for e in examples) if self.sentences else None,
            padded(tags),
            padded(spans),
        )

    def _inputs(self, batch: Batch) -> Tensor:
        """(batch, time, features)."""
        parts = [self.words(batch.word_ids)] if self.words else []
        if self.characters:
            parts.append(self.characters(batch.spellings))
        if batch.contextual is not None:
            parts.append(batch.contextual)
        inputs, mask = torch.cat(parts, dim=1), batch.mask
        return inputs.new_zeros(*mask.shape, inputs.shape[1]).index_put((mask,), inputs)

    def losses(self, batch: Batch) -> Iterator[Tensor]:
        """The batch's summed loss. Once that has been backpropagated, its loss on worsened inputs."""
        inputs = self._inputs(batch)
        inputs.requires_grad_().retain_grad()
        yield self._loss(batch, inputs)
        if self.settings.adversarial and inputs.grad is not None:
            direction = nn.functional.normalize(inputs.grad, dim=(1, 2))  # type: ignore[arg-type]
            sizes = self.settings.adversarial * batch.mask.sum(dim=1).sqrt()
            yield self._loss(batch, inputs.detach() + sizes[:, None, None] * direction)

    def _loss(self, batch: Batch, inputs: Tensor) -> Tensor:
        (scores, _, *states), mask, gold, spans = self(batch, inputs), batch.mask, batch.tags, batch.spans
        assert gold is not None
        loss = nn.functional.cross_entropy(scores[mask], gold[mask], reduction="sum")
        if self.settings.crf:
            loss = crf_loss(scores, self.transitions + self.constraints, gold, mask) + _TOKEN_LOSS * loss
        if self.roles and spans is not None and spans.numel():
            loss = loss + self.roles.loss(
                self.roles(*states, spans[..., :2]), spans[..., 2], spans[..., 1] > 0
            )
        return loss

    @torch.no_grad()
    def predict(self, examples: Sequence[Example]) -> list[tuple[list[str], list[float]]]:
        """Each sequence's best valid tags, and its attention if there is any."""
        batch = moved(self.collate(examples), self.constraints.device)
        scores, scales, tokens, context = self(batch, self._inputs(batch))
        lengths, results = [len(example.tokens) for example in examples], []
        for row, path in enumerate(best_paths(scores, self.transitions + self.constraints, lengths)):
            tags = [self.tags[tag] for tag in path]
            if self.roles and (spans := find_spans(parse_tags(tags))):
                bounds = torch.tensor([[(span.start, span.end) for span in spans]], device=scores.device)
                types = self.roles.likeliest_types(
                    self.roles(tokens[row, None], context[row, None], bounds)[0]
                )
                tags = tags_of((replace(a, type=b) for a, b in zip(spans, types, strict=True)), len(tags))
            results.append((tags, [] if scales is None else scales[row, : len(tags)].tolist()))
        return results
