"""A model as one safetensors file: its tensors, and a description in JSON."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from embedtool.errors import EmbedtoolError
from embedtool.io.files import reading, writing
from embedtool.runs.folder import provenance

FORMAT_VERSION = 1
_DESCRIPTION = "description.json"  # as a tensor of bytes, since a header is too small for a large vocabulary


def save_model(path: Path, kind: str, description: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> None:
    text = json.dumps({"kind": kind, "format_version": FORMAT_VERSION, **provenance(), **description})
    stored = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    stored[_DESCRIPTION] = torch.frombuffer(bytearray(text.encode()), dtype=torch.uint8)
    with writing(path) as file:
        file.write(safetensors.torch.save(stored))


@contextmanager
def loading_model(path: Path, kind: str) -> Iterator[tuple[dict[str, Any], dict[str, Tensor]]]:
    """The description and the tensors. A fault in using them is reported as damage to the file."""
    with reading(path) as file:
        content = file.read()
    try:
        tensors = safetensors.torch.load(content)
        description = json.loads(tensors.pop(_DESCRIPTION).numpy().tobytes())
        if description["format_version"] > FORMAT_VERSION:
            raise EmbedtoolError(
                f"{path} has format version {description['format_version']}, and this embedtool reads up to "
                f"{FORMAT_VERSION}. Upgrade to a newer embedtool."
            )
        if description["kind"] != kind:
            raise ValueError(description["kind"])
        yield description, tensors
    except (KeyError, TypeError, ValueError, RuntimeError, safetensors.SafetensorError) as error:
        raise EmbedtoolError(
            f"{path} is not a {kind} model, or is damaged. Give a file that `embedtool {kind} train` wrote."
        ) from error
