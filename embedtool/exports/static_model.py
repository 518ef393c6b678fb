"""A folder for model2vec and sentence-transformers, whose normalised mean of rows is `Vectors.embed`.

Its tokeniser has only regular expressions to follow the rules of `Keys` with. They rewrite a text as its
words with one space after each. What a pattern matches before `\\K` stays as it is.
"""

import json
import re
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import regex
import safetensors.numpy

from embedtool.corpus.tokenizer import Tokenizer, token_pattern
from embedtool.exports.patterns import any_of
from embedtool.io.spelling import LOOKALIKES, folded
from embedtool.vectors import Vectors
from embedtool.vectors.texts.keys import LONGEST_FORM, Keys

Step: TypeAlias = dict[str, Any]

_UNKNOWN, _FURTHER = "[UNK]", "##"
_MODULES = {"StaticEmbedding": ".", "Normalize": "1_Normalize"}
_CAPITAL, _MARK = r"\p{Changes_When_Lowercased}", "\ufeff"  # the mark follows a letter that was a capital
_WORD = r"[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]"  # Oniguruma's \w is not Python's
_LETTERS = r"\[[^]]*\\[wp][^]]*]|\\w|\\p\{L}"  # in a pattern
_FINAL_SIGMA = r"\p{Cased}\p{Case_Ignorable}*\KΣ(?!\p{Case_Ignorable}*\p{Cased})"
_WORD_START = r"[\p{L}\p{N}_]|'\p{L}+(?!\S)"


def write_model2vec(vectors: Vectors, rows: int | None, folder: Path, is_half: bool) -> None:
    """`rows` keeps so many of the most frequent words. The weights are those fitted on all."""
    tokenizer, order = _tokenizer(vectors.embedder.keys, vectors.by_frequency[:rows].tolist())
    endings = len(vectors.embedder.keys.endings)
    matrix = np.pad(vectors.embedder.weighted(np.array(order, int)), ((1, endings), (0, 0)))
    tensors = {"embeddings": matrix.astype(np.float16 if is_half else np.float32)}
    if is_half:  # with weights the tools compute in float32, and make no NaN of an empty text
        tensors["weights"] = np.ones(len(matrix), np.float32)
    (folder / "model.safetensors").write_bytes(safetensors.numpy.save(tensors))
    files = {
        "tokenizer": tokenizer,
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


def _tokenizer(keys: Keys, kept: list[int]) -> tuple[Step, list[int]]:
    """And the rows of its tokens, but for the first and the endings. A phrase has one for each spelling."""
    words = {row: word for word, row in keys.rows.items() if word.split() == [word]}
    names = {row: _name(word, keys) for row, word in words.items()}
    places, is_kept = {names[row]: row for row in kept if row in names}, set(kept)
    steps = [_replace("_", " ")] * keys.splits_identifiers + _spelling(keys.rules)
    steps += _cutting(keys, [words[row] for row in places.values()])
    if keys.rules.keep_case:
        marked = any_of(name for name in places if _MARK in name)
        steps += [_replace(rf"{_CAPITAL}\K", _MARK), *_lowering()]
        steps += [_replace(rf"(?<!\S){marked}\K(?!\S)|{_MARK}", ""), *_composing()]
    phrases = {
        " ".join(names[word] for word in run): row
        for run, row in keys.phrases.items()
        if row in is_kept and names.keys() >= set(run)
    }
    places |= {phrase.replace(" ", "_"): row for phrase, row in phrases.items()}
    longest = {"Regex": rf"{any_of(phrases)}(?!\S)|\S+"}
    joining = [
        {"type": "Split", "pattern": longest, "behavior": "Removed", "invert": True},
        {"type": "Metaspace", "replacement": "_", "prepend_scheme": "never", "split": False},
    ]
    tokens = [_UNKNOWN, *places, *(_FURTHER + ending for ending in keys.endings)]
    model: Step = {
        "type": "WordLevel",
        "vocab": {name: n for n, name in enumerate(tokens)},
        "unk_token": _UNKNOWN,
    }
    if keys.endings:
        model |= {"type": "WordPiece", "continuing_subword_prefix": _FURTHER}
        model |= {"max_input_chars_per_word": LONGEST_FORM}
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Sequence", "normalizers": steps},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": joining},
        "model": model,
    }, list(places.values())


def _name(word: str, keys: Keys) -> str:
    """In lower case. Where several keys are then alike, all but the one for any capitals have marks."""
    if keys.caseless.get(folded(word)) == keys.rows[word]:
        return folded(word)
    return str(regex.sub(_CAPITAL, rf"\g<0>{_MARK}", word)).lower()


def _replace(pattern: str, content: str) -> Step:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}


def _lowering() -> list[Step]:
    return [_replace(_FINAL_SIGMA, "ς"), {"type": "Lowercase"}]


def _composing() -> list[Step]:
    return [{"type": "NFC"}, _replace(f"i\N{COMBINING DOT ABOVE}(?!{_MARK})", "i")]


def _spelling(rules: Tokenizer) -> list[Step]:
    changes = {r"[\s\x00\x1c-\x1f]{2,}|[\s\x00\x1c-\x1f&&[^ ]]": " ", **LOOKALIKES}
    return [
        _replace("[\ufeff\N{SOFT HYPHEN}]", ""),
        *([] if rules.keep_case else _lowering()),
        *_composing(),
        *(_replace(old, new) for old, new in changes.items()),
    ]


def _cutting(keys: Keys, words: list[str]) -> list[Step]:
    """Into tokens, and then each token that is no key into its parts."""
    rules, steps = keys.rules, []
    if not rules.tokenized:
        edge = f"[{re.escape(keys.edges)}]"
        cut = any_of(
            word for word in words if word == word.strip(keys.edges) and rules.tokens(word) != [word]
        )
        token = _rule(rules.lang, rules.compounds, signs=True)
        steps.append(_replace(rf"(?<!\S){edge}+", ". "))
        steps.append(_replace(rf"(?:(?<!\S){cut}(?={edge}*(?!\S))|{token})\K ?", " "))
    parts = Tokenizer(lang=rules.lang, compounds=False)
    whole = any_of(folded(word) for word in words if parts.words(word) != [folded(word)])
    whole = f"(?i:{whole.replace('i', '(?:i|İ)')})" if rules.keep_case else whole
    stays = rf"(?<!\S)(?:{whole}|(?!{_WORD_START})\S+)(?!\S)"
    part = _rule(rules.lang, compounds=False, signs=False)
    return [*steps, _replace(rf"(?:{stays}|{part})\K ?|\S", " "), _replace(" {2,}", " ")]


def _rule(lang: str, compounds: bool, signs: bool) -> str:
    """Where case is ignored, Oniguruma would let a class with ß in it match `ss` as one letter. And it
    would try a look behind that has no bound all the way to the start of the text.
    """
    pattern = re.sub(_LETTERS, r"(?-i:\g<0>)", token_pattern(lang, compounds, signs))
    return "(?xi:" + pattern.replace(r"\w", _WORD).replace(r"\d*)", r"\d{,30})") + ")"
