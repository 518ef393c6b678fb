"""A trained tagger."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from embedtool.annotations.document import Document
from embedtool.annotations.labels import find_spans, parse_tags
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.errors import EmbedtoolError
from embedtool.io.files import PathLike
from embedtool.neural.batches import bounded_batches
from embedtool.neural.contextual import ContextualEncoder
from embedtool.neural.devices import torch_device
from embedtool.neural.storage import StoredModel
from embedtool.settings.tasks import TaggerSettings
from embedtool.tagger.network import Example, Inventory, Network
from embedtool.tagger.repeats import repeats

_BATCH_TOKENS = 16_000


class Tagger(StoredModel):
    """Get one from `train_tagger` or `Tagger.load`. `record` has its losses, dev scores and inputs."""

    _KIND = "tagger"

    def __init__(
        self, inventory: Inventory, settings: TaggerSettings, encoder: ContextualEncoder | None
    ) -> None:
        self.settings: TaggerSettings = settings
        self._inventory: Inventory = inventory
        self.tags, self.record, self._encoder = inventory.tags, {}, encoder
        self._tokenizer = Tokenizer(lang=inventory.lang, compounds=inventory.compounds)
        self._network: Network = Network(inventory, settings).eval()

    def tag(self, tokens: Sequence[str]) -> list[str]:
        """The tags of one sequence."""
        if isinstance(tokens, str):
            raise EmbedtoolError("`tag` takes a list of tokens. For raw text, call `predict`.")
        return list(self._tagged([Document.from_tokens("tokens", tokens)])[0].tags)

    def predict(self, text: str) -> dict[str, Any]:
        """The `spans` and `tokens` of raw text, with their character offsets."""
        return self._tagged([Document.from_text("text", text, self._tokenizer)])[0].to_dict()

    @classmethod
    def load(cls, path: PathLike, *, device: str = "cpu", contextual: str | None = None) -> "Tagger":
        """`contextual` says where the model's encoder is now, if it has moved."""
        tagger = cls._load(
            path, device, lambda found, chosen: cls(Inventory(**found), TaggerSettings(**chosen), None)
        )
        if trained_on := tagger.settings.contextual:
            name, used = contextual or trained_on, tagger.record.get("encoder", {})
            revision = used.get("revision") if name == trained_on else None
            encoder = tagger._encoder = ContextualEncoder(
                name, torch_device(device), revision=revision, prompt=used.get("prompt", "")
            )
            if encoder.dim != tagger._inventory.contextual_dim:
                raise EmbedtoolError(
                    f"{path} was trained on {tagger._inventory.contextual_dim} features from "
                    f"{trained_on}, but {encoder.name} gives {encoder.dim}. "
                    "Name the same encoder with --contextual."
                )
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
        found: dict[int, tuple[list[str], list[float]]] = {}
        for batch in bounded_batches([len(tokens) for tokens in flat], _BATCH_TOKENS):
            found.update(
                zip(batch, self._network.predict([self._example(flat[i]) for i in batch]), strict=True)
            )
        results, tagged = (found[number] for number in range(len(flat))), []
        for document, parts in zip(documents, sequences, strict=True):
            own = [next(results) for _ in parts]
            tags = [tag for part, _ in own for tag in part]
            spans = find_spans(parse_tags(tags)) if self._inventory.has_spans else []
            attention = [scale for _, scales in own for scale in scales]
            tagged.append(replace(document, tags=tags, spans=spans, attention=attention))
        return tagged
