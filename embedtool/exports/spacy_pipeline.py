"""A blank spaCy pipeline with the vectors."""

import json
import re
from collections.abc import Container, Iterator
from itertools import product
from pathlib import Path
from typing import Any

from embedtool.corpus.reading.survey import UNSPACED
from embedtool.errors import EmbedtoolError
from embedtool.exports.patterns import any_of
from embedtool.io.spelling import typed_otherwise
from embedtool.vectors import Vectors

_RULES = {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}}  # which need no other package
_WIDE_SIGN = "[\u3001-\u3003\u3008-\u301f\uff01-\uff0f\uff1a-\uff20\u201c\u201d]"
_PIECE = re.compile(r"[^\W\d_]+|.", re.DOTALL)
_FEW_LETTERS, _FEW_PIECES = 4, 3  # a word with no more is stored in every mix of their cases
_SHORTEST_HUMP = 3  # letters of a word that starts inside another: iPad


def write_spacy(vectors: Vectors, folder: Path) -> None:
    """If the keys are in lower case, spaCy is told to look a token up by that, so that any capitals will do.

    It does not save that setting, so a key also stands in its likely capitals. And it stands with the full
    stop that spaCy leaves on `vs.`
    """
    try:
        import spacy
        from spacy.vectors import Vectors as Table
    except ImportError as error:
        raise EmbedtoolError(
            "--format spacy needs the `spacy` extra. Install it with: pip install spacy"
        ) from error
    tokenizer = vectors.tokenizer
    lang = tokenizer.lang if tokenizer else "en"
    try:
        nlp = spacy.blank(lang, config=_RULES)
    except ImportError:  # an unknown language
        nlp = spacy.blank("xx")
    is_lower, keys = all(word == word.lower() for word in vectors.words), dict(vectors.index)
    for row, word in enumerate(vectors.words):
        for text in typed_otherwise(word):
            mixed = _mixed_cases(text, vectors.index) if is_lower else ()
            for spelling in (*_usual_cases(text, nlp.lang in ("tr", "az")), *mixed):
                keys.setdefault(spelling, row)
    table = Table(strings=nlp.vocab.strings, data=vectors.matrix, name="embedtool")
    for key, row in reversed(keys.items()):  # `most_similar` names a row by its last key
        table.add(nlp.vocab.strings.add(key), row=row)
    nlp.vocab.vectors = table
    _find_unspaced(nlp.tokenizer, [key for key in keys if UNSPACED.search(key) and key[-1] != "."])
    nlp.to_disk(folder)
    if is_lower:
        config = folder / "vocab/vectors.cfg"  # spaCy reads `attr` there, but does not write it
        config.write_text(json.dumps(json.loads(config.read_bytes()) | {"attr": spacy.attrs.LOWER}))


def _usual_cases(word: str, is_turkic: bool) -> list[str]:
    """Our lower case of İ is i, and spaCy's has a second dot."""
    cases = [word, word.lower(), word.capitalize(), word.upper(), word.title()]
    cases += [f"{word}.", f"{word.capitalize()}."]
    if is_turkic or word.startswith("i"):
        dotted = [re.sub("^i", "İ", word), re.sub("^i", "İ", word).upper(), word.replace("i", "İ").upper()]
        cases += [*dotted, *map(str.lower, dotted)]
    return cases


def _mixed_cases(word: str, known: Container[str]) -> Iterator[str]:
    """HbA1c, DVDs, anti-HIV, iPhone, McDonald and PostgreSQL."""
    ways = [_PIECE.findall(word)]
    if sum(map(str.isalpha, word)) <= _FEW_LETTERS:
        yield from map("".join, product(*(dict.fromkeys((letter, letter.upper())) for letter in word)))
    elif word.isalpha():
        starts = range(1, len(word) - _SHORTEST_HUMP + 1)
        ways += [[word[:start], word[start:]] for start in starts if word[start:] in known]
        if word.endswith("s"):
            yield f"{word[:-1].upper()}s"
    for pieces in ways:
        if sum(map(str.isalpha, pieces)) <= _FEW_PIECES:
            cases = (dict.fromkeys((piece, piece.capitalize(), piece.upper())) for piece in pieces)
            yield from map("".join, product(*cases))


def _find_unspaced(tokenizer: Any, keys: list[str]) -> None:
    """Text without spaces, such as Chinese, is cut into the longest keys from left to right."""
    if keys:
        usual = tokenizer.infix_finditer.__self__.pattern
        tokenizer.infix_finditer = re.compile(f"{any_of(keys)}|{_WIDE_SIGN}|{usual}").finditer
