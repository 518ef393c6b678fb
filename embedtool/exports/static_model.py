"""A folder for model2vec and sentence-transformers, whose normalised mean of rows is `Vectors.embed`."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from embedtool.corpus.tokenizer import Tokenizer, part_pattern
from embedtool.io.spelling import LOOKALIKES
from embedtool.vectors import Vectors

_UNKNOWN = "[UNK]"
_MODULES = {"StaticEmbedding": ".", "Normalize": "1_Normalize"}


def write_model2vec(vectors: Vectors, rows: int | None, folder: Path, is_half: bool) -> None:
    """`rows` keeps so many of the most frequent words. The weights are those fitted on all."""
    tokenizer = vectors._notes.tokenizer or Tokenizer()
    has_phrases, places = bool(vectors._notes.tokenizer), dict[str, int]()
    for row in vectors._terms.by_frequency[:rows].tolist():
        word = vectors.words[row]
        places.setdefault(word.replace("_", " ") if has_phrases and "_" in word[1:-1] else word, row)
    places.pop(_UNKNOWN, None)
    matrix = np.pad(vectors._embedder.weighted(np.array(list(places.values()))), ((1, 0), (0, 0)))
    matrix = matrix.astype(np.float16 if is_half else np.float32)
    safetensors.numpy.save_file({"embeddings": matrix}, folder / "model.safetensors")
    files = {
        "tokenizer": _tokenizer([_UNKNOWN, *places], tokenizer),
        "config": {
            "model_type": "model2vec",
            "hidden_dim": vectors.dim,
            "normalize": True,
            "max_length": None,
        },
        "modules": [
            {"idx": number, "name": str(number), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for number, (kind, path) in enumerate(_MODULES.items())
        ],
    }
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content), "utf-8")


def _tokenizer(keys: list[str], rules: Tokenizer) -> dict[str, Any]:
    """The text is cut into parts. A phrase or a compound is an added token, which is found before that."""
    parts = Tokenizer(lang=rules.lang, compounds=False, tokenized=rules.tokenized, keep_case=True)
    whole = [key for key in keys[1:] if not key.isalnum() and len(parts.tokens(key)) > 1]
    numbers = {key: number for number, key in enumerate(keys)}
    flags = {"single_word": True, "lstrip": False, "rstrip": False, "normalized": True, "special": False}
    changes = {r"\s+": " "} | ({} if rules.tokenized else {**LOOKALIKES, "\N{SOFT HYPHEN}": ""})
    normalizers: list[dict[str, Any]] = [{"type": "NFC"}]
    normalizers += [{"type": "Lowercase"}] * all(key == key.lower() for key in keys[1:])
    normalizers += [
        {"type": "Replace", "pattern": {"Regex": old}, "content": new} for old, new in changes.items()
    ]
    pattern = r"\S+" if rules.tokenized else f"(?xi){part_pattern(rules.lang)}"
    return {
        "version": "1.0",
        "added_tokens": [{"id": numbers[key], "content": key, **flags} for key in whole],
        "normalizer": {"type": "Sequence", "normalizers": normalizers},
        "pre_tokenizer": {
            "type": "Split",
            "pattern": {"Regex": pattern},
            "behavior": "Removed",
            "invert": True,
        },
        "model": {"type": "WordLevel", "vocab": numbers, "unk_token": _UNKNOWN},
    }
