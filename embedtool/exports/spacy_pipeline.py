"""A blank spaCy pipeline with the vectors."""

import json
from pathlib import Path

from embedtool.errors import EmbedtoolError
from embedtool.io.spelling import typed_otherwise
from embedtool.vectors import Vectors


def write_spacy(vectors: Vectors, folder: Path) -> None:
    """A key also stands in its usual capitals, and with the full stop that spaCy leaves on `vs.`

    If the keys are in lower case, spaCy is told to look a token up by that, so that any capitals will do.
    """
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
    table, keys = Table(strings=nlp.vocab.strings, data=vectors.matrix, name="embedtool"), dict(vectors.index)
    for row, word in enumerate(vectors.words):
        for text in typed_otherwise(word):
            for spelling in (text, text.lower(), text.capitalize(), text.upper(), f"{text}."):
                keys.setdefault(spelling, row)
    for key, row in reversed(keys.items()):  # `most_similar` names a row by its last key
        table.add(nlp.vocab.strings.add(key), row=row)
    nlp.vocab.vectors = table
    nlp.to_disk(folder)
    if all(word == word.lower() for word in vectors.words):
        config = folder / "vocab/vectors.cfg"  # spaCy reads `attr` there, but does not write it
        config.write_text(json.dumps(json.loads(config.read_bytes()) | {"attr": spacy.attrs.LOWER}))
