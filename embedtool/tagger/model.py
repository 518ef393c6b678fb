"""A trained tagger."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from embedtool.annotations.document import Document
from embedtool.annotations.labels import find_spans, parse_tags
from embedtool.compute.arrays import Array
from embedtool.errors import EmbedtoolError
from embedtool.io.files import PathLike
from embedtool.neural.batches import bounded_batches
from embedtool.neural.contextual import ContextualEncoder
from embedtool.neural.devices import torch_device
from embedtool.neural.storage import loading_model, save_model
from embedtool.settings.options import unasked
from embedtool.settings.tasks import TaggerSettings
from embedtool.tagger.network import Example, Inventory, Network
from embedtool.tagger.repeats import repeats

_BATCH_TOKENS = 16_000


class Tagger:
    """Get one from `train_tagger` or `Tagger.load`. `record` has its losses, dev scores and inputs."""

    def __init__(
        self, inventory: Inventory, settings: TaggerSettings, encoder: ContextualEncoder | None
    ) -> None:
        self.settings, self.tags = settings, inventory.tags
        self.record: dict[str, Any] = {}
        self._inventory, self._encoder = inventory, encoder
        self._network = Network(inventory, settings).eval()

    def tag(self, tokens: Sequence[str]) -> list[str]:
        """The tags of one sequence."""
        if isinstance(tokens, str):
            raise EmbedtoolError("`tag` takes a list of tokens. For raw text, call `predict`.")
        return list(self._tagged([Document.from_tokens("tokens", tokens)])[0].tags)

    def predict(self, text: str) -> dict[str, Any]:
        """The `spans` and `tokens` of raw text, with their character offsets."""
        return self._tagged([Document.from_text("text", text)])[0].to_dict()

    def save(self, path: PathLike) -> None:
        parts = {"settings": asdict(self.settings), "inventory": vars(self._inventory), "record": self.record}
        save_model(Path(path), "tagger", parts, self._network.state_dict())

    @classmethod
    def load(cls, path: PathLike, *, device: str = "cpu", contextual: str | None = None) -> "Tagger":
        """`contextual` says where the model's encoder is now, if it has moved."""
        place = torch_device(device)
        with loading_model(Path(path), "tagger") as (description, tensors), torch.random.fork_rng(devices=[]):
            settings = unasked(TaggerSettings(**{**description["settings"], "device": device}))
            tagger = cls(Inventory(**description["inventory"]), settings, None)
            tagger._network.load_state_dict(tensors)
            tagger.record = description["record"]
        if settings.contextual:
            encoder = tagger._encoder = ContextualEncoder(contextual or settings.contextual, place)
            if encoder.dim != tagger._inventory.contextual_dim:
                raise EmbedtoolError(
                    f"{path} was trained on {tagger._inventory.contextual_dim} features from "
                    f"{settings.contextual}, but {encoder.name} gives {encoder.dim}. "
                    "Name the same encoder with --contextual."
                )
        tagger._network.to(place)
        return tagger

    def _example(self, tokens: Sequence[str]) -> Example:
        words = self._network.words
        ids = torch.from_numpy(words.encode(tokens)) if words else None
        contextual = self._encoder(tokens) if self._encoder else None
        return Example(tokens, ids, contextual, repeats(tokens) if self.settings.repeats else None)

    def _tagged(self, documents: Sequence[Document]) -> list[Document]:
        """The documents with predicted tags, spans and attention."""
        sequences = [
            [tokens[part] for part in document.sequences(self.settings.unit or "essay")]
            for document in documents
            for tokens in [document.tokens]
        ]
        flat = [tokens for parts in sequences for tokens in parts]
        found: dict[int, tuple[Array, list[float]]] = {}
        for batch in bounded_batches([len(tokens) for tokens in flat], _BATCH_TOKENS):
            found.update(
                zip(batch, self._network.predict([self._example(flat[i]) for i in batch]), strict=True)
            )
        results, tagged = (found[number] for number in range(len(flat))), []
        for document, parts in zip(documents, sequences, strict=True):
            own = [next(results) for _ in parts]
            tags = [self.tags[tag] for path, _ in own for tag in path]
            spans = find_spans(parse_tags(tags)) if self._inventory.has_spans else []
            attention = [scale for _, scales in own for scale in scales]
            tagged.append(replace(document, tags=tags, spans=spans, attention=attention))
        return tagged
