"""A Hugging Face encoder's vectors of whole texts."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from embedtool.compute.arrays import Array, unit_rows
from embedtool.io.progress import log, progress
from embedtool.neural.contextual import default_prompt, load_encoder
from embedtool.neural.devices import torch_device, torch_scope
from embedtool.runs.checkpoint import ArrayState, Checkpoint
from embedtool.settings.stages import TextVectorSettings

_LONGEST, _BATCH_PIECES = 256, 2048


def encode_texts(
    name: str, texts: Sequence[str], settings: TextVectorSettings, checkpoint: Checkpoint
) -> Array:
    """Unit rows: the last layer's mean over the start of a text, unless the model pools by one piece."""
    log.info(f"Encoding {len(texts):,} words and passages with {name}. The same command resumes a stop.")
    with torch_scope(settings.seed, settings.threads, settings.device), torch.inference_mode():
        device, prompt, pooled = torch_device(settings.device), default_prompt(name, None), _pooled(name)
        tokenizer, model = load_encoder(name, "--pretrained", device=device)
        longest = min(
            _LONGEST, tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", _LONGEST)
        )
        pieces = tokenizer([prompt + text for text in texts], truncation=True, max_length=longest)[
            "input_ids"
        ]
        lengths, rows = (
            np.array(list(map(len, pieces))),
            np.zeros((len(texts), model.config.hidden_size), "f4"),
        )
        batches = [  # of one length, so that none is padded
            batch
            for length in np.unique(lengths[lengths > 0]).tolist()
            for alike in [np.flatnonzero(lengths == length)]
            for batch in np.array_split(alike, -(-len(alike) * length // _BATCH_PIECES))
        ]
        with progress("Encoding", int(lengths.sum()), "tokens") as advance:
            for number in checkpoint.epochs(range(len(batches)), ArrayState(rows=rows), {}):
                ids = torch.tensor([pieces[text] for text in batches[number]], device=device)
                outputs = model(input_ids=ids, attention_mask=torch.ones_like(ids)).last_hidden_state
                rows[batches[number]] = outputs[:, pooled].float().mean(dim=1).cpu().numpy()
                advance(ids.numel())
    return unit_rows(rows)


def _pooled(name: str) -> slice:
    """The pieces whose mean sentence-transformers would take."""
    from transformers.utils import cached_file

    try:
        config = json.loads(Path(cached_file(name, "1_Pooling/config.json")).read_bytes())
    except OSError:
        return slice(None)
    return slice(1 if config.get("pooling_mode_cls_token") or config.get("pooling_mode") == "cls" else None)
