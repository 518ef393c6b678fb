"""Frozen features from a Hugging Face encoder."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from logging import INFO
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from embedtool.errors import EmbedtoolError, reason
from embedtool.io.progress import log
from embedtool.neural.devices import explaining_memory

_LONGEST_WINDOW = 512
_LAYERS = 4
_PROMPTS = "config_sentence_transformers.json"


class ContextualEncoder:
    """A word's features are the mean over its pieces and the last four layers, standardised.

    A long sequence is read in windows that overlap by a quarter. With `remember`, features are kept.
    `revision` and `prompt` default to the model's latest and its own.
    """

    @explaining_memory()
    def __init__(
        self,
        name: str,
        device: torch.device,
        *,
        remember: bool = False,
        revision: str | None = None,
        prompt: str | None = None,
    ) -> None:
        self.name = str(Path(name).resolve()) if Path(name).is_dir() else name
        self.revision = revision or encoder_revision(name, "--contextual")
        self._tokenizer, self._model = load_encoder(name, "--contextual", self.revision, device)
        self.prompt = default_prompt(name, self.revision) if prompt is None else prompt
        self._prompt, self._device = Prompt(self.prompt, self._tokenizer), device
        self.dim: int = self._model.config.hidden_size
        positions = getattr(self._model.config, "max_position_embeddings", _LONGEST_WINDOW)
        longest = min(self._tokenizer.model_max_length, positions - 2, _LONGEST_WINDOW)
        self._window = longest - len(self._prompt.ids)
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
        sums = torch.zeros(len(tokens) + 1, self.dim)  # the last row takes the pieces of no word
        for ids, owners in self._prompt.before(windows):
            layers = self._model(torch.tensor([ids], device=self._device), output_hidden_states=True)
            words = [len(tokens) if word is None else word for word in owners]
            pieces = torch.cat(layers.hidden_states[-_LAYERS:]).mean(dim=0)
            sums.index_add_(0, torch.tensor(words), pieces.float().cpu())
        return torch.nn.functional.layer_norm(sums[:-1], [self.dim])


class Prompt:
    """The pieces that a model expects at the start of every text."""

    def __init__(self, text: str, tokenizer: Any) -> None:
        # The next word brings its own space.
        self.ids: list[int] = (
            tokenizer(text.rstrip(" "), add_special_tokens=False)["input_ids"] if text else []
        )

    def before(self, texts: Any) -> Iterator[tuple[list[int], list[int | None]]]:
        """Each tokenised text's pieces with the prompt, and their words. The prompt's belong to none."""
        for number, ids in enumerate(texts["input_ids"]):
            words = texts.word_ids(number)
            at = next((place for place, word in enumerate(words) if word is not None), 0)
            yield ids[:at] + self.ids + ids[at:], words[:at] + [None] * len(self.ids) + words[at:]


def default_prompt(name: str, revision: str | None) -> str:
    """The one that sentence-transformers would give the model. Most have none."""
    from transformers.utils import cached_file

    try:
        config = json.loads(Path(cached_file(name, _PROMPTS, revision=revision)).read_bytes())
        chosen = config.get("default_prompt_name")
        return str(config["prompts"][chosen] or "") if chosen else ""
    except OSError:
        return ""
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise EmbedtoolError(
            f"{_PROMPTS} of {name} does not give its default prompt ({reason(error)}). Correct it."
        ) from error


def encoder_revision(name: str, user: str = "`blend`") -> str | None:
    """The hash of a Hub model's latest commit, or offline of the cached one. None for a folder."""
    if Path(name).is_dir():
        return None
    from huggingface_hub import hf_hub_download

    with _loading(name, user):
        return Path(hf_hub_download(name, "config.json")).parent.name  # the cache has a folder a commit


def load_encoder(
    name: str, user: str, revision: str | None = None, device: torch.device | None = None
) -> tuple[Any, Any]:
    """Its tokeniser and its model, by default on the CPU. `user` is what asked for it, for messages."""
    with _loading(name, user):
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils import logging

        if not (sys.stderr.isatty() and log.isEnabledFor(INFO)):
            logging.disable_progress_bar()
        options = {"revision": revision, "trust_remote_code": False}
        # Without a space before each word, RoBERTa's tokeniser would run the words together.
        tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True, **options)
        model = AutoModel.from_pretrained(name, **options)
    model = (model.get_encoder() if model.config.is_encoder_decoder else model).to(device).eval()
    return tokenizer, model.float() if model.device.type == "cpu" else model  # half precision is slow there


@contextmanager
def _loading(name: str, user: str) -> Iterator[None]:
    if not find_spec("transformers"):
        raise EmbedtoolError(
            f"{user} needs the `contextual` extra. Install it with: pip install transformers"
        )
    try:
        yield
    except (OSError, ValueError) as error:
        raise EmbedtoolError(
            f"Cannot load the encoder {name} ({reason(error)}). {user} takes the name of a model on "
            "the Hugging Face Hub, or its folder."
        ) from error
