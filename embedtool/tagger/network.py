"""The tagger's network: inputs → attention → BiLSTM → softmax or CRF."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from embedtool.arrays import Array
from embedtool.neural import characters
from embedtool.neural.dropout import dropped
from embedtool.neural.lstm import BiLSTM
from embedtool.neural.words import WordInput
from embedtool.tagger import repeats
from embedtool.tagger.attention import Attention
from embedtool.tagger.crf import best_paths, bio_constraints, crf_loss
from embedtool.tagger.sentences import SentenceLayer
from embedtool.tagger.settings import TaggerSettings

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


class Example(NamedTuple):
    tokens: Sequence[str]
    word_ids: Tensor | None
    contextual: Tensor | None
    repeats: Tensor | None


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
        self.output = nn.Linear(outputs, len(tags))
        shape = (len(tags) + 1, len(tags) + 1)
        self.transitions = nn.Parameter(torch.zeros(shape), requires_grad=settings.crf)
        self.register_buffer(
            "constraints", bio_constraints(tags) if inventory.has_spans else torch.zeros(shape)
        )

    def forward(self, batch: Sequence[Example], inputs: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        """Each token's tag scores, whether it is real and not padding, and its attention."""
        mask, scales = self._mask(batch), None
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
        if found := [example.repeats for example in batch if example.repeats is not None]:
            hidden = torch.cat([hidden, pad_sequence(found, batch_first=True).to(hidden.device)], dim=2)
        for layer in self.layers:
            hidden = dropped(layer(hidden, lengths), rate)
        if self.sentences:
            hidden = hidden + dropped(self.sentences(hidden, mask, [e.tokens for e in batch]), rate)
        if self.attention and self.settings.attention_position == "after":
            scales = self.attention(hidden, mask)
            hidden = hidden * scales[..., None]
        return self.output(hidden), mask, scales

    def _mask(self, batch: Sequence[Example]) -> Tensor:
        lengths = torch.tensor([len(example.tokens) for example in batch], device=self.constraints.device)
        return torch.arange(int(lengths.max()), device=lengths.device) < lengths[:, None]

    def _inputs(self, batch: Sequence[Example]) -> Tensor:
        """(batch, time, features)."""
        device, parts = self.constraints.device, []
        if self.words:
            parts.append(
                self.words(torch.cat([e.word_ids for e in batch if e.word_ids is not None]).to(device))
            )
        if self.characters:
            parts.append(self.characters([token for example in batch for token in example.tokens]))
        if contextual := [example.contextual for example in batch if example.contextual is not None]:
            parts.append(torch.cat(contextual).to(device))
        inputs, mask = torch.cat(parts, dim=1), self._mask(batch)
        return inputs.new_zeros(*mask.shape, inputs.shape[1]).index_put((mask,), inputs)

    def losses(self, batch: Sequence[Example], tags: Sequence[Tensor]) -> Iterator[Tensor]:
        """The batch's summed loss. Once that has been backpropagated, its loss on worsened inputs."""
        inputs, gold = self._inputs(batch), pad_sequence(list(tags), batch_first=True)
        inputs.requires_grad_().retain_grad()
        yield self._loss(batch, inputs, gold)
        if self.settings.adversarial and inputs.grad is not None:
            direction = nn.functional.normalize(inputs.grad, dim=(1, 2))  # type: ignore[arg-type]
            sizes = self.settings.adversarial * inputs.new_tensor([len(each) for each in tags]).sqrt()
            yield self._loss(batch, inputs.detach() + sizes[:, None, None] * direction, gold)

    def _loss(self, batch: Sequence[Example], inputs: Tensor, gold: Tensor) -> Tensor:
        scores, mask, _ = self(batch, inputs)
        gold = gold.to(scores.device)
        by_token = nn.functional.cross_entropy(scores[mask], gold[mask], reduction="sum")
        if self.settings.crf:
            return crf_loss(scores, self.transitions + self.constraints, gold, mask) + _TOKEN_LOSS * by_token
        return by_token

    @torch.no_grad()
    def predict(self, batch: Sequence[Example]) -> list[tuple[Array, list[float]]]:
        """Each sequence's best valid tags, and its attention if there is any."""
        scores, _, scales = self(batch, self._inputs(batch))
        lengths = [len(example.tokens) for example in batch]
        paths = best_paths(scores, self.transitions + self.constraints, lengths)
        return [
            (path, [] if scales is None else scales[row, : len(path)].tolist())
            for row, path in enumerate(paths)
        ]
