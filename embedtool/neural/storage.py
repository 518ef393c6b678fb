"""A model as one safetensors file: its tensors, and a description in JSON."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar, Self

import safetensors
import safetensors.torch
import torch

from embedtool.errors import EmbedtoolError, check_format
from embedtool.io.files import PathLike, reading, writing
from embedtool.io.guard import check_outputs
from embedtool.neural.devices import explaining_memory, torch_device
from embedtool.runs.recipe import provenance
from embedtool.settings.options import unasked
from embedtool.vectors.core import SPELLING

FORMAT_VERSION = 2
_DESCRIPTION = "description.json"  # as a tensor of bytes, since a header is too small for a large vocabulary


class StoredModel:
    """A network with its settings, its inventory and a record of its training."""

    _KIND: ClassVar[str]
    settings: Any
    record: dict[str, Any]
    _inventory: Any
    _network: Any
    _file: Path | None = None

    def save(self, path: PathLike) -> None:
        parts: dict[str, Any] = {
            "settings": asdict(self.settings),
            "inventory": vars(self._inventory),
            "record": self.record,
        }
        spelling = self._network.words and self._network.words.spelling
        parts["composes"] = spelling is not None
        text = json.dumps({"kind": self._KIND, "format_version": FORMAT_VERSION, **provenance(), **parts})
        stored = {name: each.cpu().contiguous().clone() for name, each in self._network.state_dict().items()}
        stored |= {name: torch.tensor(array) for name, array in (spelling or {}).items()}
        stored[_DESCRIPTION] = torch.frombuffer(bytearray(text.encode()), dtype=torch.uint8)
        check_outputs([path])
        with writing(Path(path)) as file:
            file.write(safetensors.torch.save(stored))

    @classmethod
    def _load(
        cls, path: PathLike, device: str, make: Callable[[dict[str, Any], dict[str, Any]], Self]
    ) -> Self:
        """`make` is given the inventory and the settings. A fault in using them is damage to the file."""
        place, kind = torch_device(device), cls._KIND
        with reading(Path(path)) as file:
            content = file.read()
        try:
            tensors = safetensors.torch.load(content)
            description = json.loads(tensors.pop(_DESCRIPTION).numpy().tobytes())
            check_format(path, description["format_version"], FORMAT_VERSION)
            if description["kind"] != kind:
                raise ValueError(description["kind"])
            with torch.random.fork_rng(devices=[]):
                model = make(description["inventory"], {**description["settings"], "device": device})
            spelling = {
                name: tensors.pop(name).numpy() for name in list(tensors) if name.startswith(SPELLING)
            }
            model._network.load_state_dict(tensors)
            if description.get("composes"):
                model._network.words.spelling = spelling
                model._network.words.terms  # noqa: B018, since damage would else show only in use
            model.settings, model.record = unasked(model.settings), description["record"]
        except (KeyError, TypeError, ValueError, RuntimeError, safetensors.SafetensorError) as error:
            remedy = f"Give a file that `embedtool {kind} train` wrote."
            raise EmbedtoolError(f"{path} is not a {kind} model, or is damaged. {remedy}") from error
        with explaining_memory():
            model._network.to(place)
        model._file = Path(path).resolve()
        return model


def model_file(model: StoredModel | None) -> Path | None:
    """The file that it was loaded from, which its predictions must not replace."""
    return model._file if model else None
