"""A blank spaCy pipeline with the vectors."""

from collections.abc import Iterator
from pathlib import Path

from embedtool.errors import EmbedtoolError
from embedtool.io.spelling import typed_otherwise
from embedtool.vectors import Vectors


def write_spacy(vectors: Vectors, folder: Path) -> None:
    """If the keys are in lower case, spaCy is told to look a token up by that, so any capitals will do."""
    try:
        import spacy
        from spacy.vectors import Vectors as Table
    except ImportError as error:
        raise EmbedtoolError(
            "--format spacy needs the `spacy` extra. Install it with: pip install spacy"
        ) from error
    tokenizer = vectors._notes.tokenizer
    try:
        nlp = spacy.blank(tokenizer.lang if tokenizer else "en")
    except ImportError:  # an unknown language, or one whose tokeniser is not installed
        nlp = spacy.blank("xx")
    is_lower = all(word == word.lower() for word in vectors.words)
    strings = nlp.vocab.strings
    table = Table(
        strings=strings, data=vectors.matrix, attr="LOWER" if is_lower else "ORTH", name="embedtool"
    )
    keys = dict(vectors.index)
    for row, word in enumerate(vectors.words):
        for spelling in _spellings(word, is_lower):
            keys.setdefault(spelling, row)
    for key, row in keys.items():
        table.add(strings.add(key), row=row)
    nlp.vocab.vectors = table
    nlp.to_disk(folder)


def _spellings(word: str, is_lower: bool) -> Iterator[str]:
    for spelling in typed_otherwise(word):
        yield from (
            [spelling] if is_lower else [spelling, spelling.lower(), spelling.title(), spelling.upper()]
        )
