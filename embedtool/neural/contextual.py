"""Frozen features from a Hugging Face encoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from embedtool.errors import EmbedtoolError, reason
from embedtool.neural.devices import explaining_memory

_LONGEST_WINDOW = 512
_LAYERS = 4


class ContextualEncoder:
    """A word's features are the mean over its pieces and the last four layers, standardised.

    A long sequence is read in windows that overlap by a quarter. With `remember`, features are kept.
    """

    @explaining_memory()
    def __init__(self, name: str, device: torch.device, *, remember: bool = False) -> None:
        self.name = str(Path(name).resolve()) if Path(name).is_dir() else name
        self._tokenizer, model = load_encoder(name, "--contextual")
        self._model, self._device = model.to(device).eval(), device
        self.dim: int = model.config.hidden_size
        positions = getattr(model.config, "max_position_embeddings", _LONGEST_WINDOW)
        self._window = min(self._tokenizer.model_max_length, positions - 2, _LONGEST_WINDOW)
        self._remember = remember
        self._known: dict[tuple[str, ...], Tensor] = {}

    def __call__(self, tokens: Sequence[str]) -> Tensor:
        """(tokens, dim), on the CPU."""
        key = tuple(tokens)
        features = self._known[key] if key in self._known else self._encode(tokens)
        if self._remember:
            self._known[key] = features
        return features

    def forget(self) -> None:
        self._remember, self._known = False, {}

    @torch.no_grad()
    def _encode(self, tokens: Sequence[str]) -> Tensor:
        windows = self._tokenizer(
            list(tokens),
            is_split_into_words=True,
            truncation=True,
            max_length=self._window,
            stride=self._window // 4,
            return_overflowing_tokens=True,
        )
        sums = torch.zeros(len(tokens) + 1, self.dim)  # the last row takes the special pieces
        for number, ids in enumerate(windows["input_ids"]):
            layers = self._model(torch.tensor([ids], device=self._device), output_hidden_states=True)
            words = [len(tokens) if word is None else word for word in windows.word_ids(number)]
            pieces = torch.cat(layers.hidden_states[-_LAYERS:]).mean(dim=0)
            sums.index_add_(0, torch.tensor(words), pieces.float().cpu())
        return torch.nn.functional.layer_norm(sums[:-1], [self.dim])


def load_encoder(name: str, user: str) -> tuple[Any, Any]:
    """Its tokeniser and its model. `user` is what asked for it, for messages."""
    try:
        from transformers import AutoModel, AutoTokenizer
    except ImportError as error:
        raise EmbedtoolError(
            f"{user} needs the `contextual` extra. Install it with: pip install transformers"
        ) from error
    try:
        # Without a space before each word, RoBERTa's tokeniser would run the words together.
        tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True, trust_remote_code=False)
        model = AutoModel.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise EmbedtoolError(
            f"Cannot load the encoder {name} ({reason(error)}). {user} takes the name of a model on "
            "the Hugging Face Hub, or its folder."
        ) from error
    return tokenizer, model.get_encoder() if model.config.is_encoder_decoder else model
